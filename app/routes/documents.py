"""The text of a document. Its request is a file, not JSON, so it is no `Operation`."""

import shutil
from typing import Annotated

from fastapi import APIRouter, Form, Request, UploadFile
from pydantic import BaseModel, Field

from app.documents.formats import Document, Format
from app.documents.reader import DocumentReader
from app.routes.admin.context import StrictRoute
from app.routes.context import Context
from app.uploads.source import TABLE_SUFFIXES, Source
from models.errors import InputError

router = APIRouter(prefix="/v1/documents", tags=["documents"], route_class=StrictRoute)

Encoding = Annotated[
    str | None, Form(max_length=40, description="Of a text file that is not UTF-8.")
]


class ExtractReply(BaseModel):
    text: str = Field(description="The running text, with an empty line between paragraphs.")
    title: str | None
    format: Format


@router.post("/extract")
async def extract_text(
    file: UploadFile, context: Context, request: Request, encoding: Encoding = None
) -> ExtractReply:
    """The author's text in a .docx, .odt, .pdf, .epub, HTML, Markdown or TEI file."""
    store = context.service.store

    def read() -> Document:
        with store.blobs.scratch_file() as path, DocumentReader() as reader:
            limit = store.settings.max_request_bytes
            source = Source(path, (file.filename or "")[-255:], encoding or None, limit)
            if source.suffix in TABLE_SUFFIXES:
                raise InputError(f'"{source.name}" is a table. Upload it as a dataset.')
            with path.open("wb") as copy:
                shutil.copyfileobj(file.file, copy)
            return reader.read(source)

    document = await context.service.scheduler.extract(read, request.receive)
    return ExtractReply(**document._asdict())
