"""Finds `/dejabug ...` lines in a comment. One inside a quotation or a code block is not a command."""

import re
from collections.abc import Collection
from dataclasses import dataclass

from markdown_it import MarkdownIt

PREFIX = "/dejabug"
# https://example.org/octo/widgets/issues/12#issuecomment-345        note_345        345
_COMMENT_LINK = re.compile(r"https?://\S+|#?(?:[a-z]+[-_])?\d+")
# bug, "slow, but works", good first issue
_BETWEEN_COMMAS = re.compile(r'(?:"[^"]*"|[^,，])+')
# bug "needs info"
_WORD = re.compile(r'"([^"]*)"|(\S+)')
_BLOCKS = MarkdownIt("commonmark").disable("inline")


@dataclass(frozen=True)
class Command:
    verb: str
    argument: str

    @property
    def fix_text(self) -> str:
        """The text of `/dejabug fix Some text`. A link to a comment is none."""
        return self.argument if self.verb == "fix" and not _COMMENT_LINK.fullmatch(self.argument) else ""


def commands_in(body: str) -> list[Command]:
    return list(_commands_by_line(body).values())


def without_commands(body: str) -> str:
    if not (commands := _commands_by_line(body)):
        return body
    lines = (commands[i].fix_text or None if i in commands else line for i, line in enumerate(_lines(body)))
    return "\n".join(line for line in lines if line is not None).strip()


def label_names(argument: str, existing: Collection[str]) -> list[str]:
    """Splits `bug, good first issue`, `bug "slow, but works"` or `bug area:cli`. Unknown names come back as typed."""
    known = {name.casefold(): name for name in existing}
    if argument.casefold() in known:
        return [known[argument.casefold()]]
    names = []
    for piece in map(str.strip, _BETWEEN_COMMAS.findall(argument.replace("`", '"'))):
        words = [piece] if piece.casefold() in known else map("".join, _WORD.findall(piece))
        names += [known.get(word.casefold(), word) for word in words if word]
    return names


def _lines(body: str) -> list[str]:
    return body.replace("\r\n", "\n").replace("\r", "\n").split("\n")


def _parse(line: str) -> Command:
    _, verb, argument = [*line.split(maxsplit=2), "", ""][:3]
    return Command(verb.lower(), argument.strip())


def _commands_by_line(body: str) -> dict[int, Command]:
    if PREFIX not in body:
        return {}
    lines = _lines(body)
    paragraphs = (t.map for t in _BLOCKS.parse(body) if t.type == "paragraph_open" and t.level == 0 and t.map)
    candidates = (index for start, end in paragraphs for index in range(start, end))
    return {index: _parse(lines[index]) for index in candidates if lines[index].split()[:1] == [PREFIX]}
