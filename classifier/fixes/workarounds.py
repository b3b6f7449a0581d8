"""A workaround in the description of the pull request that fixes a problem."""

import re

from classifier.fixes.threads.excerpt import Block, blocks_of, excerpt_of
from classifier.report.forms import without_notes

MOST_BLOCKS = 4

# "### Workaround", "**Temporary workaround:**", "临时解决办法："
_HEADING = re.compile(
    r"[#* ]{0,8}(?:(?:temporary |known )?work-?arounds?|临时解决(?:办法|方法|方案)|规避方法)[*:： ]{0,4}", re.I
)
# "Workaround: set ...", "Until this is released, pin ...", "In the meantime you can ...", "发布前可以先 ..."
# but not "This is a workaround for a bug in gcc", which describes the change itself
_ADVICE = re.compile(
    r"(?:\A[*_ -]{0,4}|[.!] )(?:(?:temporary )?work-?around[*_]{0,2}:|(?:a|the|one) (?:\w{1,12} )?work-?around is to\b)"
    r"|\b(?:as a (?:\w{1,12} )?work-?around|in the meantime|meanwhile"
    r"|until (?:then|[\w ']{1,30} (?:released?|merged|out)))"
    r",? (?:(?:you|users|people|one) (?:can|could|should|may|need)|please|pin|use|set|pass|run|install|downgrade)\b"
    r"|\b(?:you|users) can work around\b|临时解决(?:办法|方法|方案)[是：:]|(?:发布|合并|合入)之?前[，,]?可以?先?",
    re.I,
)
_CUES = ("around", "meantime", "meanwhile", "until", "临时", "规避", "前")
_NOTHING = re.compile(r"[\W_]*(?:none|no|n/?a|no response|无|没有)?[\W_]*", re.I)


def workaround_in(description: str) -> str:
    # Few descriptions have one, and parsing Markdown is slow.
    if not any(cue in description.lower() for cue in _CUES):
        return ""
    text = excerpt_of("\n\n".join(block.text for block in _workaround(blocks_of(without_notes(description)))))
    return "" if _NOTHING.fullmatch(text[:100]) else text


def _workaround(blocks: list[Block]) -> list[Block]:
    """Take the section under its heading, or the paragraph of advice with the code that follows it."""
    for place, block in enumerate(blocks):
        rest = blocks[place + 1 : place + 1 + MOST_BLOCKS]
        if _HEADING.fullmatch(block.text):
            is_section = block.text.startswith("#")
            end = next((n for n, after in enumerate(rest) if after.text.startswith("#")), len(rest))
            return rest[:end] if is_section else _with_code(rest[:end])
        if not block.text.startswith(("```", "~~~")) and _ADVICE.search(block.text):
            return _with_code([block, *rest])
    return []


def _with_code(blocks: list[Block]) -> list[Block]:
    has_more = len(blocks) > 1 and (blocks[1].is_code or blocks[0].text.endswith((":", "：")))
    return blocks[: 2 if has_more else 1]
