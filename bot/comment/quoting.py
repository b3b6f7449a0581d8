"""Makes other people's text inert: it pings no one, links nowhere, embeds nothing and runs no command.

Markdown is parsed and written out again from a short list of what is allowed, so nothing passes by being overlooked.
"""

import re
from enum import Enum, auto
from itertools import groupby
from urllib.parse import quote

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode

from bot.base.text import web_address
from classifier.text.redaction import HIDDEN, redact

PARSER = MarkdownIt("commonmark").enable(["strikethrough", "table"])
LONGEST_INLINE = 160
GITHUB = "https://github.com/"
# A link through this host adds no entry to the other issue's timeline.
GITHUB_WITHOUT_BACKLINK = "https://redirect.github.com/"
# https://example.org/x        www.例子.cn/文档        Chinese prose may follow with no space, and is left out.
_ADDRESS = (
    r"(?:[a-z][a-z0-9+]{1,15}://|www\.)(?=\S)(?u:(?:[\w-]{1,63}+\.){0,8}[^\W!-~]*+)"
    r"[!-~]*+(?:(?<=[/#=_-])(?u:\w++)[!-~]*+)*+"
)
# What a forge would turn into a link, a ping or a command. In a code span it does not.
#   @someone   a@b.org   #12   octo/widgets#12   GH-12   !12   https://...   www....   evil.example/x   9f2c1ab   /close
LIVE = re.compile(
    rf"{_ADDRESS}|(?:\b[\w-]{{1,60}}|(?u:[^\W!-~]{{1,20}}+))\.[a-z]{{2,10}}/[!-~]*"
    r"|[\w./+-]{0,80}(?:@(?u:[\w/.-]+)|[#!]\d+)|GH-\d+|\b(?=[a-f]{0,39}\d)[0-9a-f]{7,40}\b|(?<!\S)/[a-z][!-~]*",
    re.I | re.A,
)
TRAILING_PUNCTUATION = ".,;:!?)'\""
MARKUP = re.compile(r"[\\`*\[\]<>|~$#]|&(?=#?\w+;)|(?<![^\W_])_|_(?![^\W_])")
BLOCK_MARKER = re.compile(r"^(\d{1,9}(?=[.)](?: |$)))?(?=[.)] |[.)]$|[-+=])")
CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
BACKLINKS = re.compile(r"/(?:issues|pulls?|merge_requests|commit|discussions)/")
# In "pip install <name>" the brackets are the writer's, not HTML.
PLACEHOLDER = re.compile(r"<(?!(?:br|b|i|p|u|code|kbd|sub|sup)>)[\w -]+>")
WRAPPERS = {"em": "*", "strong": "**", "s": "~~"}


class Links(Enum):
    """Which links stay clickable."""

    NONE = auto()
    # A link to an issue, a pull request or a commit adds an entry to its timeline.
    NO_BACKLINKS = auto()
    ALL = auto()


def code(text: str) -> str:
    """Formats one line as a code span."""
    return _span(_shortened(cleaned(text)))


def plain(text: str) -> str:
    """Escapes one line, such as a title. Its code spans stay, and any other markup is shown as typed."""
    pieces = re.split(r"(?<!`)`([^`]+)`(?!`)", _shortened(cleaned(text)))
    return _joined([_span(piece) if index % 2 else _prose(piece) for index, piece in enumerate(pieces)])


def inert(markdown: str, *, trusted: bool) -> str:
    """Rewrites Markdown so that it is safe to repeat. Only a trusted author's links stay clickable."""
    return _rewritten(markdown, Links.NO_BACKLINKS if trusted else Links.NONE)


def block_quote(markdown: str, *, trusted: bool) -> str:
    return _prefixed(inert(markdown, trusted=trusted), "> ", "> ")


def quote_answer(markdown: str) -> str:
    """Gives a pinned or set answer exactly as the comment holds it: a block quote, with all of its links.

    It is empty if nothing of the answer can be shown, as when it is only an image.
    """
    return _prefixed(_rewritten(markdown, Links.ALL), "> ", "> ")


def without_backlink(url: str) -> str:
    return GITHUB_WITHOUT_BACKLINK + url.removeprefix(GITHUB) if url.startswith(GITHUB) else url


def link(text: str, url: str) -> str:
    return f"[{text}]({quote(url, safe=':/?&=#%+,;~@')})"


def _rewritten(markdown: str, links: Links) -> str:
    return _blocks(SyntaxTreeNode(PARSER.parse(cleaned(markdown.replace("\r\n", "\n")))), links)


def cleaned(text: str) -> str:
    return redact(CONTROL.sub("", text))


def _shortened(text: str) -> str:
    line = " ".join(text.split())
    return line if len(line) <= LONGEST_INLINE else line[: LONGEST_INLINE - 1].rstrip() + "…"


def _fence_for(text: str, shortest: int) -> str:
    return "`" * max([shortest, *(len(run) + 1 for run in re.findall("`+", text))])


def _span(text: str) -> str:
    text = " ".join(text.split())
    fence, gap = _fence_for(text, 1), " " * ("`" in text)
    return f"{fence}{gap}{text}{gap}{fence}" if text else ""


