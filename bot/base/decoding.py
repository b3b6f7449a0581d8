"""Opens a file's bytes as text, in whichever of our users' encodings they were saved."""

import io
import logging
import math

from charset_normalizer import from_bytes

from bot.base.errors import UserError

log = logging.getLogger(__name__)
# UTF-16 is what Windows PowerShell writes. The last two are Chinese and Western Windows' own.
ENCODINGS = ["utf_8", "utf_16", "gb18030", "cp1252"]


def as_text(content: bytes, shown: str) -> io.TextIOWrapper:
    """Line endings are kept as they are. `shown` names the file in messages."""
    # Logs full of symbols look like noise to the library, so no reading is refused for that, and valid UTF-8 wins.
    readings = from_bytes(content, cp_isolation=ENCODINGS, threshold=math.inf, preemptive_behaviour=False)
    encodings = [name for reading in readings for name in reading.could_be_from_charset]
    if not encodings:
        raise UserError(f"{shown} is not text in UTF-8, UTF-16, GBK or Windows-1252. Save it as UTF-8.")
    encoding = "utf_8" if "utf_8" in encodings else encodings[0]
    if not encoding.startswith("utf"):
        log.warning("%s is not UTF-8, and was read as %s. If its text looks wrong, save it as UTF-8.", shown, encoding)
    return io.TextIOWrapper(io.BytesIO(content), encoding, errors="replace", newline="")
