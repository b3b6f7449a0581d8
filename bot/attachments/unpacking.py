"""Turns a file's bytes into the text of its error. It runs as a process of its own, with a cap on its memory.

The bytes come on standard input, and JSON goes to standard output.
"""

import codecs
import gzip
import io
import json
import lzma
import re
import sys
import tarfile
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from typing import IO, Any

from bot.base.decoding import as_text
from bot.base.errors import UserError
from bot.issues.lines import GZIP_MAGIC, IMAGE_MAGIC, ZIP_MAGIC
from classifier.report.attachments import excerpt
from classifier.report.report import completeness
from classifier.traces import read

MOST_MEMORY = 1024 * 2**20
MOST_UNPACKED = 50 * 2**20
MOST_LOGS_IN_ARCHIVE = 20
TOO_LARGE = f"it unpacks to more than {MOST_UNPACKED // 2**20} MB, which is the limit"
# "logs/app.log.1", "Kiln-2024.ips", "stderr", but not a sample project's source, or the "._" files of macOS
LOG_NAME = re.compile(
    r"(?i)(?:^|/)(?!\._)(?:[^/]*\.(?:log|txt|ips|crash|out|err|trace|stacktrace)(?:\.[\d-]+)?"
    r"|[^/.]*(?:log|stderr|stdout|output|tombstone)[^/.]*)$"
)
DAMAGE = (OSError, EOFError, RuntimeError, ValueError, zlib.error, lzma.LZMAError, zipfile.BadZipFile, tarfile.TarError)


def contents_of(content: bytes) -> dict[str, Any]:
    """The fields of an `Attachment`, but for its name."""
    if IMAGE_MAGIC.match(content):
        from bot.attachments.ocr import text_in

        text, doubts = text_in(content)
        text = excerpt(text)
        return {"text": text, "is_image": True, "doubts": [doubt for doubt in doubts if doubt[0] in text]}
    try:
        excerpts = [excerpt(_decoded(log)) for log in islice(_logs_in(content), MOST_LOGS_IN_ARCHIVE)]
    except DAMAGE:
        raise UserError("it is a damaged or encrypted archive") from None
    return {"text": max(excerpts, key=lambda text: completeness(read(text)), default="")}


def _logs_in(content: bytes) -> Iterator[bytes]:
    """Those of an archive come newest first."""
    room = MOST_UNPACKED

    def unpacked(stream: IO[bytes] | gzip.GzipFile) -> bytes:
        """The sizes that an archive states may be false."""
        nonlocal room
        data = stream.read(room + 1)
        if (room := room - len(data)) < 0:
            raise UserError(TOO_LARGE)
        return data

    if content.startswith(ZIP_MAGIC):
        archive = zipfile.ZipFile(io.BytesIO(content))
        # The other methods cannot be unpacked a part at a time.
        usual = (it for it in archive.infolist() if it.compress_type in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED))
        for entry in sorted(usual, key=lambda it: it.date_time, reverse=True):
            if LOG_NAME.search(entry.filename[-200:]):
                yield unpacked(archive.open(entry))
        return
    if content.startswith(GZIP_MAGIC):
        content, room = unpacked(gzip.GzipFile(fileobj=io.BytesIO(content))), MOST_UNPACKED
    if content[257:262] != b"ustar":
        yield content
        return
    with tarfile.open(fileobj=io.BytesIO(content), mode="r:") as tar:
        for member in sorted(tar, key=lambda it: it.mtime, reverse=True):
            if member.isfile() and LOG_NAME.search(member.name[-200:]) and (stream := tar.extractfile(member)):
                yield unpacked(stream)


def _decoded(log: bytes) -> str:
    """A log that is cut or has stray bytes is still UTF-8. What is not text at all gives nothing."""
    if log.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return log.decode("utf_16", "replace")
    if b"\0" in log[:1000]:
        return ""
    text = log.decode("utf_8_sig", "replace")
    if (bad := text.count("\ufffd")) and 4 * bad > len(text) - len(text.encode("ascii", "ignore")):
        with suppress(UserError):
            return as_text(log, "An attachment").read()
    return text


def main() -> None:
    # Windows has no such limit.
    with suppress(ImportError, ValueError):
        import resource

        resource.setrlimit(resource.RLIMIT_DATA, (MOST_MEMORY, MOST_MEMORY))
    try:
        outcome = contents_of(sys.stdin.buffer.read())
    except UserError as error:
        outcome = {"failure": str(error)}
    print(json.dumps(outcome))


if __name__ == "__main__":
    main()
