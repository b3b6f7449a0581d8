"""Detects whether the reporter writes English or Chinese."""

import re
from itertools import pairwise

from bot.comment.quoting import PARSER

HAN = re.compile(r"[\u4e00-\u9fff]")
KANA = re.compile(r"[\u3040-\u30ff]")
# Paths, identifiers and error names are the same in every language.
ENGLISH_WORD = re.compile(r"(?<!\S)[A-Za-z][a-z']{1,15}[,.?!]?(?!\S)")
FEWEST_HAN = 2
ENOUGH_TEXT = 5000


def language_of(title: str, prose: str) -> str:
    """Returns "zh" or "en". Headings and code are ignored, as they come from a template or a log."""
    if not HAN.search(title + prose[:ENOUGH_TEXT]):
        return "en"
    tokens = PARSER.parse(prose[:ENOUGH_TEXT])
    paragraphs = [inline.content for opening, inline in pairwise(tokens) if opening.type == "paragraph_open"]
    lines = [title, *(line for paragraph in paragraphs for line in paragraph.splitlines())]
    text = "\n".join(lines)
    han = len(HAN.findall(text))
    if KANA.search(title) or len(KANA.findall(text)) > han / 4:
        return "en"
    in_title = len(HAN.findall(title)) >= max(FEWEST_HAN, len(ENGLISH_WORD.findall(title)) / 2)
    return "zh" if in_title or han >= max(FEWEST_HAN, len(ENGLISH_WORD.findall(text)) / 2) else "en"
