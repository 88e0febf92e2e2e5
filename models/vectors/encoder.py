"""A pretrained transformer and its tokenizer, fetched from a hub or restored from weights."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
import transformers
from tokenizers import Encoding, Tokenizer
from torch import Tensor, nn

from models.arrays import FloatArray, unit_rows
from models.cancellation import cancellation_point
from models.errors import InputError, TrainingError
from models.panics import RustPanicError, panics_as_errors
from models.text import normalise
from models.weights import DamagedWeightsError, Weights

_MAX_TOKENS = 512
_BATCH_TOKENS = 1024
# Texts tokenised between two cancellation points. One of ligatures can take 70 ms.
_CHUNK_TEXTS = 4
# No token is this long, so text past `max_tokens` times this is never read.
_TOKEN_CHARACTERS = 32
# A config can name code or kernels to download; only transformers' own code may run.
_FOREIGN_CODE = ("implementation", "auto_map", "quantization", "_name_or_path")
_OWN_CODE = {"attn_implementation": "eager", "dtype": torch.float32}

transformers.logging.disable_progress_bar()


class Encoder(nn.Module):
    """Maps a text to the mean of its tokens' last states."""

    # For a route's estimate of its cost.
    seconds_per_word = 2e-3

    def __init__(self, network: Any, tokenizer: Tokenizer, max_tokens: int) -> None:
        super().__init__()
        self.network, self.tokenizer, self.max_tokens = network, tokenizer, max_tokens
        self.dimensions: int = network.config.hidden_size
        tokenizer.no_padding()
        tokenizer.enable_truncation(max_tokens)
        if tokenizer.get_vocab_size() > network.get_input_embeddings().num_embeddings:
            raise ValueError("the tokenizer has more tokens than the network")
        # One pass through a large network takes seconds, so it may be cancelled before each layer.
        for layers in network.modules():
            for layer in layers if isinstance(layers, nn.ModuleList) else ():
                layer.register_forward_pre_hook(lambda *_: cancellation_point())
        self.eval()

    def token_ids(self, texts: Sequence[str]) -> list[list[int]]:
        ids = []
        for start in range(0, len(texts), _CHUNK_TEXTS):
            cancellation_point()
            heads = [normalise(self._head(text)) for text in texts[start : start + _CHUNK_TEXTS]]
            try:
                with panics_as_errors():
                    encodings = self.tokenizer.encode_batch_fast(heads)
            except RustPanicError:
                # One at a time, so that the error names its text.
                encodings = [self.tokenise(head) for head in heads]
            ids += [encoding.ids for encoding in encodings]
        return ids

    def tokenise(self, text: str) -> Encoding:
        """Give a text's tokens with their offsets in it, so without normalising it."""
        try:
            with panics_as_errors():
                return self.tokenizer.encode(self._head(text))
        except RustPanicError as error:
            raise InputError(
                f'This model\'s tokenizer fails on the text that starts "{text[:40]}" ({error}).'
            ) from error

    def _head(self, text: str) -> str:
        return text[: self.max_tokens * _TOKEN_CHARACTERS]

    def forward(self, texts: Sequence[Sequence[int]]) -> Tensor:
        """Give one row for each list of token ids, with gradients, on the network's device."""
        ids = nn.utils.rnn.pad_sequence(
            [torch.tensor(text, dtype=torch.long) for text in texts],
            batch_first=True,
            padding_value=getattr(self.network.config, "pad_token_id", None) or 0,
        ).to(self.network.device)
        lengths = torch.tensor([len(text) for text in texts], device=ids.device)[:, None]
        mask = torch.arange(ids.shape[1], device=ids.device) < lengths
        states = self.network(input_ids=ids, attention_mask=mask.long()).last_hidden_state
        return (states.float() * mask[:, :, None]).sum(dim=1) / lengths

    def pool(self, texts: Sequence[Sequence[int]]) -> FloatArray:
        """As `forward`, without gradients, in batches of like length to spare the padding."""
        pooled = np.zeros((len(texts), self.dimensions), np.float32)
        rows = sorted((row for row, ids in enumerate(texts) if ids), key=lambda r: -len(texts[r]))
        start = 0
        with torch.inference_mode():
            while start < len(rows):
                batch = rows[start : start + max(1, _BATCH_TOKENS // len(texts[rows[start]]))]
                pooled[batch] = self([texts[row] for row in batch]).cpu().numpy()
                start += len(batch)
        return pooled

    def embed(self, texts: Sequence[str]) -> FloatArray:
        return unit_rows(self.pool(self.token_ids(texts)))

    def word_vectors(self, words: Sequence[str]) -> FloatArray:
        return self.embed(words)

    def save(self) -> Weights:
        """Matrices are stored in float16. Every name starts with "encoder"."""
        arrays = {
            f"encoder/{name}": (tensor.half() if tensor.ndim > 1 else tensor).cpu().numpy()
            for name, tensor in self.network.state_dict().items()
        }
        arrays["encoder.tokenizer"] = np.frombuffer(self.tokenizer.to_str().encode(), np.uint8)
        config = _without_foreign_code(self.network.config.to_diff_dict())
        config.pop("id2label", None)
        return Weights(arrays, {"encoder": config, "encoder_tokens": self.max_tokens})


def fetch_encoder(source: str) -> Encoder:
    """Load a hub name or a folder: safetensors only, and never remote code."""
    is_folder = Path(source).is_dir()
    try:
        stated, _ = transformers.PreTrainedConfig.get_config_dict(source)
        config = _config(stated)
        network = transformers.MODEL_MAPPING[type(config)].from_pretrained(
            source, config=config, use_safetensors=True, **_OWN_CODE
        )
        with panics_as_errors():
            tokenizer = transformers.AutoTokenizer.from_pretrained(source, trust_remote_code=False)
        # RoBERTa keeps two positions for padding.
        positions = getattr(config, "max_position_embeddings", _MAX_TOKENS) - 2
        max_tokens = min(_MAX_TOKENS, positions, tokenizer.model_max_length)
        return _probed(Encoder(network, tokenizer.backend_tokenizer, max_tokens))
    except Exception as error:  # The hub client and each architecture raise their own kinds.
        cause = str(error).partition("\n")[0][:300]
        problem = (
            f'The folder "{source}" holds no usable text encoder'
            if is_folder
            else f'"{source}" is not a folder on the worker, and the hub could not be reached or '
            "has no usable text encoder of that name"
        )
        raise TrainingError(
            f"{problem} ({cause}). To work without the hub, run `hf download NAME --local-dir "
            "FOLDER` where there is a network, copy the folder to the worker, and give its path "
            "as options.source. It needs config.json, model.safetensors and tokenizer.json."
        ) from error


def load_encoder(weights: Weights) -> Encoder:
    """Restore what `Encoder.save` wrote; other arrays and keys may lie beside it."""
    try:
        arrays = weights.arrays_under("encoder/")
        tensors = {name: torch.tensor(array) for name, array in arrays.items()}
        config = _config(weights.config["encoder"])
        architecture = transformers.MODEL_MAPPING[type(config)]
        # A damaged config must not ask for more memory than the weights take.
        if config.num_hidden_layers > len(tensors):
            raise ValueError("layers are missing")
        with torch.device("meta"):
            expected = architecture(config).state_dict()
        if {n: t.shape for n, t in expected.items()} != {n: t.shape for n, t in tensors.items()}:
            raise ValueError("the arrays do not match the config")
        network = architecture.from_pretrained(None, config=config, state_dict=tensors, **_OWN_CODE)
        with panics_as_errors():
            tokenizer = Tokenizer.from_buffer(weights.arrays["encoder.tokenizer"].tobytes())
        max_tokens = min(_MAX_TOKENS, weights.config["encoder_tokens"])
        return _probed(Encoder(network, tokenizer, max_tokens))
    except Exception as error:
        raise DamagedWeightsError(error) from error


def _config(stated: dict[str, Any]) -> Any:
    if "model_type" not in stated:
        raise ValueError("there is no config.json with a model_type")
    return transformers.AutoConfig.for_model(**_without_foreign_code(stated))


def _without_foreign_code(config: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in config.items() if not any(n in key for n in _FOREIGN_CODE)}


def _probed(encoder: Encoder) -> Encoder:
    """Fail now, and not in a request, if the network cannot encode its longest text."""
    if not np.isfinite(encoder.embed(["a " * encoder.max_tokens])).all():
        raise ValueError("its output is not finite")
    return encoder
