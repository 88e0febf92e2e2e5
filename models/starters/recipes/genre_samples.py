"""Model-written samples of present-day genres, of which no corpus is open.

They have no authors. They only show what the texts of such a genre have in common, so that a
starter does not take it for likeness. GPT-2 writes the English ones: sampled freely, it keeps
people's rates of words and marks. Those in other languages are kept in `genres/`.
"""

import hashlib
import json
import tomllib
from functools import cache
from pathlib import Path
from typing import Any

import torch

_MODEL = "openai-community/gpt2"
_FOLDER = Path(__file__).with_name("genres")
_OPENINGS = _FOLDER / "en-openings.toml"
_KEPT = Path("build/genre-samples")
_CONTINUATIONS = 36
# A longer continuation strays from its genre.
_TOKENS = 72
_LIKELIEST = 200


def texts(language: str) -> list[str]:
    if language == "en":
        return _english()
    return [path.read_text("utf-8") for path in sorted(_FOLDER.glob(f"{language}-*.txt"))]


def credit(language: str) -> list[str]:
    if language == "en":
        return ["Samples of other genres, model-written by GPT-2 (Radford et al. 2019): MIT"]
    return ["Samples of other genres: model-written for this project"] if texts(language) else []


def _english() -> list[str]:
    """Give a text of each genre. One takes half a minute to write, and is kept for the next run."""
    _KEPT.mkdir(parents=True, exist_ok=True)
    samples = []
    for openings in tomllib.loads(_OPENINGS.read_text("utf-8")).values():
        kept = _KEPT / f"{hashlib.sha256(json.dumps(openings).encode()).hexdigest()[:16]}.txt"
        if not kept.exists():
            kept.write_text("\n".join(_continuations(openings)), "utf-8")
        samples.append(kept.read_text("utf-8"))
    return samples


@torch.inference_mode()
def _continuations(openings: list[str]) -> list[str]:
    """Unlike `generate`, this reads each opening once and draws among the likeliest tokens only."""
    tokenizer, model = _writer()
    random = torch.Generator().manual_seed(0)
    read = tokenizer(openings, return_tensors="pt", padding=True)
    positions = (read.attention_mask.cumsum(1) - 1).clamp(min=0)
    output = model(**read, position_ids=positions, logits_to_keep=1)
    output.cache.batch_repeat_interleave(_CONTINUATIONS)
    logits, mask = (
        rows.repeat_interleave(_CONTINUATIONS, 0) for rows in (output.logits, read.attention_mask)
    )
    written = []
    for _ in range(_TOKENS):
        logits[:, -1, tokenizer.eos_token_id] = -torch.inf
        best = logits[:, -1].topk(_LIKELIEST)
        drawn = torch.multinomial(best.values.float().softmax(1), 1, generator=random)
        written.append(best.indices.gather(1, drawn))
        mask = torch.nn.functional.pad(mask, (0, 1), value=1)
        logits = model(
            written[-1],
            attention_mask=mask,
            position_ids=mask.sum(1, keepdim=True) - 1,
            cache=output.cache,
        ).logits
    return list(tokenizer.batch_decode(torch.cat(written, 1)))


@cache
def _writer() -> tuple[Any, Any]:
    from transformers import AutoModelForCausalLM, AutoTokenizer

    tokenizer = AutoTokenizer.from_pretrained(_MODEL, padding_side="left")
    tokenizer.pad_token = tokenizer.eos_token
    return tokenizer, AutoModelForCausalLM.from_pretrained(_MODEL, dtype=torch.bfloat16).eval()