def _joined(pieces: list[str]) -> str:
    """Two code spans that touch would stop being code, and a "!" before a link would make it an image."""
    text = ""
    for piece in pieces:
        text += " " * (text[-1:] + piece[:1] in ("``", "![")) + piece
    return text


def _prose(text: str, links: Links = Links.NONE) -> str:
    pieces, position = [], 0
    for found in LIVE.finditer(text):
        live = found[0].rstrip(TRAILING_PUNCTUATION)
        if found[0][len(live) :].startswith(")") and live.count("(") > live.count(")"):
            live += ")"
        target = _target(f"https://{live}" if live.startswith("www.") else live, links)
        shown = link(_span(live), target) if target else _span(live)
        pieces += [MARKUP.sub(r"\\\g<0>", text[position : found.start()]), shown]
        position = found.start() + len(live)
    return _joined([*pieces, MARKUP.sub(r"\\\g<0>", text[position:])])


def _blocks(parent: SyntaxTreeNode, links: Links) -> str:
    return "\n\n".join(filter(None, (_block(node, links) for node in parent.children)))


def _block(node: SyntaxTreeNode, links: Links) -> str:
    match node.type:
        case "fence" | "code_block":
            fence = _fence_for(node.content, 3)
            language = node.info.strip() if re.fullmatch(r"[\w+-]{1,20}", node.info.strip()) else ""
            # These are drawn or applied, not shown as code.
            language = (
                "" if language.lower() in ("mermaid", "math", "geojson", "topojson", "stl", "suggestion") else language
            )
            return f"{fence}{language}\n{node.content.rstrip()}\n{fence}"
        case "table":
            rows = (row for part in node.children for row in part.children)
            text = "\n".join(" | ".join(cell.children[0].content for cell in row.children) for row in rows)
            return f"{_fence_for(text, 3)}\n{text}\n{_fence_for(text, 3)}"
        case "paragraph" | "heading":
            return _paragraph(_inline(node.children[0], links))
        case "html_block":
            return _paragraph("\n".join(_prose(line, links) for line in _without_tags(node.content).splitlines()))
        case "bullet_list" | "ordered_list":
            start = int(node.attrs.get("start", 1))
            marks = (f"{start + i}. " if node.type == "ordered_list" else "- " for i in range(len(node.children)))
            items = zip(marks, node.children, strict=True)
            return "\n".join(_prefixed(_blocks(item, links), mark, " " * len(mark)) for mark, item in items)
        case "blockquote":
            return _prefixed(_blocks(node, links), "> ", "> ")
        case _:
            return ""


def _paragraph(text: str) -> str:
    lines = filter(None, map(str.strip, text.split("\n")))
    return "\n".join(BLOCK_MARKER.sub(r"\1\\", line) for line in lines)


def _without_tags(html: str) -> str:
    return re.sub(r"<!--(?:(?!-->).)*+(?:-->)?|</?[a-zA-Z][^<>]*>", " ", html, flags=re.S)


class _RawText(str):
    """Text that is not escaped yet. Neighbours are joined first, as two harmless halves can make a mention."""


def _inline(parent: SyntaxTreeNode, links: Links) -> str:
    pieces = (piece for node in parent.children for piece in _pieces(node, links) if piece)
    runs = groupby(pieces, key=lambda piece: isinstance(piece, _RawText))
    return _joined([_prose(cleaned("".join(run)), links) if is_raw else _joined(list(run)) for is_raw, run in runs])


def _pieces(node: SyntaxTreeNode, links: Links) -> list[str]:
    match node.type:
        case "text":
            # Character references are decoded by now, and may have spelled a line break.
            return [_RawText(node.content.replace("\n", " "))]
        case "code_inline":
            return [_span(node.content)]
        case "softbreak" | "hardbreak":
            return ["\n"]
        case "em" | "strong" | "s":
            inner = _inline(node, links)
            return [inner and WRAPPERS[node.type] + inner + WRAPPERS[node.type]]
        case "link":
            return _link(node, links)
        case "html_inline":
            return [_span(node.content) if PLACEHOLDER.fullmatch(node.content) else " "]
        case _:
            return []


def _link(node: SyntaxTreeNode, links: Links) -> list[str]:
    text, url = _inline(node, Links.NONE), cleaned(str(node.attrs["href"]))
    if text and (target := _target(url, links)):
        return [link(text, target)]
    if node.markup == "autolink" or text in ("", _span(url)):
        return [_span(url)]
    return [*(piece for child in node.children for piece in _pieces(child, Links.NONE)), f" ({_span(url)})"]


def _target(url: str, links: Links) -> str | None:
    """Where a link to `url` may point, or None if it must not be clickable."""
    if links is Links.NONE or not web_address(url) or HIDDEN in url:
        return None
    if not BACKLINKS.search(url):
        return url
    return without_backlink(url) if links is Links.ALL else None


def _prefixed(text: str, first: str, rest: str) -> str:
    lines = text.split("\n")
    return "\n".join(((rest if index else first) + line).rstrip() for index, line in enumerate(lines)) if text else ""
