"""Finds what a bug report plainly lacks. In doubt nothing is missing: a needless question is worse than none."""

import re
from collections.abc import Collection, Iterator
from typing import Literal

from classifier.report.forms import Field, without_notes
from classifier.report.report import Report
from classifier.text.lines import HEAD_LENGTH, LONGEST_LINE

Ask = Literal["error_text", "trace_end", "steps", "version", "config", "details", "description"]
# A longer report lacks nothing that a stock question would bring.
LONGEST_REPORT = 30_000
# In bytes, which treats English and Chinese about alike.
SHORT_REPORT = 400
NEAR_A_PICTURE = 150

_WISH = r"feat(?:ure)?\b|enhancement|request\b|proposal|suggestion|\brfc\b|\bidea\b|需求|建议|新功能|特性"
_REQUEST = re.compile(rf"(?i){_WISH}")
_REQUEST_TITLE = re.compile(rf"(?i)^\W*(?:{_WISH}|(?:please )?(?:add|adding|allow|support|implement)\b|希望)")
_REQUEST_FIELD = re.compile(r"(?i)feature|solution you|alternatives|motivation|use case|proposal|需求|建议")
# "How do I ...", "[Question] ...", "Is there a way to ...?", "如何…"
_QUESTION_TITLE = re.compile(r"(?i)^\W*(?:question\b|q:|how\b|is (?:it|there)\b|请问|如何|怎[么样])|[?？吗]\s*$")
_QUESTION_KIND = re.compile(r"(?i)\bquestion\b|提问|咨询")
# What stock templates leave beside their headings: "- OS: [e.g. iOS]", "If applicable, add screenshots ...", "- [x] I"
_PROMPT = re.compile(
    r"(?i)[-*] \[[ x]\] (?:I\b|我).*|[-*] [\w ]{1,30}(?::|:? \[e\.g\..*\])"
    r"|if applicable, add .*|add any other context .*"
)
# "I get an error", "it crashes", "fails with this exception", "报错"; but not "no error" or "should raise an error"
_FAILURE = re.compile(
    r"(?i)\b(?:(?:get|gets|got|getting|see|seeing|hit|facing|faced|receiv\w+|encounter\w*|throws|threw|thrown"
    r"|raises|gives|shows|produces|results in|with) (?:(?:an?|the|this|following|same|below|some) ){0,3}"
    r"(?:error|exception|traceback)\b(?! (?:handling|rate|of))"
    r"|crash(?:es|ed|ing)?\b|^error (?:when|while|loading))|报错|崩溃|闪退"
)
# "I keep getting an error", "it just crashes"; but not a developer's note on what "you get" or "the runtime" does
_FIRST_HAND = re.compile(r"(?i)\b(?:i|we|it|app)\b\S*(?: \w+){0,2} $")
# With no picture, "this error" is the one that the title spells out.
_POINTS_BACK = re.compile(r"(?i)\b(?:this|the|same) e\w+$")
_DENIED = re.compile(
    r"(?i)(?:\b(?:no|not|never|without|should|would|could|may|might|if)\b|n't|[不没未])[^.,;\n]{0,24}$"
)
# "error: no rule", "ERROR 500", "IOException", or what is quoted right after the word "error"
_ERROR_TEXT = re.compile(
    r"(?i:\b(?:error|exception|fatal|panic|warning|failed|says|message|报错|错误|提示)s?\b[^\n.]{0,40}?\.?)"
    r"(?:[:：]\s*[^\s!<]|\s*[`\"“>])|\w(?:Error|Exception)\b|(?i:error\W{1,3}\w?\d|\b[45]\d\d\b"
    r"|core dumped|segmentation|segfault|killed|out of memory|\boom\b)|(?:报错|错误|提示)[:：]\s*[^\s!<]"
)
_IMAGE = re.compile(r"!\[[^\]\n]{0,200}\]\([^)\n]{0,500}\)|<img\b[^>]{0,600}>")
_LINK = re.compile(r"https?://\S+")
_CODE = re.compile(r"`|\w\(|\w ?= ?\S|^\s*[$>] ", re.M)
_PATH = re.compile(r"(?<!\S)[^\s/\\]*[/\\]\S*")
_STEPS = re.compile(r"(?i)reproduc|what did you do|[复重]现")
# A block of source code, a link to a playground, or any block soon after "to reproduce"; but not a block of output
_EXAMPLE = re.compile(
    r"(?is)(?:```\ ?(?!te?xt|log|console|output|plain|shell|bash|sh\b|zsh|toml|ya?ml|json|ini)[a-z][\w+#]{0,20}+"
    r"|(?:\brepro|\bmre\b|minimal|[复重]现)[^`#]{0,200}+```\w{0,20}+)\ ?\r?\n(?!\s{0,9}(?:traceback|error|thread|`))"
    r"|://(?:play\.|godbolt\.|codesandbox\.|stackblitz\.|jsfiddle\.|go\.dev/play)"
)
_VERSION = re.compile(r"(?i)^\W*(?:versions?|environment(?: info\w*)?|system info\w*|版本\w*|环境\w*)\W*$|what version")
_ANY_VERSION = re.compile(
    r"(?i)(?<![\d.])\d{1,4}\.\d+(?!\d| ?[kmg]i?b)"
    r"|\b(?:latest|tip|trunk|master|main|nightly|devel|commit)\b|from source|最新"
)


