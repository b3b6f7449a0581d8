"""Reads the lines of a text file, gzipped or not, within size limits."""

import gzip
import io
import re
import sys
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import IO

from bot.base.decoding import as_text
from bot.base.errors import UserError

GZIP_MAGIC = b"\x1f\x8b"
ZIP_MAGIC = b"PK\x03\x04"
# PNG, JPEG, GIF, WebP
IMAGE_MAGIC = re.compile(rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|RIFF.{4}WEBP", re.S)
# Uncompressed. 150,000 issues with their comments take about a quarter of it.
LARGEST_FILE = 2 * 2**30
# gh prints all issues on one line.
LONGEST_LINE = 2**29
CHUNK = 2**20
LARGEST_ATTACHMENT = 25 * 2**20


class NoTextError(UserError):
    """The file may yet be read as an attachment. Its `content` stops just past the limit for one."""

    def __init__(self, message: str, file: IO[bytes]) -> None:
        super().__init__(message)
        self.content = file.read(LARGEST_ATTACHMENT + 1)


def shown_name(name: str) -> str:
    return "standard input" if name == "-" else name


def read_lines(name: str) -> Iterator[str]:
    """Yields each line with its ending. `-` is standard input."""
    shown = shown_name(name)
    try:
        text = as_text(_content(name, shown), shown)
    except MemoryError:
        raise UserError(f"{shown} is too large for this machine's memory. Split it.") from None
    # Files that were joined end to end have a byte order mark each.
    yield from (line.removeprefix("\ufeff") for line in text)


def _content(name: str, shown: str) -> bytes:
    with sys.stdin.buffer if name == "-" else Path(name).open("rb") as source:
        raw = source if source.seekable() else io.BytesIO(source.read(LARGEST_FILE + 1))
        magic = raw.read(16)
        raw.seek(0)
        if magic.startswith(ZIP_MAGIC):
            raise NoTextError(f"{shown} is a zip file or a workbook. Unpack it, or save the sheet as CSV.", raw)
        if IMAGE_MAGIC.match(magic):
            raise NoTextError(f"{shown} is an image, which only `traces` and `triage` take.", raw)
        content = gzip.GzipFile(fileobj=raw) if magic.startswith(GZIP_MAGIC) else raw
        try:
            size = _checked_size(iter(lambda: content.read(CHUNK), b""), shown)
            content.seek(0)
            return content.read(size)
        except (EOFError, zlib.error, gzip.BadGzipFile) as error:
            raise UserError(f"{shown} is a damaged gzip file: {error}") from None


def _checked_size(chunks: Iterator[bytes], shown: str) -> int:
    """Measures the content, and refuses what is past a limit before any of it is held in memory."""
    size = line_start = 0
    for chunk in chunks:
        if after_break := max(chunk.rfind(b"\n"), chunk.rfind(b"\r")) + 1:
            line_start = size + after_break
        size += len(chunk)
        if size > LARGEST_FILE:
            raise UserError(f"{shown} holds more than {LARGEST_FILE:,} bytes, which is the limit. Split it.")
        if size - line_start > LONGEST_LINE:
            raise UserError(f"{shown} has a line of more than {LONGEST_LINE:,} bytes, which is the limit. Split it.")
    return size
