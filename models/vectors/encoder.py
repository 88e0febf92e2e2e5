"""A sentence encoder: a tokenizer, a transformer and a readout. This module needs no torch."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pkgutil import resolve_name
from typing import Generic, Protocol, TypeVar

import numpy as np
from tokenizers import Encoding, Tokenizer

from models.arrays import FloatArray, IntArray, unit_rows
from models.cancellation import cancellation_point
from models.errors import InputError
from models.panics import RustPanicError, panics_as_errors
from models.task import Metrics
from models.text import normalise
from models.vectors.graph import GraphNetwork, with_int8
from models.vectors.layout import has_layout
from models.vectors.readout import Readout, load_readout
from models.weights import DamagedWeightsError, Weights, require

MAX_TOKENS = 512
_BATCH_TOKENS = 512
# Texts tokenised between two cancellation points. One of ligatures can take 70 ms.
_CHUNK_TEXTS = 4
# No token is this long, so text past `max_tokens` times this is never read.
_TOKEN_CHARACTERS = 32
# A word that is embedded alone has a special token on each side.
_TOKENS_PER_WORD = 4
_MIN_INT8_COSINE = 0.993
# These show which columns of the network hold huge values.
_SAMPLES = (
    *("meadow", "of", "2024", "!", "пшеница", "小麦"),
    "Farmers expect a late harvest this year: the spring was cold, and it rained all through May.",
    "¿Quién ganó el partido de ayer? Nobody told me, and I can't find it (not even online).",
)
# These test the result. Rounding harms very short and odd texts most.
_PROBES = (
    *("harbour", "the", "unbelievably", "7", "?", "OK", "гавань", "Straße", "港口", "a a a a a a"),
    "The harbour reopened on Monday, and the ferries that had waited outside it came in.",
    "Гавань снова открыта, и паромы идут по расписанию.",
    "How do I change the PIN of my card? " * 12,
)


class Network(Protocol):
    vocabulary_size: int
    width: int
    seconds_per_token: float
    int8: bool

    def states(self, ids: IntArray) -> FloatArray:
        """Give each token's last state, for texts of one length."""

    def save(self) -> Weights: ...


AnyNetwork = TypeVar("AnyNetwork", bound=Network, covariant=True)


