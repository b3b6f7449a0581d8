"""Splits a report into the fields of its form, and tells which of them the reporter left empty."""

import re
from dataclasses import dataclass

# "### Steps to reproduce", "**To Reproduce**", "**复现步骤**："
_HEADING = re.compile(r"#{1,6} +(\S.{0,120})|\*\*([^*]{2,120})\*\*[:：]?")
# "<!-- Describe the bug -->", which a reader never sees
_NOTE = re.compile(r"<!--(?:(?!<!--).){0,4000}?-->", re.S)
# What forms leave behind: "_No response_", "A clear and concise description of ...", "1. Go to '...'", "2."
_PLACEHOLDER = re.compile(
    r"(?i)[\W_]*(?:no response|todo|tbd)?[\W_]*|\d\.\W*(?:(?:go to|click on|scroll down to) '\.+'|see error)?"
    r"|(?:a clear and concise|please (?:describe|provide|paste|include)|specify the|请(?:描述|提供|填写)).*"
    r"|\W*(?:[a-z]+ ){1,4}to reproduce (?:the|this) [a-z]+:?|(?:```|~~~)\w*"
)


@dataclass(frozen=True, slots=True)
class Field:
    heading: str
    # Those that the reporter wrote. A line of a code block is in backticks.
    lines: tuple[str, ...]


def without_notes(body: str) -> str:
    return _NOTE.sub("", body)


def fields_of(body: str) -> list[Field]:
    """The text above the first heading is a field with no heading. A comment in a code block is no heading."""
    fields: list[tuple[str, list[str]]] = [("", [])]
    in_code = False
    for line in map(str.strip, without_notes(body).splitlines()):
        in_code ^= line.startswith(("```", "~~~")) and line.count("```") < 2
        if not in_code and (heading := _HEADING.fullmatch(line)):
            fields.append((heading[1] or heading[2], []))
        elif len(line) > 200 or not _PLACEHOLDER.fullmatch(line):
            fields[-1][1].append(f"`{line}`" if in_code else line)
    return [Field(heading, tuple(lines)) for heading, lines in fields]
