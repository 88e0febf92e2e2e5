"""A dataset's distinct words, shuffled through a file so that memory does not grow with it."""

import zlib
from array import array
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import islice
from random import Random
from tempfile import TemporaryFile
from typing import IO

import orjson

from models.errors import InputError
from models.task import Row
from models.text import words as split_words
from models.training.run import Run
from models.words.letters import LONGEST_WORD

_SHARDS = 250
# Every tenth shard is held out: the paper's 90/10 split, which a word's copies cannot cross.
_HELD_OUT = range(0, _SHARDS, 10)
_WORDS_AT_ONCE = 100_000
_MEASURED_WORDS = 20_000
# With fewer words than this, none can be spared for measuring.
_MIN_WORDS_TO_SPLIT = 50


def words_of(rows: Iterable[Row]) -> Iterator[str]:
    for row in rows:
        found = [row["word"].strip()] if "word" in row else split_words(row["text"])
        yield from (word for word in found if 0 < len(word) <= LONGEST_WORD)


def check_words(rows: Iterable[Row], options: object = None) -> None:
    if next(words_of(rows), None) is None:
        raise InputError(
            f"dataset: no row holds a word of 1 to {LONGEST_WORD} characters. "
            "Training needs at least one."
        )


def is_held_out(word: str) -> bool:
    return _shard_of(word) in _HELD_OUT


def _shard_of(word: str) -> int:
    return zlib.crc32(word.encode()) % _SHARDS


class Shards:
    def __init__(self, file: IO[bytes], rows: Iterable[Row], run: Run) -> None:
        check_words(rows)
        self._file = file
        # A shard is the lines of the file that start at these offsets, each a list of words.
        self._offsets = [array("q") for _ in range(_SHARDS)]
        self.characters: Counter[str] = Counter()
        stream = words_of(rows)
        while block := dict.fromkeys(islice(stream, _WORDS_AT_ONCE)):
            self._append(block)
            run.report(0)
            if run.expired:
                break
        sizes = [len(self._read(shard)) for shard in range(_SHARDS)]
        spared = sum(sizes[shard] for shard in _HELD_OUT)
        splits = run.validation is None and sum(sizes) - spared >= _MIN_WORDS_TO_SPLIT
        self._training = [shard for shard in range(_SHARDS) if not splits or shard not in _HELD_OUT]
        self.size = sum(sizes[shard] for shard in self._training)
        unseen = (word for shard in _HELD_OUT if splits for word in self._read(shard))
        if run.validation is not None:
            unseen = (word for word in words_of(run.validation))
        self.held_out = list(islice(unseen, _MEASURED_WORDS))

    def pools(self, size: int, random: Random) -> Iterator[list[str]]:
        """Yield the training words for ever, shuffled, about `size` at a time."""
        while True:
            pool: list[str] = []
            for shard in random.sample(self._training, len(self._training)):
                if len(pool) >= size:
                    yield random.sample(pool, len(pool))
                    pool = []
                pool += self._read(shard)
            if pool:
                yield random.sample(pool, len(pool))

    def _append(self, words: Iterable[str]) -> None:
        self.characters.update("".join(words))
        groups = defaultdict(list)
        for word in words:
            groups[_shard_of(word)].append(word)
        for shard, group in groups.items():
            self._offsets[shard].append(self._file.tell())
            self._file.write(orjson.dumps(group, option=orjson.OPT_APPEND_NEWLINE))

    def _read(self, shard: int) -> list[str]:
        words: dict[str, None] = {}
        for offset in self._offsets[shard]:
            self._file.seek(offset)
            words |= dict.fromkeys(orjson.loads(self._file.readline()))
        return list(words)


@contextmanager
def sharded(rows: Iterable[Row], run: Run) -> Iterator[Shards]:
    # The file has no name, so a training that is killed leaves nothing behind.
    with TemporaryFile() as file:
        yield Shards(file, rows, run)
