"""Finds `/dejabug ...` lines in a comment. One inside a quotation or a code block is not a command."""

import csv
from collections.abc import Collection
from dataclasses import dataclass

from markdown_it import MarkdownIt

PREFIX = "/dejabug"
_BLOCKS = MarkdownIt("commonmark").disable("inline")


@dataclass(frozen=True)
class Command:
    verb: str
    argument: str


def commands_in(body: str) -> list[Command]:
    found = []
    for line in _command_lines(body).values():
        _, verb, argument = [*line.split(maxsplit=2), "", ""][:3]
        found.append(Command(verb.lower(), argument.strip()))
    return found


def without_commands(body: str) -> str:
    if not (commands := _command_lines(body)):
        return body
    return "\n".join(line for index, line in enumerate(_lines(body)) if index not in commands).strip()


def label_names(argument: str, existing: Collection[str]) -> list[str]:
    """`bug, good first issue`, `bug "needs info"` and `bug area:cli` all work. Unknown names come back as typed."""
    known = {name.casefold(): name for name in existing}
    names = []
    for piece in (piece.strip() for piece in argument.replace("，", ",").replace("`", '"').split(",")):
        words = [piece] if piece.casefold() in known else next(csv.reader([piece], delimiter=" "))
        names += [known.get(word.casefold(), word) for word in words if word]
    return names


def _lines(body: str) -> list[str]:
    return body.replace("\r\n", "\n").replace("\r", "\n").split("\n")


def _command_lines(body: str) -> dict[int, str]:
    if PREFIX not in body:
        return {}
    lines = _lines(body)
    paragraphs = (t.map for t in _BLOCKS.parse(body) if t.type == "paragraph_open" and t.level == 0 and t.map)
    candidates = (index for start, end in paragraphs for index in range(start, end))
    return {index: lines[index] for index in candidates if lines[index].split()[:1] == [PREFIX]}
