"""Damage a file in the ways that reach its reader's own code. FUZZ_ROUNDS lengthens the runs."""

import gzip
import os
import re

from tests.uploads.samples import as_zip, unzipped

ROUNDS = int(os.environ.get("FUZZ_ROUNDS", "40"))

_PIECES = (rb"<[^<>]*>", rb'(?<=")[^"<>]*(?=")', rb"-?\d+", rb"\w+", rb"\W", rb".*\n")
_ODD_VALUES = [
    *rb"0 -1 1e999 NaN 4294967296 99999999999999999999 null [] {} A0 XFD1048576 A1:Z999".split(),
    *rb'" , ; < & \ .. \ud800 \u0000 &#xD800; &#0; _xD800_ _x0000_'.split(),
    *(b"", b"\0", b"\r", b"\n", b"\t", b"\xff", b"\xed\xa0\x80", "\ufeff\u2028²".encode()),
    b"9" * 5000,
]


def damaged(content, random):
    """Most changes go inside a zip or a gzip, whose checksums would turn the rest away."""
    if content.startswith(b"\x1f\x8b") and random.random() < 0.8:
        return gzip.compress(damaged(gzip.decompress(content), random), 1)
    if content.startswith(b"PK") and random.random() < 0.8:
        parts = unzipped(content)
        name = random.choices(list(parts), [min(len(part), 999) + 1 for part in parts.values()])[0]
        return as_zip(parts | {name: damaged(parts[name], random)})
    for _ in range(random.randint(1, 3)):
        content = _edited(content, random)
    return content


def _edited(content, random):
    pieces = list(re.finditer(random.choice(_PIECES), content))
    if pieces and random.random() < 0.8:
        start, end = random.choice(pieces).span()
        choices = random.choice(_ODD_VALUES), random.choice(pieces)[0], content[start:end] * 9
        return content[:start] + random.choices(choices, (3, 2, 1))[0] + content[end:]
    start = random.randint(0, len(content))
    end = start + random.choice((0, 1, 8, len(content)))
    return content[:start] + random.randbytes(random.randint(0, 8)) + content[end:]
