"""The paper's equations (2), (3), (4) and (10), in plain NumPy."""

import numpy as np


def read_literally(wx, wy, words, alpha=3, beta=0.7, gamma=0.1, sigma=1.8, radius=5):
    """Learn in place from words given as arrays of codes; give each letter's winner and error."""
    side = round(len(wx) ** 0.5)
    grid = np.stack(np.divmod(np.arange(len(wx)), side), axis=1)
    steps = []
    for word in words:
        y = np.zeros(len(wx), wy.dtype)
        for x in word:
            dx, dy = x - wx, y - wy
            errors = alpha * (dx**2).sum(1) + beta * (dy**2).sum(1)
            k = errors.argmin()
            d = np.linalg.norm(grid - grid[k], axis=1)
            h = (np.exp(-(d**2) / sigma**2) * (d <= radius)).astype(wy.dtype)[:, None]
            wx += gamma * h * dx
            wy += gamma * h * dy
            y = np.exp(-errors)
            steps.append((k, errors[k]))
    return steps
