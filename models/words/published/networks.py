"""The paper's five autoencoders. Each maps (words, rows, columns) to logits of that shape."""

from collections.abc import Callable
from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch.nn import functional

from models.words.published.matrices import ONE_HOT, SIX_BITS, UNICODE, Layout


class Autoencoder(nn.Module):
    def __init__(self, encoder: list[nn.Module], decoder: list[nn.Module], energy: int) -> None:
        """The decoder sees each vector at a squared length of `energy`."""
        super().__init__()
        self.encoder, self.decoder = nn.Sequential(*encoder), nn.Sequential(*decoder)
        self.scale = energy**0.5

    def encode(self, matrices: Tensor) -> Tensor:
        # Not in the paper: vectors have length one, so that a stored one decodes at any scale.
        return functional.normalize(self.encoder(matrices))

    def decode(self, vectors: Tensor) -> Tensor:
        return self.decoder(vectors * self.scale)


class Transpose(nn.Module):
    def forward(self, matrices: Tensor) -> Tensor:
        return matrices.transpose(1, 2)


def dense(rows: int, length: int) -> Autoencoder:
    """Model I."""
    size = rows * 36
    decoder = [nn.Linear(length, size), nn.Unflatten(1, (rows, 36))]
    return Autoencoder([nn.Flatten(), nn.Linear(size, length)], decoder, rows)


def pooled(rows: int, length: int) -> Autoencoder:
    """Model II: 36, 18, 9 and 5 cells a side, and then 10, 20, 18 and 36."""
    channels, wide = length // 25, 64
    encoder: list[nn.Module] = [nn.Unflatten(1, (1, rows))]
    for inputs, outputs in ((1, wide), (wide, wide), (wide, channels)):
        encoder += [nn.Conv2d(inputs, outputs, 3, padding=1), nn.MaxPool2d(2, ceil_mode=True)]
        encoder += [nn.BatchNorm2d(outputs), nn.LeakyReLU(0.2)]
    decoder: list[nn.Module] = [nn.Unflatten(1, (channels, 5, 5))]
    for inputs, padding in ((channels, 1), (wide, 1), (wide, 0)):
        decoder += [nn.Conv2d(inputs, wide, 3, padding=padding), nn.BatchNorm2d(wide)]
        decoder += [nn.LeakyReLU(0.2), nn.Upsample(scale_factor=2)]
    decoder += [nn.Conv2d(wide, 1, 3, padding=1), nn.Flatten(1, 2)]
    # Nearly every cell is zero.
    nn.init.constant_(decoder[-2].get_parameter("bias"), -4)
    network = Autoencoder([*encoder, nn.Flatten()], decoder, length)
    for parameter in network.parameters():
        if parameter.ndim == 4:
            nn.init.kaiming_normal_(parameter, a=0.2)
            # Convolutions are faster with the channels last.
            parameter.data = parameter.data.to(memory_format=torch.channels_last)
    return network


def conv2d(rows: int, length: int) -> Autoencoder:
    """Model III: the kernel spans the six bits of three letters."""
    return _planar(rows, length, columns=6, width=6, channels=96)


def unicode(rows: int, length: int) -> Autoencoder:
    """Model V."""
    return _planar(rows, length, columns=16, width=3, channels=8)


def conv1d(rows: int, length: int) -> Autoencoder:
    """Model IV: the six bits are channels, and the kernel moves along the word."""
    channels = 64
    encoder = [
        Transpose(),
        nn.Conv1d(6, channels, 3, padding=1),
        nn.LeakyReLU(0.2),
        nn.BatchNorm1d(channels),
        nn.Flatten(),
        nn.Linear(channels * rows, length),
    ]
    decoder = [
        nn.Linear(length, 8 * rows),
        nn.Unflatten(1, (8, rows)),
        nn.Conv1d(8, channels, 3, padding=1),
        nn.LeakyReLU(0.2),
        nn.BatchNorm1d(channels),
        nn.Conv1d(channels, 6, 3, padding=1),
        Transpose(),
    ]
    return Autoencoder(encoder, decoder, rows)


def _planar(rows: int, length: int, columns: int, width: int, channels: int) -> Autoencoder:
    kernel, padding = (3, width), (1, 0)
    across = columns - width + 1
    encoder = [
        nn.Unflatten(1, (1, rows)),
        nn.Conv2d(1, channels, kernel, padding=padding),
        nn.LeakyReLU(0.2),
        nn.BatchNorm2d(channels),
        nn.Flatten(),
        nn.Linear(channels * rows * across, length),
    ]
    decoder = [
        nn.Linear(length, 8 * rows * across),
        nn.Unflatten(1, (8, rows, across)),
        nn.ConvTranspose2d(8, channels, 3, padding=1),
        nn.LeakyReLU(0.2),
        nn.BatchNorm2d(channels),
        nn.ConvTranspose2d(channels, 1, kernel, padding=padding),
        nn.Flatten(1, 2),
    ]
    return Autoencoder(encoder, decoder, rows)


@dataclass(frozen=True)
class Design:
    # (rows, length) -> network
    build: Callable[[int, int], Autoencoder]
    layout: Layout
    length: int

    def network(self) -> Autoencoder:
        return self.build(self.layout.rows, self.length)


DESIGNS = {
    "dense": Design(dense, ONE_HOT, 72),
    "pooled": Design(pooled, ONE_HOT, 800),
    "conv2d": Design(conv2d, SIX_BITS, 72),
    "conv1d": Design(conv1d, SIX_BITS, 96),
    "unicode": Design(unicode, UNICODE, 128),
}
