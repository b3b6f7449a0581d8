"""Filters for the templates. Jinja escapes all text; only `markdown` returns markup."""

import re
from collections.abc import Callable
from datetime import datetime, timedelta
from functools import partial
from typing import Any

from markdown_it import MarkdownIt
from markupsafe import Markup

from bot.base.repo_names import forge_of, path_of
from bot.base.text import counted, web_address
from bot.comment.as_html import comment_as_html
from bot.comment.quoting import quote_answer

# Raw HTML comes out as text. An image would call on another host, and a heading would break the page's outline.
_LEFT_AS_TEXT = ["image", "heading", "lheading"]
_WITH_LINKS = MarkdownIt("commonmark", {"html": False}).enable("strikethrough").disable(_LEFT_AS_TEXT)
_WITHOUT_LINKS = MarkdownIt("commonmark", {"html": False}).disable([*_LEFT_AS_TEXT, "link", "autolink", "reference"])
# ```python        ### What happened?        <!-- Describe the bug -->
SCAFFOLDING = re.compile(r"```\w*|^#{1,6} .*|<!--(?s:.*?)(?:-->|\Z)", re.M)
HEADING_OR_HINT = re.compile(r"(?P<code>```(?s:.*?)(?:```|\Z))|^#{1,6} (?P<heading>.+)|<!--(?s:.*?)(?:-->|\Z)", re.M)
UNITS = (("day", timedelta(days=1)), ("hour", timedelta(hours=1)), ("minute", timedelta(minutes=1)))
PATH_PARTS_SHOWN = 3
DATED_FROM = timedelta(days=30)


def markdown(text: str, *, links: bool = True) -> Markup:
    return Markup((_WITH_LINKS if links else _WITHOUT_LINKS).render(text))


def percent(share: float | None) -> str:
    return "–" if share is None else f"{share:.0%}"


def chance(confidence: float) -> str:
    """Formats a confidence, between 1% and 99%: an estimate is never a certainty."""
    return percent(min(max(confidence, 0.01), 0.99))


def preview(body: str) -> str:
    return " ".join(SCAFFOLDING.sub(" ", body[:2000]).split())[:240]


def without_scaffolding(body: str) -> str:
    """Readies a post for `markdown`: its headings become bold lines, and a form's hidden hints go."""
    return HEADING_OR_HINT.sub(
        lambda it: it["code"] or (f"**{it['heading'].strip()}**\n" if it["heading"] else ""), body
    )


def short_path(path: str) -> str:
    parts = re.split(r"[\\/]", path)
    return "/".join(["…", *parts[-PATH_PARTS_SHOWN:]]) if len(parts) > PATH_PARTS_SHOWN + 1 else path


def ago(moment: datetime, now: datetime) -> str:
    if now - moment >= DATED_FROM:
        return f"{moment.day} {moment:%b %Y}"
    spans = (f"{counted((now - moment) // length, unit)} ago" for unit, length in UNITS if now - moment >= length)
    return next(spans, "just now")


def color_class(color: str | None) -> str:
    """The class that /label-colors.css gives this colour, or nothing for what is no colour."""
    return f"c-{color.lower()}" if color and re.fullmatch(r"(?:[0-9a-fA-F]{3}){1,2}", color) else ""


FILTERS: dict[str, Callable[..., Any]] = {
    "ago": ago,
    "chance": chance,
    "color_class": color_class,
    "comment": partial(comment_as_html, renderer=_WITH_LINKS),
    "counted": counted,
    "forge": forge_of,
    "markdown": markdown,
    "number": "{:,}".format,
    "path": path_of,
    "percent": percent,
    "preview": preview,
    "quote_answer": quote_answer,
    "short_path": short_path,
    "web_address": web_address,
    "without_scaffolding": without_scaffolding,
}
