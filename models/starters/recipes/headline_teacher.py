"""Fine-tune an encoder on labelled English headlines, and have it grade many more.

The starter's network learns from these grades (knowledge distillation; Hinton et al., 2015). The
stage takes about 25 minutes on two cores with AVX-512 BF16. It keeps its checkpoint and its
grades in a folder, and resumes from there.
"""

import random
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import orjson
import torch
from torch import Tensor, nn
from transformers import AutoModel, AutoTokenizer

from models.arrays import FloatArray
from models.starters.recipes.headline_rows import Corpora, given_targets, restyle

SOURCE = "FacebookAI/roberta-base"
_EPOCHS = 2
# The rows of an epoch. Labels that follow from the outlet are soon learned.
_SAMPLED = {"en-headlines": 2000, "en-googlenews2025": 500}
# How much each of `given_targets` counts.
_OUTPUT_WEIGHTS = (4.0, 0.5, 0.5)
_FROZEN_LAYERS = 3
_LEARNING_RATE = 5e-5
_WARM_UP_SHARE = 0.08
_MAX_TOKENS = 48
_BATCH_ROWS = 40
_BATCHES_A_CHECKPOINT = 70
_GRADING_ROWS = 96
_ROWS_A_FILE = 5000


class Teacher(nn.Module):
    """An encoder with a linear head on its mean state. Dropout stays off: it is slow on a CPU."""

    def __init__(self, folder: Path) -> None:
        super().__init__()
        torch.manual_seed(0)
        folder.mkdir(parents=True, exist_ok=True)
        self.folder, self.tokenizer = folder, AutoTokenizer.from_pretrained(SOURCE)
        self.encoder = AutoModel.from_pretrained(SOURCE, add_pooling_layer=False)
        self.head = nn.Linear(self.encoder.config.hidden_size, len(_OUTPUT_WEIGHTS))
        for frozen in (self.encoder.embeddings, self.encoder.encoder.layer[:_FROZEN_LAYERS]):
            frozen.requires_grad_(False)

    def forward(self, texts: list[str]) -> Tensor:
        inputs = self.tokenizer(
            texts, padding=True, truncation=True, max_length=_MAX_TOKENS, return_tensors="pt"
        )
        states = self.encoder(**inputs).last_hidden_state
        mask = inputs.attention_mask[..., None]
        outputs: Tensor = self.head((states * mask).sum(1) / mask.sum(1).to(states.dtype))
        return outputs.float()

    def fit(self, corpora: Corpora) -> Iterator[float]:
        """Go on from the checkpoint, and yield the share that is done at each new one."""
        batches = list(self._batches(corpora))
        tuned = {name: each for name, each in self.named_parameters() if each.requires_grad}
        optimiser = torch.optim.AdamW(tuned.values(), fused=True)
        path, done = self.folder / "teacher.pt", 0
        if path.exists():
            checkpoint = torch.load(path, weights_only=True)
            self.load_state_dict(checkpoint["weights"], strict=False)
            optimiser.load_state_dict(checkpoint["optimiser"])
            done = checkpoint["done"]
        for step, (texts, wanted) in enumerate(batches[done:], done + 1):
            share = step / (len(batches) + 1)
            optimiser.param_groups[0]["lr"] = _LEARNING_RATE * min(
                share / _WARM_UP_SHARE, (1 - share) / (1 - _WARM_UP_SHARE)
            )
            with torch.autocast("cpu", torch.bfloat16):
                outputs = self(texts)
            nn.functional.binary_cross_entropy_with_logits(
                outputs, wanted.nan_to_num(), ~wanted.isnan() * torch.tensor(_OUTPUT_WEIGHTS)
            ).backward()
            nn.utils.clip_grad_norm_(tuned.values(), 1)
            optimiser.step()
            optimiser.zero_grad()
            if step % _BATCHES_A_CHECKPOINT == 0 or step == len(batches):
                checkpoint = {"weights": tuned, "optimiser": optimiser.state_dict(), "done": step}
                torch.save(checkpoint, path.with_suffix(".part"))
                path.with_suffix(".part").replace(path)
                yield step / len(batches)

    def grade(self, texts: list[str]) -> Iterator[float]:
        """Add the texts' outputs to the folder, and yield the share that is done at each file."""
        self.bfloat16()
        for start in range(0, len(texts), _ROWS_A_FILE):
            part = self._by_length(texts[start : start + _ROWS_A_FILE])
            grades: dict[str, list[float]] = {}
            for at in range(0, len(part), _GRADING_ROWS):
                batch = part[at : at + _GRADING_ROWS]
                with torch.inference_mode():
                    grades |= dict(zip(batch, self(batch).tolist(), strict=True))
            number = len(list(self.folder.glob("grades-*.json")))
            (self.folder / f"grades-{number}.json").write_bytes(orjson.dumps(grades))
            yield (start + len(part)) / len(texts)

    def _batches(self, corpora: Corpora) -> Iterator[tuple[list[str], Tensor]]:
        chance = random.Random(0)
        for _ in range(_EPOCHS):
            targets = {
                restyle(row["text"], chance): given_targets(name, row)
                for name, rows in corpora.items()
                for row in chance.sample(rows, _SAMPLED.get(name, len(rows)))
            }
            texts = self._by_length(chance.sample(list(targets), len(targets)))
            starts = range(0, len(texts), _BATCH_ROWS)
            for start in chance.sample(starts, len(starts)):
                batch = texts[start : start + _BATCH_ROWS]
                yield batch, torch.tensor([targets[text] for text in batch])

    def _by_length(self, texts: list[str]) -> list[str]:
        """Texts of one length share a batch, which then needs no padding."""
        lengths = [len(ids) for ids in self.tokenizer(texts).input_ids]
        return [texts[at] for at in np.argsort(lengths, kind="stable")]


def teachers_grades(corpora: Corpora, texts: list[str], folder: Path) -> FloatArray:
    """Give each text's log-odds for `given_targets`, from a teacher fitted to `corpora`."""
    grades = stored_grades(folder)
    if missing := [text for text in dict.fromkeys(texts) if text not in grades]:
        teacher = Teacher(folder)
        for share in teacher.fit(corpora):
            print(f"Teacher: {share:.0%} fitted")
        for share in teacher.grade(missing):
            print(f"Teacher: {share:.0%} graded")
        grades = stored_grades(folder)
    return np.array([grades[text] for text in texts], np.float32)


def piece_vectors(words: list[str]) -> FloatArray:
    """Give the mean input embedding of each word's pieces, in lower case and capitalised."""
    tokenizer = AutoTokenizer.from_pretrained(SOURCE)
    encoder = AutoModel.from_pretrained(SOURCE, add_pooling_layer=False)
    table = encoder.get_input_embeddings().weight.detach().numpy()
    spellings = [f" {spelling}" for word in words for spelling in (word, word.capitalize())]
    pieces = tokenizer(spellings, add_special_tokens=False).input_ids
    return np.array([table[ids].mean(0) for ids in pieces]).reshape(len(words), 2, -1).mean(1)


def stored_grades(folder: Path) -> dict[str, list[float]]:
    return {
        text: grade
        for path in folder.glob("grades-*.json")
        for text, grade in orjson.loads(path.read_bytes()).items()
    }
