"""Fetch an encoder from the hub or a folder, and read it as sentence-transformers would."""

from pathlib import Path
from typing import Any

import numpy as np
import orjson
import safetensors.torch
import transformers
from huggingface_hub import snapshot_download
from tokenizers import Tokenizer, normalizers

from models.errors import TrainingError
from models.panics import panics_as_errors
from models.task import Metrics
from models.vectors.encoder import MAX_TOKENS, Encoder
from models.vectors.readout import POOLINGS, Dense, Readout
from models.vectors.transformer import Transformer, read_transformer

# Settings, weights and vocabularies; not the copies that a repository keeps for other runtimes.
_FILES = ["*.json", "*model.safetensors", "model-*.safetensors", "*.txt", "*.model"]
_OTHER_RUNTIMES = ["onnx/*", "openvino/*", "coreml/*"]
# How sentence-transformers stored a pooling before it stored its name.
_POOLING_FLAGS = {
    "pooling_mode_cls_token": "cls",
    "pooling_mode_max_tokens": "max",
    "pooling_mode_mean_tokens": "mean",
    "pooling_mode_mean_sqrt_len_tokens": "mean_sqrt_len_tokens",
    "pooling_mode_weightedmean_tokens": "weightedmean",
    "pooling_mode_lasttoken": "lasttoken",
}
_UNSUPPORTED_SETTINGS = ("processing_kwargs", "query_length", "document_length", "query_expansion")


class _UnsupportedError(Exception):
    """Names what a model declares that would change its vectors, and that is not done here."""


def fetch_encoder(
    source: str, prompt: str | None = None, metrics: Metrics | None = None
) -> Encoder[Transformer]:
    """Read every file from one revision, and note it in `metrics`. `prompt` is a prompt's name."""
    folder = Path(source)
    is_folder = folder.is_dir()
    try:
        if not is_folder:
            folder = Path(
                snapshot_download(source, allow_patterns=_FILES, ignore_patterns=_OTHER_RUNTIMES)
            )
    except Exception as error:  # The hub's client raises many kinds.
        problem = (
            f'"{source}" is not a folder on the worker, and the hub could not be reached or has '
            "no model of that name"
        )
        raise TrainingError(
            f"{problem} ({_cause(error)}). To work without the hub, run `hf download NAME "
            "--local-dir FOLDER` where there is a network, copy the folder to the worker, and "
            "give its path as options.source."
        ) from error
    try:
        encoder = _read(folder, prompt)
    except TrainingError:
        raise
    except _UnsupportedError as error:
        raise TrainingError(f'"{source}" declares {error}, which is not supported.') from error
    except Exception as error:  # So does each architecture.
        raise TrainingError(
            f'"{source}" holds no usable text encoder ({_cause(error)}). It needs config.json, '
            "model.safetensors and tokenizer.json."
        ) from error
    if metrics is not None:
        metrics["source_revision"] = None if is_folder else folder.name
    return encoder


def _cause(error: Exception) -> str:
    return str(error).partition("\n")[0][:300]


def _read(folder: Path, prompt_name: str | None) -> Encoder[Transformer]:
    modules = _modules(folder)
    whole = _settings(folder / "config_sentence_transformers.json")
    root = modules[0][1] if modules else folder
    stated = _settings(root / "sentence_bert_config.json")
    for key in _UNSUPPORTED_SETTINGS:
        if stated.get(key):
            raise _UnsupportedError(f'the setting "{key}"')
    if (task := stated.get("transformer_task", "feature-extraction")) != "feature-extraction":
        raise _UnsupportedError(f'the task "{task}"')
    prompt = _prompt(whole, prompt_name)

    network = read_transformer(root)
    with panics_as_errors():
        wrapper = transformers.AutoTokenizer.from_pretrained(root, trust_remote_code=False)
    if wrapper.truncation_side != "right":
        raise _UnsupportedError("truncation on the left")
    tokenizer = wrapper.backend_tokenizer
    if stated.get("do_lower_case"):
        rest = [tokenizer.normalizer] if tokenizer.normalizer else []
        tokenizer.normalizer = normalizers.Sequence([normalizers.Lowercase(), *rest])
    declared = stated.get("max_seq_length") or wrapper.model_max_length
    max_tokens = min(MAX_TOKENS, declared, network.positions)

    if modules:
        pooling = _settings(modules[1][1] / "config.json")
        skipped = 0
        if prompt and not pooling.get("include_prompt", True):
            skipped = _prompt_length(tokenizer, prompt, wrapper.all_special_ids)
        dense = tuple(_dense(path) for _, path in modules[2:])
        readout = Readout(_pooling_name(pooling), skipped, dense, whole.get("truncate_dim"))
    else:
        config = network.module.config
        causal = (config.architectures or [""])[0].endswith("ForCausalLM")
        readout = Readout("lasttoken" if causal and getattr(config, "is_causal", True) else "mean")
    encoder = Encoder(network, tokenizer, max_tokens, prompt, readout)
    encoder.check()
    return encoder