def missing_from(report: Report, likely_labels: Collection[str], *, version_decides: bool) -> tuple[Ask, ...]:
    """List what to ask for. A maintainer knows what to give, and a feature request has no error or version."""
    issue = report.issue
    if issue.by_maintainer or len(issue.body) > LONGEST_REPORT or _is_request(report, likely_labels):
        return ()
    gaps = _gaps(report, version_decides=version_decides)
    return tuple(gap for gap in gaps if gap != "version" or may_lack(report, gap, likely_labels))


def is_untouched_template(report: Report, own_lines: Collection[str]) -> bool:
    """Whether the body is a template with nothing filled in. `own_lines` are those that few other issues have."""
    issue, reading = report.issue, report.reading
    if issue.by_maintainer or issue.is_closed or report.replies or reading.traces or len(issue.body) > HEAD_LENGTH:
        return False
    own = {line.strip("`") for line in own_lines}
    written = [line for field in report.fields for line in field.lines if not _PROMPT.fullmatch(line)]
    if any(line.strip("`")[:LONGEST_LINE] in own for line in written):
        return False
    # Headings alone may be the reporter's own words.
    has_prompts = any(line.strip()[:1] not in ("", "#") for line in issue.body.splitlines())
    is_form = len(report.fields) > 2 and (has_prompts or not own)
    return is_form or without_notes(issue.body) != issue.body


def has_picture(report: Report) -> bool:
    return any(_IMAGE.search(line) for field in report.fields for line in field.lines)


def may_lack(report: Report, subject: Ask, likely_labels: Collection[str]) -> bool:
    """False where the report gives it already, or is of a kind that has none."""
    is_request = _is_request(report, likely_labels)
    if subject == "version":
        kinds = [*report.issue.labels, *likely_labels, *(field.heading for field in report.fields)]
        is_question = _QUESTION_TITLE.search(report.title) or any(map(_QUESTION_KIND.search, kinds))
        return not (report.version or is_request or (is_question and not report.reading.traces))
    if subject == "error_text":
        return not (report.reading.traces or report.reading.errors or is_request)
    return not (is_request or len(report.issue.body) > LONGEST_REPORT or _has_example(report))


def _gaps(report: Report, *, version_decides: bool) -> Iterator[Ask]:
    reading, written = report.reading, "\n".join(line for field in report.fields for line in field.lines)
    has_image, text = has_picture(report), _IMAGE.sub("![]", written)
    shows_error = bool(reading.traces or reading.errors)
    if report.has_cut_trace and re.search(r"(?i)most recent call last", text):
        yield "trace_end"
    elif not shows_error and _lacks_error(report, text, has_image=has_image):
        yield "error_text"
    is_shown = has_image or reading.traces or _CODE.search(text) or _LINK.search(text)
    if _is_left_empty(report.fields, _STEPS) and not is_shown and len(text.encode(errors="replace")) < SHORT_REPORT:
        yield "steps"
    if (version_decides and shows_error) or _lacks_version(report, text, shows_error=shows_error):
        yield "version"


def _has_example(report: Report) -> bool:
    """A maintainer tries it before asking for anything."""
    return bool(_EXAMPLE.search(report.issue.body))


def _is_request(report: Report, likely_labels: Collection[str]) -> bool:
    is_form = any(_REQUEST_FIELD.search(field.heading) for field in report.fields)
    is_labelled = any(map(_REQUEST.search, [*report.issue.labels, *likely_labels]))
    return bool(is_form or is_labelled or _REQUEST_TITLE.match(report.title))


def _lacks_error(report: Report, text: str, *, has_image: bool) -> bool:
    """It tells of an error, and gives none of its words: only a picture, or hardly anything."""
    title = report.title
    whole = f"{title}\n{_LINK.sub('', text)}"
    is_short = len(whole.encode(errors="replace")) < SHORT_REPORT
    is_bare = is_short and not (_LINK.search(text) or _CODE.search(text) or report.references)
    if not (is_bare or has_image):
        return False

    def is_unsaid(claim: re.Match[str]) -> bool:
        before = whole[max(0, claim.start() - 40) : claim.start()]
        if _DENIED.search(before):
            return False
        if has_image:
            # In a long report, a picture may be of anything.
            return is_short or "![]" in whole[claim.end() : claim.end() + NEAR_A_PICTURE]
        is_first_hand = claim.start() < len(title) or not claim[0].isascii() or _FIRST_HAND.search(before)
        return bool(is_first_hand and not _POINTS_BACK.search(claim[0]))

    return any(map(is_unsaid, _FAILURE.finditer(whole))) and not _ERROR_TEXT.search(whole)


def _is_left_empty(fields: list[Field], heading: re.Pattern[str]) -> bool:
    asked = [field for field in fields if heading.search(field.heading)]
    return bool(asked) and not any(field.lines for field in asked)


def _lacks_version(report: Report, text: str, *, shows_error: bool) -> bool:
    """The form asks for it, the report shows an error, and no version stands anywhere in its own words."""
    names = "|".join(map(re.escape, sorted(report.project.names)))
    is_blank = re.search(rf"(?im)^\W*(?:(?:{names})\W*)?(?:version|版本号?)\W*[:：][ *`]*$", text)
    if not (is_blank or _is_left_empty(report.fields, _VERSION)) or _has_example(report):
        return False
    own_words = _PATH.sub("", "\n".join(line for line in text.splitlines() if 'File "' not in line))
    return bool((shows_error or _FAILURE.search(text)) and not _ANY_VERSION.search(f"{report.title}\n{own_words}"))
