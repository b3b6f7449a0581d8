"""A chat message, and how its text is kept from pinging anyone or linking anywhere."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from bot.base.text import web_address

# A zero-width space: "@all" and "<at user_id=...>" look the same with it, and do nothing.
BREAK = "\u200b"
_LIVE = re.compile(r"@|<(?=[a-zA-Z/!#@])|:(?=//)|(?<=\w)\.(?=[a-zA-Z]{2,}(?:/|\b))")
_PLAIN_ADDRESS = re.compile(r"[^\s<>|]+")
CUT = "…"


class Line(NamedTuple):
    """The text is untrusted. The address is the forge's or the dashboard's."""

    text: str
    url: str | None = None


@dataclass(frozen=True)
class Message:
    lines: Sequence[Line]

    def as_text(self, most_bytes: int, escape: Callable[[str], str] = str) -> str:
        """The longest text is shortened until all fits, so that the links survive."""
        texts = [_LIVE.sub(rf"\g<0>{BREAK}", line.text) for line in self.lines]
        links = [url if (url := web_address(it.url)) and _PLAIN_ADDRESS.fullmatch(url) else "" for it in self.lines]
        while True:
            whole = "\n".join(f"{escape(text)} {link}".rstrip() for text, link in zip(texts, links, strict=True))
            longest = max(texts, key=len)
            if len(whole.encode()) <= most_bytes or len(longest) <= 2:
                return whole.encode()[:most_bytes].decode(errors="ignore")
            texts[texts.index(longest)] = longest[: len(longest) * 3 // 4 - 1] + CUT


def for_slack(text: str) -> str:
    return text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")


def for_discord(text: str) -> str:
    return re.sub(r"[\\*_~`|\[\]<]|^[#>-]", r"\\\g<0>", text, flags=re.MULTILINE)
