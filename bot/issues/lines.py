"""The lines of a UTF-8 file, gzipped or not."""

import gzip
import io
import sys
import zlib
from collections.abc import Iterator
from pathlib import Path

from bot.base.errors import UserError

GZIP_MAGIC = b"\x1f\x8b"
# Uncompressed. 150,000 issues with their comments take about a quarter of it.
LARGEST_FILE = 2 * 2**30


def shown_name(name: str) -> str:
    return "standard input" if name == "-" else name


def read_lines(name: str) -> Iterator[str]:
    """`-` is standard input."""
    shown, number = shown_name(name), 0
    with sys.stdin.buffer if name == "-" else Path(name).open("rb") as source:
        raw = source if source.seekable() else io.BytesIO(source.read(LARGEST_FILE + 1))
        is_gzip = raw.read(len(GZIP_MAGIC)) == GZIP_MAGIC
        raw.seek(0)
        content = gzip.GzipFile(fileobj=raw) if is_gzip else raw
        try:
            # Seeking holds nothing in memory, so a file that is too large is refused before any of it is parsed.
            content.seek(LARGEST_FILE)
            if content.read(1):
                raise UserError(f"{shown} holds more than {LARGEST_FILE:,} bytes, which is the limit. Split it.")
            content.seek(0)
            # A spreadsheet on a Mac may end its lines with CR alone.
            for line in (line for piece in content for line in piece.splitlines(keepends=True)):
                number += 1
                yield line.decode("utf-8-sig")
        except UnicodeDecodeError:
            raise UserError(f"{shown}, line {number}: this is not UTF-8. Save the file as UTF-8.") from None
        except (EOFError, zlib.error, gzip.BadGzipFile) as error:
            raise UserError(f"{shown} is a damaged gzip file: {error}") from None