@dataclass(frozen=True)
class Encoder(Generic[AnyNetwork]):
    network: AnyNetwork
    tokenizer: Tokenizer
    max_tokens: int
    # Put before every text.
    prompt: str = ""
    readout: Readout = field(default_factory=Readout)

    def __post_init__(self) -> None:
        self.tokenizer.no_padding()
        self.tokenizer.enable_truncation(self.max_tokens)

    @property
    def dimensions(self) -> int:
        return self.readout.read(np.zeros((0, 1, self.network.width), np.float32)).shape[1]

    @property
    def seconds_per_word(self) -> float:
        """For a route's estimate of its cost."""
        return _TOKENS_PER_WORD * self.network.seconds_per_token

    def token_ids(self, texts: Sequence[str]) -> list[list[int]]:
        ids = []
        for start in range(0, len(texts), _CHUNK_TEXTS):
            cancellation_point()
            heads = [normalise(self._head(text)) for text in texts[start : start + _CHUNK_TEXTS]]
            try:
                with panics_as_errors():
                    encodings = self.tokenizer.encode_batch_fast([self.prompt + h for h in heads])
            except RustPanicError:
                # One at a time, so that the error names its text.
                encodings = [self.tokenise(head) for head in heads]
            ids += [encoding.ids for encoding in encodings]
        return ids

    def tokenise(self, text: str) -> Encoding:
        """Give tokens with their offsets in the prompt and the text, so without normalising it."""
        try:
            with panics_as_errors():
                return self.tokenizer.encode(self.prompt + self._head(text))
        except RustPanicError as error:
            raise InputError(
                f'This model\'s tokenizer fails on the text that starts "{text[:40]}" ({error}).'
            ) from error

    def _head(self, text: str) -> str:
        return text[: self.max_tokens * _TOKEN_CHARACTERS]

    def pool(self, texts: Sequence[Sequence[int]]) -> FloatArray:
        """Give a vector for each list of token ids. A batch has one length, so no padding."""
        pooled, by_length = np.zeros((len(texts), self.dimensions), np.float32), defaultdict(list)
        for row, ids in enumerate(texts):
            if ids:
                by_length[len(ids)].append(row)
        for length, rows in by_length.items():
            size = max(1, _BATCH_TOKENS // length)
            for start in range(0, len(rows), size):
                batch = rows[start : start + size]
                states = self.network.states(np.array([texts[row] for row in batch]))
                pooled[batch] = self.readout.read(states)
        return pooled

    def embed(self, texts: Sequence[str]) -> FloatArray:
        return unit_rows(self.pool(self.token_ids(texts)))

    def word_vectors(self, words: Sequence[str]) -> FloatArray:
        return self.embed(words)

    def check(self) -> None:
        """Fail now, and not in a request, if the network cannot encode its longest text."""
        if max(self.tokenizer.get_vocab().values()) >= self.network.vocabulary_size:
            raise ValueError("the tokenizer has more tokens than the network")
        if not np.isfinite(self.embed(["a " * self.max_tokens])).all():
            raise ValueError("its output is not finite")

    def save(self) -> Weights:
        """Every name starts with "encoder"."""
        network, readout = self.network.save(), self.readout.save()
        arrays = {f"encoder/{name}": array for name, array in network.arrays.items()}
        arrays |= {f"encoder.readout/{name}": array for name, array in readout.arrays.items()}
        arrays["encoder.tokenizer"] = np.frombuffer(self.tokenizer.to_str().encode(), np.uint8)
        config = {
            "encoder": network.config,
            "encoder_tokens": self.max_tokens,
            "encoder_prompt": self.prompt,
            "encoder_readout": readout.config,
        }
        return Weights(arrays, config)


def for_serving(encoder: Encoder[Network], metrics: Metrics) -> Encoder[Network]:
    """Give the encoder in int8 if that keeps its vectors, and say in `metrics` how well."""
    weights, exact = encoder.network.save(), encoder.embed(_PROBES)
    forms = [weights]
    if has_layout(weights.config):
        forms.insert(0, with_int8(weights, encoder.token_ids(_SAMPLES)))
    for form in forms:
        served = replace(encoder, network=_load_network(form))
        gap = np.square(served.embed(_PROBES) - exact).sum(axis=1).max()
        if (cosine := 1 - float(gap) / 2) >= _MIN_INT8_COSINE:
            break
    metrics["precision"] = "int8" if served.network.int8 else "float32"
    metrics["least_cosine"] = cosine
    return served


def load_encoder(weights: Weights) -> Encoder[Network]:
    """Restore what `Encoder.save` wrote. Release 0.1.0 stored no prompt and no readout."""
    try:
        config, readout = weights.config, Readout()
        network = _load_network(Weights(weights.arrays_under("encoder/"), config["encoder"]))
        with panics_as_errors():
            tokenizer = Tokenizer.from_buffer(weights.arrays["encoder.tokenizer"].tobytes())
        if stated := config.get("encoder_readout"):
            readout = load_readout(Weights(weights.arrays_under("encoder.readout/"), stated))
        max_tokens = min(MAX_TOKENS, config["encoder_tokens"])
        prompt = config.get("encoder_prompt", "")
        require(len(prompt) <= max_tokens * _TOKEN_CHARACTERS, "encoder_prompt")
        encoder = Encoder(network, tokenizer, max_tokens, prompt, readout)
        encoder.check()
        return encoder
    except DamagedWeightsError:
        raise
    except Exception as error:  # Each library raises its own kinds.
        raise DamagedWeightsError(error) from error


def _load_network(weights: Weights) -> Network:
    if has_layout(weights.config):
        return GraphNetwork(weights)
    return resolve_name("models.vectors.transformer:load_transformer")(weights)
