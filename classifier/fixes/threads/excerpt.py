"""Cut a comment down to the part worth quoting, as raw Markdown."""

import re
from dataclasses import dataclass

from markdown_it import MarkdownIt

from classifier.fixes.threads.parsing import (
    ERROR_OUTPUT,
    MAX_BODY,
    MENTION,
    REMEDIES,
    SENTENCE_END,
    SPECIFICS,
    sentences_of,
    without_mail_footer,
)

MAX_LENGTH = 1200
# Bounds the work on a comment of thousands of short lines.
MAX_LINES = 400
MAX_BLOCKS = 40
MAX_PLEASANTRY = 80

BLOCK_PARSER = MarkdownIt("commonmark").disable(["inline", "text_join", "reference"])
# "Hi Ann,", "Hey @ann!", "@ann @bob:", "你好，"
GREETING = re.compile(
    r"(?i:hi|hey|hello|dear)\b(?: +(?:@?[\w-]+ ?[,!:\n]|@[\w-]+)|[,!.:]| -|$)\s*"
    r"|(?:@[\w-]+[ ,:，：]*){1,5}(?:(?<=[,:，： ])(?!(?:is|was|has|and) )|$)\s*|[你您]好[，,！!。 ]*"
)
# "Regards,\nAnn", "Thanks,\n-Ann", "--Ann"
SIGNATURE = re.compile(r"(?im)^(?:(?:best |kind )?regards|cheers|best|thanks|hth),?(?:\s{1,3}-{0,2}[\w .]{1,20})?\Z")
PLEASANTRIES = frozenset({"thanks", "sign_off", "glad", "closing"})
USEFUL_ACTS = frozenset({*REMEDIES, "change", "success"})
CODE_WORTH = 3


@dataclass(frozen=True, slots=True)
class Block:
    text: str
    is_code: bool = False


def excerpt_of(body: str) -> str:
    """The part of a comment to quote. Empty when it holds nothing but quotes and pleasantries."""
    blocks = _without_pleasantries(blocks_of(body))
    if len(_joined(blocks)) > MAX_LENGTH:
        blocks = _best_run([piece for block in blocks for piece in _split_if_long(block)][:MAX_BLOCKS])
    return _joined(blocks)


def blocks_of(body: str) -> list[Block]:
    text = without_mail_footer(body[:MAX_BODY]).replace("\r\n", "\n").replace("\r", "\n")
    lines = text.rstrip().split("\n")
    is_cut = len(body) > MAX_BODY or len(lines) > MAX_LINES
    if len(lines) == 1 and text[:1].isalnum():
        return [Block(lines[0])]
    blocks: list[Block] = []
    for token in BLOCK_PARSER.parse("\n".join(lines[:MAX_LINES])):
        if token.level or token.map is None or token.type == "hr":
            continue
        own_lines = lines[token.map[0] : token.map[1]]
        # A quote that a colon introduces ("run this:") is the author's own; any other repeats someone else.
        if token.type == "blockquote_open" and not (blocks and blocks[-1].text.endswith((":", "："))):
            own_lines = [line for line in own_lines if not line.lstrip().startswith(">")]
        source = "\n".join(own_lines).rstrip()
        if token.type == "fence" and not source[len(token.markup) :].endswith(token.markup):
            if is_cut:
                break
            source += f"\n{token.markup}"
        if source:
            blocks.append(Block(source, token.type in ("fence", "code_block") or "```" in source))
    return blocks[:MAX_BLOCKS]


def _without_pleasantries(blocks: list[Block]) -> list[Block]:
    blocks = list(blocks)
    while blocks and not blocks[0].is_code:
        if text := _without_opening(blocks[0].text):
            blocks[0] = Block(text)
            break
        del blocks[0]
    while blocks and not blocks[-1].is_code:
        if text := _without_ending(blocks[-1].text):
            blocks[-1] = Block(text)
            break
        del blocks[-1]
    return blocks


def _without_opening(text: str) -> str:
    while True:
        first_end = SENTENCE_END.search(text, 0, 2 * MAX_PLEASANTRY)
        end = first_end.end() if first_end else len(text)
        if greeting := GREETING.match(text):
            text = text[greeting.end() :]
        elif _is_pleasantry(text[:end]):
            text = text[end:]
        else:
            return text


def _without_ending(text: str) -> str:
    text = SIGNATURE.sub("", text).rstrip()
    for start in reversed([0, *(found.end() for found in SENTENCE_END.finditer(text))]):
        if text[start:] and not _is_pleasantry(text[start:]):
            break
        text = text[:start].rstrip()
    return text


def _is_pleasantry(sentence: str) -> bool:
    if len(sentence) > MAX_PLEASANTRY or SPECIFICS.search(MENTION.sub("", sentence)):
        return False
    acts = _acts_in(sentence)
    return not acts.isdisjoint(PLEASANTRIES) and acts.isdisjoint({*REMEDIES, "change"})


def _split_if_long(block: Block) -> list[Block]:
    """Prose too long to quote, in pieces that end with a sentence where there is one."""
    if block.is_code:
        return [block]
    pieces, text = [], block.text
    while len(text) > MAX_LENGTH:
        end = max((found.end() for found in SENTENCE_END.finditer(text, 1, MAX_LENGTH)), default=MAX_LENGTH)
        pieces.append(Block(text[:end].rstrip()))
        text = text[end:]
    return [*pieces, Block(text)]


def _best_run(blocks: list[Block]) -> list[Block]:
    """The most useful run of blocks that fits. One code block too long to fit is not counted against the limit."""
    worth = [_worth(block) for block in blocks]
    best, best_worth = blocks[:1], -1
    for start in range(len(blocks)):
        length, has_long_code = 0, False
        for end, block in enumerate(blocks[start:], start + 1):
            if len(block.text) > MAX_LENGTH and worth[end - 1] and not has_long_code:
                has_long_code = True
            else:
                length += len(block.text) + 2
            if length > MAX_LENGTH + 2:
                break
            if sum(worth[start:end]) > best_worth:
                best, best_worth = blocks[start:end], sum(worth[start:end])
    return best


def _worth(block: Block) -> int:
    if block.is_code:
        return 0 if ERROR_OUTPUT.search(block.text) else CODE_WORTH
    return 1 + len(_acts_in(block.text) & USEFUL_ACTS)


def _acts_in(text: str) -> set[str]:
    return {act for sentence in sentences_of(text) for act in sentence.acts}


def _joined(blocks: list[Block]) -> str:
    return "\n\n".join(block.text for block in blocks)