def _settings(path: Path) -> Any:
    return orjson.loads(path.read_bytes()) if path.is_file() else {}


def _modules(folder: Path) -> list[tuple[str, Path]]:
    """Give the kind and folder of a Transformer, a Pooling and any Dense modules; or nothing."""
    modules = []
    for module in _settings(folder / "modules.json"):
        if Path(module["path"]).is_absolute() or ".." in Path(module["path"]).parts:
            raise _UnsupportedError(f'a module outside its folder, at "{module["path"]}"')
        own = module["type"].startswith("sentence_transformers.")
        kind = module["type"].rpartition(".")[2] if own else module["type"]
        modules.append((kind, folder / module["path"]))
    declared = [kind for kind, _ in modules]
    # Every vector is scaled to length one in the end.
    if declared[-1:] == ["Normalize"]:
        modules.pop()
    kinds = [kind for kind, _ in modules]
    if declared and kinds != ["Transformer", "Pooling", *["Dense"] * (len(kinds) - 2)]:
        raise _UnsupportedError(f"the chain of modules {', '.join(declared)}")
    return modules


def _prompt(settings: dict[str, Any], name: str | None) -> str:
    prompts = settings.get("prompts") or {}
    name = name or settings.get("default_prompt_name")
    if name and name not in prompts:
        known = ", ".join(f'"{each}"' for each in prompts) or "none"
        raise TrainingError(f'The encoder has no prompt named "{name}". It has {known}.')
    return prompts.get(name) or ""


def _prompt_length(tokenizer: Tokenizer, prompt: str, special: list[int]) -> int:
    tokenizer.no_padding()
    ids = tokenizer.encode(prompt).ids
    return len(ids) - (ids[-1] in special)


def _pooling_name(settings: dict[str, Any]) -> str:
    flagged = [name for flag, name in _POOLING_FLAGS.items() if settings.get(flag)]
    names = settings.get("pooling_mode") or flagged or "mean"
    name = names if isinstance(names, str) else " and ".join(names)
    if name not in POOLINGS:
        raise _UnsupportedError(f"{name} pooling")
    return name


def _dense(folder: Path) -> Dense:
    settings, file = _settings(folder / "config.json"), folder / "model.safetensors"
    activation = settings.get("activation_function", "Tanh").rpartition(".")[2]
    if activation not in ("Tanh", "Identity"):
        raise _UnsupportedError(f"a Dense module with the activation {activation}")
    if settings.get("use_residual"):
        raise _UnsupportedError("a Dense module with a residual")
    for key in ("module_input_name", "module_output_name"):
        if settings.get(key) not in (None, "sentence_embedding"):
            raise _UnsupportedError(f'a Dense module on "{settings[key]}"')
    if not file.is_file():
        raise _UnsupportedError("a Dense module that is not stored as safetensors")
    arrays = {name: t.float().numpy() for name, t in safetensors.torch.load_file(file).items()}
    weight = arrays["linear.weight"]
    bias = arrays.get("linear.bias", np.zeros(len(weight), np.float32))
    return Dense(weight, bias, activation == "Tanh")
