"""Hide the parts of a message that change from one machine or run to the next."""

import re

_VARIABLE = re.compile(r"\b0x[0-9a-fA-F]+\b|(?<!\w)\d+(?:\.\d+)*\b")


def mask(message: str) -> str:
    return " ".join(_VARIABLE.sub("<n>", message).split())
