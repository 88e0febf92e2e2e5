"""PDF: each page's lines with their places, from which the running text is rebuilt."""

import math
import re
from collections import Counter
from collections.abc import Iterator
from ctypes import c_double
from functools import partial

import pypdfium2 as pdfium
from pypdfium2 import raw

from app.documents.formats import Document
from app.documents.hyphens import join_lines
from app.documents.layout import Line, find_paragraphs
from app.documents.margins import body_lines
from app.documents.paragraphs import PARAGRAPH, plain_text
from app.uploads.source import Source
from models.errors import InputError

# PDFium gives a hyphen at a line's end as \x02, with no line break after it.
_LINE = re.compile(r"[^\s\x02][^\r\n\x02]*\x02?")
_NOTE_NUMBER = re.compile(r"(?:(?<=[^\W\d]{3})|(?<=[.,;:!?”’»)]))\d{1,3}(?!\w)")
_UNMAPPED = re.compile(r"[\x00-\x08\x0e-\x1f\ue000-\uf8ff\ufffd]")
_MAX_UNMAPPED_SHARE = 0.2
# A scanner's stamp or a page number is all the text that a scanned page has.
_MAX_SCAN_CHARACTERS = 40
# Of the page. A smaller picture beside a few words is a logo.
_MIN_SCAN_SHARE = 0.25
_LIGATURES = str.maketrans({"ﬀ": "ff", "ﬁ": "fi", "ﬂ": "fl", "ﬃ": "ffi", "ﬄ": "ffl", "\x02": "-"})


def read_pdf(source: Source) -> Document:
    try:
        pdf = pdfium.PdfDocument(source.path)
    except pdfium.PdfiumError as error:
        if error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY):
            raise InputError(
                f'"{source.name}" is an encrypted PDF. Save it without its password.'
            ) from None
        raise
    with pdf:
        pages = body_lines([_page_lines(pdf, number) for number in range(len(pdf))])
        scanned = sum(_is_scan(pdf, number, lines) for number, lines in enumerate(pages))
        title = pdf.get_metadata_value("Title")
    if scanned > len(pages) / 2:
        raise InputError(
            f'"{source.name}" is a scanned PDF: {scanned:,} of its {len(pages):,} pages are '
            "pictures with no text. Run OCR on it first."
        )
    text = PARAGRAPH.join(join_lines(find_paragraphs([line for page in pages for line in page])))
    if len(_UNMAPPED.findall(text)) > _MAX_UNMAPPED_SHARE * len(text):
        raise InputError(
            f'The fonts of "{source.name}" do not say which letters they draw. Run OCR on it first.'
        )
    return Document(plain_text(text), title, "pdf")


def _is_scan(pdf: pdfium.PdfDocument, number: int, lines: list[Line]) -> bool:
    if sum(len(line.text) for line in lines) > _MAX_SCAN_CHARACTERS:
        return False
    page = pdf[number]
    boxes = (image.get_bounds() for image in page.get_objects([raw.FPDF_PAGEOBJ_IMAGE]))
    area = sum((right - left) * (top - bottom) for left, bottom, right, top in boxes)
    return area > (_MIN_SCAN_SHARE * math.prod(page.get_size()) if lines else 0)


def _page_lines(pdf: pdfium.PdfDocument, number: int) -> list[Line]:
    page = pdf[number]
    text_page = page.get_textpage()
    found = list(_lines(text_page, page.get_bbox(), number))
    page.close()
    # What runs another way than the text is a watermark or a stamp.
    lengths: Counter[int] = Counter()
    for angle, line in found:
        lengths[angle] += len(line.text)
    return [line for angle, line in found if lengths[angle] == max(lengths.values())]


def _lines(
    text_page: pdfium.PdfTextPage, box: tuple[float, ...], page: int
) -> Iterator[tuple[int, Line]]:
    """Give each line with its direction, in tens of degrees."""
    handle, matrix, x, y = text_page.raw, raw.FS_MATRIX(), c_double(), c_double()
    # One at a time, since the page's whole text leaves some out and so shifts the indices.
    codes = map(partial(raw.FPDFText_GetUnicode, handle), range(text_page.count_chars()))
    content = "".join(map(chr, codes))

    def size(index: int) -> float:
        raw.FPDFText_GetMatrix(handle, index, matrix)
        return abs(raw.FPDFText_GetFontSize(handle, index)) * math.hypot(matrix.c, matrix.d)

    def origin(index: int) -> complex:
        raw.FPDFText_GetCharOrigin(handle, index, x, y)
        return complex(x.value, y.value)

    for found in _LINE.finditer(content):
        text, start = found[0].rstrip(), found.start()
        # Not the first letter, which may be an initial, nor a space, which PDFium may have added.
        middle = start + len(text[: len(text) // 2 + 1].rstrip()) - 1
        height = size(middle) or 1
        angle = math.atan2(matrix.b, matrix.a)
        upright = complex(math.cos(angle), -math.sin(angle))
        bottom, top = sorted((complex(*corner) * upright).imag for corner in (box[:2], box[2:]))
        left, right = sorted((origin(at) * upright).real for at in (start, start + len(text) - 1))
        depth = top - (origin(middle) * upright).imag
        for mark in reversed(list(_NOTE_NUMBER.finditer(text))):
            if size(start + mark.start()) < 0.8 * height:
                text = text[: mark.start()] + text[mark.end() :]
        # Characters beyond U+FFFF come in two halves.
        text = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
        line = Line(text.translate(_LIGATURES), page, left, right, depth, height, top - bottom)
        yield round(math.degrees(angle) / 10) % 36, line
