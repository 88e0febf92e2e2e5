"""Documents that are zips. What one holds tells its format, whatever its name."""

from zipfile import ZipFile, is_zipfile

from app.documents.epub import CONTAINER, read_epub
from app.documents.formats import Document
from app.documents.office import read_docx, read_odt
from app.uploads.source import Source
from models.errors import InputError

_ODT = b"application/vnd.oasis.opendocument.text"


def read_package(source: Source) -> Document:
    if not is_zipfile(source.path):
        raise InputError(f'"{source.name}" is cut short, or is not a {source.suffix} file.')
    with ZipFile(source.path) as package:
        names = set(package.namelist())
        if any(member.flag_bits & 1 for member in package.infolist()):
            raise InputError(f'"{source.name}" is encrypted. Save it without its password.')
        if CONTAINER in names:
            return read_epub(package, source.name)
        if "mimetype" in names and package.read("mimetype").startswith(_ODT):
            return read_odt(package, source.name)
        if any(name.startswith("word/") for name in names):
            return read_docx(package)
    raise InputError(
        f'"{source.name}" is a zip, a workbook or a presentation, not a .docx, .odt or .epub '
        "document. A zip or a workbook can be uploaded as a dataset."
    )
