"""Reading one picture from a request, into memory and no further than the limit."""

import logging
from asyncio import wait_for
from collections.abc import AsyncGenerator
from typing import NamedTuple

import python_multipart
from fastapi import HTTPException, Request
from starlette.datastructures import UploadFile
from starlette.formparsers import MultiPartException, MultiPartParser
from starlette.requests import ClientDisconnect

MAX_UPLOAD_BYTES = 100_000_000
MAX_SILENCE_SECONDS = 30.0  # A stalled upload must give up its place to those that wait.

# The parser's warnings quote bytes of the upload.
logging.getLogger(python_multipart.__name__).setLevel(logging.CRITICAL)


class Upload(NamedTuple):
    name: str | None
    content: bytes


class _MemoryParser(MultiPartParser):
    spool_max_size = MAX_UPLOAD_BYTES  # Starlette moves a file to disk once it outgrows this.


async def read_upload(request: Request) -> Upload:
    """The one file of a multipart form, or else the body itself."""
    if not request.headers.get("content-type", "").lower().startswith("multipart/form-data"):
        return Upload(None, b"".join([chunk async for chunk in _limited_body(request)]))
    try:
        form = await _MemoryParser(request.headers, _limited_body(request), max_files=1).parse()
    except MultiPartException as error:
        raise HTTPException(400, f"The form cannot be read. {error.message}") from error
    for _, part in form.multi_items():
        if isinstance(part, UploadFile):
            with part.file as file:
                return Upload(part.filename, file.read())
    raise HTTPException(400, "The form holds no whole file. With curl, write -F file=@photo.jpg.")


async def _limited_body(request: Request) -> AsyncGenerator[bytes]:
    _check_size(int(request.headers.get("content-length", 0)))
    received, chunks = 0, request.stream()
    try:
        while chunk := await wait_for(anext(chunks, b""), MAX_SILENCE_SECONDS):
            received += len(chunk)
            _check_size(received)
            yield chunk
    except ClientDisconnect as error:
        raise HTTPException(400, "The upload broke off.") from error
    except TimeoutError as error:
        raise HTTPException(408, f"Nothing of the upload arrived for {MAX_SILENCE_SECONDS:g} seconds.") from error


def _check_size(size: int) -> None:
    if size > MAX_UPLOAD_BYTES:
        raise HTTPException(413, f"The upload is larger than the limit of {MAX_UPLOAD_BYTES / 1e6:g} MB.")
