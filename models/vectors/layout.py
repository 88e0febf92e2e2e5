"""The arrays of BERT and its relatives, checked and put under one set of names."""

from typing import Any, NamedTuple

import numpy as np

from models.arrays import FloatArray, IntArray
from models.weights import Weights, require

# A weight and its bias.
Pair = tuple[FloatArray, FloatArray]


class Layer(NamedTuple):
    query: Pair
    key: Pair
    value: Pair
    mix: Pair
    mix_norm: Pair
    widen: Pair
    narrow: Pair
    narrow_norm: Pair


# What transformers calls the parts of a `Layer`.
_FEED_FORWARD = ("intermediate.dense", "output.dense", "output.LayerNorm")
_BERT = (
    *(f"attention.self.{name}" for name in ("query", "key", "value")),
    *("attention.output.dense", "attention.output.LayerNorm", *_FEED_FORWARD),
)
_MPNET = (*(f"attention.attn.{name}" for name in "qkvo"), "attention.LayerNorm", *_FEED_FORWARD)
_DISTILBERT = (
    *(f"attention.{name}_lin" for name in ("q", "k", "v", "out")),
    *("sa_layer_norm", "ffn.lin1", "ffn.lin2", "output_layer_norm"),
)
_ROBERTAS = ("roberta", "xlm-roberta", "camembert")
_PARTS = dict.fromkeys(("bert", *_ROBERTAS), _BERT) | {"mpnet": _MPNET, "distilbert": _DISTILBERT}
_DISTILBERT_KEYS = {
    "num_hidden_layers": "n_layers",
    "num_attention_heads": "n_heads",
    "hidden_act": "activation",
}
# MPNet's buckets of distance in each direction: 8 exact ones, then 8 logarithmic up to 128 tokens.
_BUCKET_STARTS = np.array([1, 2, 3, 4, 5, 6, 7, 8, 12, 16, 23, 32, 46, 64, 91])
_BUCKETS = len(_BUCKET_STARTS) + 1


def has_layout(config: dict[str, Any]) -> bool:
    return (
        config["model_type"] in _PARTS
        and _setting(config, "hidden_act") == "gelu"
        and config.get("position_embedding_type", "absolute") == "absolute"
        and not config.get("is_decoder")
    )


def _setting(config: dict[str, Any], key: str) -> Any:
    return config[_DISTILBERT_KEYS[key] if config["model_type"] == "distilbert" else key]


class Layout:
    def __init__(self, weights: Weights) -> None:
        """Take a network's arrays under transformers' names, with its config."""
        config, family = weights.config, weights.config["model_type"]
        self.tokens = weights.array("embeddings.word_embeddings.weight", None, None)
        self.width = width = self.tokens.shape[1]
        self.heads = _setting(config, "num_attention_heads")
        require(0 < self.heads <= width and width % self.heads == 0, "num_attention_heads")
        require(config.get("hidden_size", width) == width, "hidden_size")
        self.epsilon = float(config.get("layer_norm_eps", 1e-12))
        self.positions = weights.array(
            "embeddings.position_embeddings.weight", None, width, dtype=np.float32
        )
        if _PARTS[family] is _BERT:
            types = weights.array("embeddings.token_type_embeddings.weight", None, width)
            self.positions = self.positions + types[0]
        # These families count positions from their padding token's number.
        self.padding = config["pad_token_id"] if family in _ROBERTAS else None
        self.distances = None
        if family == "mpnet":
            self.padding = 1
            self.distances = weights.array(
                "encoder.relative_attention_bias.weight", 2 * _BUCKETS, self.heads, dtype=np.float32
            )

        def pair(name: str, *shape: int) -> Pair:
            return weights.array(f"{name}.weight", *shape), weights.array(f"{name}.bias", shape[0])

        self.norm = pair("embeddings.LayerNorm", width)
        stack = "transformer" if family == "distilbert" else "encoder"
        inner = config["hidden_dim" if family == "distilbert" else "intermediate_size"]
        shapes = [*[(width, width)] * 4, (width,), (inner, width), (width, inner), (width,)]
        parts = list(zip(_PARTS[family], shapes, strict=True))
        self.layers = [
            Layer(*(pair(f"{stack}.layer.{number}.{name}", *shape) for name, shape in parts))
            for number in range(_setting(config, "num_hidden_layers"))
        ]

    def embed(self, ids: IntArray) -> FloatArray:
        """The token table is most of a network, so it stays as it is stored."""
        places: Any = slice(ids.shape[1])
        if self.padding is not None:
            counted = ids != self.padding
            places = counted.cumsum(axis=1) * counted + self.padding
        return self.tokens[ids].astype(np.float32) + self.positions[places]

    def attention_bias(self, length: int) -> FloatArray:
        assert self.distances is not None
        ahead = np.arange(length) - np.arange(length)[:, None]
        buckets = np.searchsorted(_BUCKET_STARTS, np.abs(ahead), "right") + _BUCKETS * (ahead > 0)
        return self.distances.T.take(buckets, axis=1)[None]
