"""Opens a file's bytes as text, in whichever of our users' encodings they were saved."""

import io
import logging

from charset_normalizer import from_bytes

from bot.base.errors import UserError

log = logging.getLogger(__name__)
# UTF-16 is what Windows PowerShell writes. The last two are Chinese and Western Windows' own.
OTHER_ENCODINGS = ["utf_16", "gb18030", "cp1252"]


def as_text(content: bytes, shown: str) -> io.TextIOWrapper:
    """Line endings are kept as they are. `shown` names the file in messages."""
    try:
        content.decode()
        encoding = "utf_8"
    except UnicodeDecodeError:
        if (reading := from_bytes(content, cp_isolation=OTHER_ENCODINGS).best()) is None:
            raise UserError(f"{shown} is not text in UTF-8, UTF-16, GBK or Windows-1252. Save it as UTF-8.") from None
        encoding = reading.encoding
    if not encoding.startswith("utf"):
        log.warning("%s is not UTF-8, and was read as %s. If its text looks wrong, save it as UTF-8.", shown, encoding)
    return io.TextIOWrapper(io.BytesIO(content), encoding, errors="replace", newline="")
