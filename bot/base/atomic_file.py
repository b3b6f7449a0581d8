"""Writes a file whole or not at all."""

import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

OWNER_ONLY = 0o600


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """Opens a private file that takes the place of `path` once the block has ended well.

    On Linux it has no name until then, so even a killed process leaves nothing behind.
    """
    draft = path.with_name(f".{path.name}.{secrets.token_hex(4)}.partial")
    unnamed = _open_unnamed(path.parent)
    descriptor = unnamed or os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_EXCL, OWNER_ONLY)
    try:
        with open(descriptor, "wb", closefd=False) as file:
            yield file
        os.fsync(descriptor)
        if unnamed:
            # Only with a `src_dir_fd` does Python follow the link. An absolute path ignores its value.
            os.link(f"/proc/self/fd/{descriptor}", draft, src_dir_fd=descriptor)
        draft.replace(path)
    finally:
        os.close(descriptor)
        draft.unlink(missing_ok=True)


def _open_unnamed(folder: Path) -> int | None:
    if hasattr(os, "O_TMPFILE") and Path("/proc/self/fd").is_dir():
        # Not every file system has them.
        with suppress(OSError):
            return os.open(folder, os.O_WRONLY | os.O_TMPFILE, OWNER_ONLY)
    return None
