"""An initialisation for models I, III, IV and V that reconstructs any letter at any position.

From random weights each position learns each letter apart, and the late positions, which few
words reach, take hours. Here the same network learns words of one letter, in seconds, and its
dense layers are then repeated along the word.
"""

from collections.abc import Iterator
from itertools import repeat

import torch
from torch import Tensor, nn
from torch.nn import functional

from models.training.loop import Schedule, fit
from models.training.run import Run
from models.words.published.networks import Autoencoder, Design

PROGRESS_SPAN = (0.0, 0.2)
_STEPS = 1000
_NOISY_COPIES = 4
# Standard deviation of the Gaussian noise that is added to a letter's code.
_SPHERE_NOISE = 0.04
# Two-dimensional codes lie on a circle, where letters are far closer together.
_CIRCLE_NOISE = 0.01
_LEARNING_RATE = 0.03
_CONVOLUTIONS = (nn.Conv1d, nn.Conv2d, nn.ConvTranspose2d)


def tiled_network(design: Design, alphabet: str, run: Run) -> Autoencoder:
    width = design.length // design.layout.rows
    single = design.build(1, width)
    _learn_letters(single, torch.tensor(design.layout.write(["", *alphabet], alphabet)[:, :1]), run)
    network = design.network()
    with torch.no_grad():
        _repeat_along_word(single, network, design.layout.rows, width)
    return network


def _learn_letters(single: Autoencoder, letters: Tensor, run: Run) -> None:
    """Give the letters codes of length one, so that no letter changes the scale of the others."""
    letters = letters.to(run.device)
    encoding, _ = _dense_layers(single)
    # On a circle letters cannot pass one another, so their places are set beforehand.
    places = _around_circle(letters) if encoding.out_features == 2 else None
    noise = _SPHERE_NOISE if places is None else _CIRCLE_NOISE

    def loss_of(batch: Tensor) -> Tensor:
        sums = single.encoder(batch).float()
        codes = functional.normalize(sums) if places is None else places
        noisy = codes.repeat(_NOISY_COPIES, 1)
        logits = single.decode(noisy + noise * torch.randn_like(noisy))
        reconstruction = functional.binary_cross_entropy_with_logits(
            logits, batch.repeat(_NOISY_COPIES, 1, 1)
        )
        repulsion = -(functional.pdist(codes) + 1e-3).log().mean()
        return (
            reconstruction * batch.shape[2] + 200 * (sums - codes).square().mean() + 2 * repulsion
        )

    def batches(step: int) -> Iterator[Tensor]:
        return repeat(letters)

    fit(
        single,
        batches,
        loss_of,
        Schedule(_STEPS, learning_rate=_LEARNING_RATE, span=PROGRESS_SPAN),
        run,
    )
    if places is not None:
        _solve_last_layer(single, places.cpu(), letters.cpu())


def _solve_last_layer(single: Autoencoder, places: Tensor, letters: Tensor) -> None:
    """Finish with a second-order method: neighbours on a circle are too alike for Adam."""
    noisy = places.repeat(32, 1)
    noisy += _CIRCLE_NOISE * torch.randn_like(noisy)
    depth, last = [layer for layer in enumerate(single.decoder) if hasattr(layer[1], "weight")][-1]
    with torch.no_grad():
        features = single.decoder[:depth](noisy)
    optimiser = torch.optim.LBFGS(
        last.parameters(), max_iter=300, line_search_fn="strong_wolfe", history_size=30
    )
    wanted = letters.repeat(32, 1, 1)

    def loss() -> Tensor:
        optimiser.zero_grad()
        value = functional.binary_cross_entropy_with_logits(
            single.decoder[depth:](features), wanted
        )
        value.backward()
        return value

    optimiser.step(loss)


def _around_circle(letters: Tensor) -> Tensor:
    """Space the letters evenly, in Gray-code order, so that neighbours differ in few bits."""
    binary = letters[:, 0].flip(1).cumsum(dim=1) % 2
    order = sorted(range(len(letters)), key=lambda letter: binary[letter].tolist())
    angles = torch.tensor(order, device=letters.device).argsort() * (2 * torch.pi / len(order))
    return torch.stack([angles.cos(), angles.sin()], dim=1)


def _dense_layers(network: Autoencoder) -> list[nn.Linear]:
    return [layer for layer in network.modules() if isinstance(layer, nn.Linear)]


def _repeat_along_word(single: Autoencoder, network: Autoencoder, rows: int, width: int) -> None:
    for small, large in zip(single.modules(), network.modules(), strict=True):
        if isinstance(small, (*_CONVOLUTIONS, nn.BatchNorm1d, nn.BatchNorm2d)):
            large.load_state_dict(small.state_dict())
        if isinstance(large, _CONVOLUTIONS):
            # With one letter, the taps on its neighbours met only padding and learned nothing.
            large.weight[:, :, 0::2] = 0

    identity, used = torch.eye(rows), rows * width
    (small_in, small_out), (large_in, large_out) = map(_dense_layers, (single, network))
    for parameter in (*large_in.parameters(), *large_out.parameters()):
        parameter.zero_()
    # Features run by channel, then row, then column; the vector runs by row.
    channels_in, channels_out = _channels(single)
    block = small_in.weight.unflatten(1, (channels_in, -1))
    large_in.weight[:used] = torch.einsum("rs,wcx->rwcsx", identity, block).reshape(used, -1)
    large_in.bias[:used] = small_in.bias.repeat(rows)
    block = small_out.weight.unflatten(0, (channels_out, -1))
    large_out.weight[:, :used] = torch.einsum("rs,cxw->crxsw", identity, block).reshape(-1, used)
    large_out.bias[:] = small_out.bias.view(channels_out, 1, -1).repeat(1, rows, 1).flatten()


def _channels(network: Autoencoder) -> tuple[int, int]:
    """Count the channels just before the encoder's dense layer, and just after the decoder's."""
    layers = [layer for layer in network.modules() if isinstance(layer, _CONVOLUTIONS)]
    return (layers[0].out_channels, layers[1].in_channels) if layers else (1, 1)
