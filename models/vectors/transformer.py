"""Any architecture that transformers knows, in torch: for training, and to serve the rarer ones."""

import sys
from pathlib import Path
from typing import Any

import torch
import transformers

from models.arrays import FloatArray, IntArray
from models.cancellation import cancellation_point
from models.weights import Weights

# A config can name code or kernels to download; only transformers' own code may run.
_FOREIGN_CODE = ("implementation", "auto_map", "quantization", "_name_or_path")
_OWN_CODE = {"attn_implementation": "eager", "dtype": torch.float32}

transformers.logging.disable_progress_bar()


class Transformer:
    seconds_per_token = 1e-3
    int8 = False

    def __init__(self, module: Any) -> None:
        self.module = module.eval()
        self.width: int = module.config.hidden_size
        self.vocabulary_size: int = module.get_input_embeddings().num_embeddings
        # One pass through a large network takes seconds, so it may be cancelled before each layer.
        for layers in module.modules():
            for layer in layers if isinstance(layers, torch.nn.ModuleList) else ():
                layer.register_forward_pre_hook(lambda *_: cancellation_point())

    @property
    def positions(self) -> int:
        """How many tokens it can read. RoBERTa counts positions from its padding token's number."""
        table: Any = getattr(getattr(self.module, "embeddings", None), "position_embeddings", None)
        if getattr(table, "padding_idx", None) is not None:
            return table.num_embeddings - table.padding_idx - 1
        stated = getattr(self.module.config, "max_position_embeddings", -1)
        return stated if stated > 0 else sys.maxsize

    def states(self, ids: IntArray) -> FloatArray:
        with torch.inference_mode():
            tokens = torch.tensor(ids, device=self.module.device)
            output = self.module(input_ids=tokens, attention_mask=torch.ones_like(tokens))
            return output.last_hidden_state.float().cpu().numpy()

    def save(self) -> Weights:
        """Matrices are stored in float16."""
        arrays = {
            name: (tensor.half() if tensor.ndim > 1 else tensor).cpu().numpy().copy()
            for name, tensor in self.module.state_dict().items()
        }
        config = _without_foreign_code(self.module.config.to_diff_dict())
        config.pop("id2label", None)
        return Weights(arrays, config)


def read_transformer(folder: Path) -> Transformer:
    """Read a checkpoint: safetensors only, and never its own code."""
    config = _config(transformers.PreTrainedConfig.get_config_dict(folder)[0])
    # The pooler is never run, and many checkpoints lack it. A seed keeps its filler the same.
    with torch.random.fork_rng(devices=[]):
        torch.default_generator.manual_seed(0)
        module, report = transformers.MODEL_MAPPING[type(config)].from_pretrained(
            folder, config=config, use_safetensors=True, output_loading_info=True, **_OWN_CODE
        )
    if missing := sorted(key for key in report["missing_keys"] if not key.startswith("pooler.")):
        others = sorted(report["unexpected_keys"])
        raise ValueError(
            f'its checkpoint lacks {len(missing)} of the network\'s arrays, such as "{missing[0]}"'
            + (f', and has others, such as "{others[0]}"' if others else "")
        )
    return Transformer(module)


def load_transformer(weights: Weights) -> Transformer:
    tensors = {name: torch.tensor(array) for name, array in weights.arrays.items()}
    config = _config(weights.config)
    architecture = transformers.MODEL_MAPPING[type(config)]
    # A damaged config must not ask for more memory than the weights take.
    if config.num_hidden_layers > len(tensors):
        raise ValueError("layers are missing")
    with torch.device("meta"):
        expected = architecture(config).state_dict()
    if {n: t.shape for n, t in expected.items()} != {n: t.shape for n, t in tensors.items()}:
        raise ValueError("the arrays do not match the config")
    return Transformer(
        architecture.from_pretrained(None, config=config, state_dict=tensors, **_OWN_CODE)
    )


def _config(stated: dict[str, Any]) -> Any:
    if "model_type" not in stated:
        raise ValueError("there is no config.json with a model_type")
    return transformers.AutoConfig.for_model(**_without_foreign_code(stated))


def _without_foreign_code(config: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in config.items() if not any(n in key for n in _FOREIGN_CODE)}
