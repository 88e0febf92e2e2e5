"""The names of a zip's files. Windows writes them in its DOS code page, and does not say which."""

import re
from zipfile import ZipInfo

from app.uploads.decoding import codec_name
from app.uploads.source import Source
from models.errors import InputError

_UTF8_NAME_FLAG = 0x800
_DOS_CODE_PAGES = {"cp1250": "cp852", "cp1251": "cp866", "cp1252": "cp850"}
# What a name read in the wrong code page would show: stray signs, words of two alphabets, or words
# of accented letters alone.
_GARBLED = {
    "cp866": re.compile(r"[^\0-\x7fЁ-ё№]|[A-Za-z][Ё-ё]|[Ё-ё][A-Za-z]"),
    "cp850": re.compile(r"[^\0-\x7fÀ-ÿ]|[À-ÿ]{3}|[a-z][À-Þ]"),
}


def member_names(members: list[ZipInfo], source: Source) -> list[str]:
    # zipfile has read each unmarked name as cp437, which keeps every byte.
    raw = [
        member.filename.encode("utf-8" if member.flag_bits & _UTF8_NAME_FLAG else "cp437")
        for member in members
    ]
    # macOS and Linux write UTF-8 without saying so.
    others = {name for name in raw if name.decode(errors="replace").encode() != name}
    codec = _code_page(b"/".join(others), source) if others else "utf-8"
    return [name.decode(codec if name in others else "utf-8", "replace") for name in raw]


def _code_page(names: bytes, source: Source) -> str:
    declared = codec_name(source.encoding or "utf-8")
    if not declared.startswith("utf"):
        return _DOS_CODE_PAGES.get(declared, declared)
    for codec, garbled in _GARBLED.items():
        if not garbled.search(names.decode(codec)):
            source.notes.warn(
                f"The file names are not UTF-8, and were read as {codec}. If they look wrong, set "
                'the "encoding" field to that of the computer that made the zip.'
            )
            return codec
    raise InputError(
        f'The file names in "{source.name}" are not UTF-8. Zip it with UTF-8 names, or set the '
        '"encoding" field to that of the computer that made it, such as cp1250 or gbk.'
    )
