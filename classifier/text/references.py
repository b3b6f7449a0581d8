"""Which issues and pull requests a text refers to, and whether they are this project's. Nothing else reads them."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Literal

from classifier.text.versions import project_names

Kind = Literal["issue", "change"]

# Links stand at the start or the end of a text, around its logs.
LONGEST_TEXT = 20_000
MOST_REFERENCES = 100
# Another name is the tracker's own if this many of the issues that use it, and this share, cite a number near theirs.
FEWEST_IN_STEP, LEAST_SHARE_IN_STEP, NEAR = 8, 0.3, 0.2

_DIGIT_AFTER_MARK = re.compile(r"[#!/=-]\d|[egrtER] \d")
_REFERENCE = re.compile(
    r"""(?: # https://example.org/octo/widgets/-/issues/12        golang.org/issue/12
            (?<![\w.-]) (?P<host>[\w-]{1,63}+(?:\.[\w-]{1,63}+){1,5}+|localhost)(?::\d{1,5})?
            (?:/(?P<url_path>[\w.-]{1,100}+(?:/[\w.-]{1,100}+){0,5}?))?? (?:/-)?
            /(?: (?P<issue_url>issues?/(?:detail\?id=)?|work_items/|discussions/|show_bug\.cgi\?id=)
               | (?P<change_url>pulls?/|merge_requests/) )
        # HADOOP-12, also at the end of an address
        | (?<![\w.-]) (?P<key>[A-Z][A-Z\d]{1,15}+)-
        # bug 12        issue #12        PR 12        pull request !12
        | (?<![\w/.-]) (?i:(?P<issue_word>issue|bug|ticket)|(?P<change_word>pr|mr|(?:pull|merge)\ request))\ [\#!]?
        # #12        !12        octo/widgets#12
        | (?<![\w/.&-]) (?P<path>[\w.-]{1,100}+/[\w.-]{1,100}+)? (?:\#|(?P<bang>!))
        ) (?P<number>[1-9]\d{0,8}+) (?!\w|[.-]\d)""",
    re.ASCII | re.VERBOSE,
)
# A template's "<!-- e.g. Fixes #123 -->", and the label of a link, whose address says where it really leads
_UNSEEN = re.compile(r"<!--.*?(?:-->|\Z)|\[[^\[\]\n]{1,200}+\](?=\(https?://)", re.S)
# A fenced block, Jira's {code}, a quoted line, and a bot's copy of another project's release notes
_PASTED = re.compile(
    r"```.*?(?:```|\Z)|\{(code|noformat)\b.*?(?:\{\1\}|\Z)|^ {0,3}>[^\n]*|<blockquote>.*?(?:</blockquote>|\Z)",
    re.S | re.M,
)
# "#3 0x7f3a in f", "#3 pc 0a1b", "#3 /srv/a.php(4)", "#3 {main}", "#3 <signal", "#3 f (a=1) at", "#3 F.g (package:"
_REST_OF_FRAME = re.compile(
    r":? ++(?:0x|pc |[0-9a-f]{8}|[/{<\[]|[A-Z]:\\"
    r"|\S{1,200}+ \((?:\w++=|\)|\w++:|\.\.\.)|\S{1,200}?\(.{0,200}?\) (?:at|from) )"
)
# "frame #3", "Build #3", "color: #333"
_COUNTS_SOMETHING = re.compile(
    r"(?i)(?:\b(?:frame|thread|build|step|line|option|case|example|test|item|point|comment|problem|attempt|arg\w*"
    r"|param\w*|job|run|worker|rank)s?|colou?r\W?) $"
)
# In a log or in code, most things with a number are no issue.
_ANNOUNCES_ISSUE = re.compile(r"(?i)\b(?:see|cc|fixme|todo|fix\w*|clos\w*|of|in|by)\W{1,3}$")
# "the LLVM bug 12", "see Python issue 12"
_NAME_BEFORE = re.compile(r"[a-z,] (?!GitHub|Github|Jira|JIRA)([A-Z][\w+]*) $")
_STANDARDS = re.compile(r"utf|sha|iso|pep|cve|cwe|rfc|md|aes|rsa|ucs|cp|gpl|lgpl|bsd|gmt|utc|x|ieee|ecma|jsr|crc|tls")

# "Fixes", "closed:", "**Resolves** issue", "修复"
CLOSING = re.compile(
    r"(?:\b(?:fix(?:e[sd]|ing)?|clos(?:e[sd]?|ing)|resolv(?:e[sd]?|ing))(?: the)?(?: issues?| bugs?)?"
    r"|修复了?|解决了?|关闭)[\s:：*(-]{0,6}\Z",
    re.I | re.ASCII,
)
# "Reverts", "This reverts PR", 'Revert "Cache the rows ('
REVERTING = re.compile(r'(?:\A|[\n.] ?|\bthis (?:pr )?)revert(?:s|ing| of)?:?(?: ".{0,200}\(| )[ (]{0,4}\Z', re.I)
# "Backport of", "Cherry-pick of", "Backports"
BACKPORTING = re.compile(r"\b(?:back-?port|cherry[- ]?pick)(?:s|ed)?(?: of| from)?:?[ (]{0,4}\Z", re.I)
# "does not fix", "partially fixes", "未修复"
_HEDGE = re.compile(r"(?:\b(?:not|never|partially|partly|may|might)|n['’]t|未|不|没有|部分) ?(?:\w{1,12} )?\Z", re.I)
# "Fixes #1, #2 and #3"
_LIST_GAP = re.compile(r"[ ,，、&()]{0,6}(?:and |和)?[ (]{0,3}")
_SCHEME = re.compile(r"(?:https?://(?:[\w.-]{1,100}/browse/)?)\Z")
_LOOK_BACK = 220


@dataclass(frozen=True, slots=True)
class Reference:
    number: int
    # In lower case: OWNER/NAME, a key such as "hadoop", a site that is one tracker, or "" beside a bare number.
    tracker: str
    # None where the text does not say, as with #12.
    kind: Kind | None
    # It stands in a code block or a quotation, and so is not the writer's own remark.
    is_pasted: bool
    # The text since the last reference, and some of what follows.
    before: str
    after: str
    start: int
    end: int


@dataclass(frozen=True, slots=True)
class Project:
    """What a project is called: `repo` is as in "github:octo/widgets", or a bare name if that is unknown."""

    repo: str = ""
    # The other names under which people cite its issues, such as a Jira key or its name before a move.
    aliases: frozenset[str] = frozenset()
    # What reporters call its version, beside the repository's own name.
    version_names: frozenset[str] = frozenset()

    @property
    def path(self) -> str:
        return self.repo.rpartition(":")[2].lower()

    @property
    def names(self) -> frozenset[str]:
        """What it is called beside a version."""
        return self.version_names | project_names(self.repo)

    def owns(self, reference: Reference) -> bool:
        """Until it has learned its names, a project takes what could be one of them for its own."""
        tracker = reference.tracker
        return not tracker or self.is_named_by(reference) or (not self.aliases and self._may_be_called(tracker))

    def may_own(self, reference: Reference) -> bool:
        """With a bare name, even a project that has learned its names may have moved to another address since."""
        return self.owns(reference) or ("/" not in self.path and _is_address(reference.tracker))

    def is_named_by(self, reference: Reference) -> bool:
        return reference.tracker == self.path or reference.tracker in self.aliases

    def learn_aliases(self, cited: Iterable[tuple[int, Reference]]) -> frozenset[str]:
        """Find the names whose numbers keep step with ours. Each reference comes with the issue that it stands on."""
        in_step: defaultdict[str, dict[int, bool]] = defaultdict(dict)
        for number, reference in cited:
            in_step[reference.tracker][number] = abs(reference.number - number) <= NEAR * number
        counts = Counter({name: sum(near.values()) for name, near in in_step.items() if name and name != self.path})
        fitting = [
            name
            for name, count in counts.most_common()
            if count >= max(FEWEST_IN_STEP, LEAST_SHARE_IN_STEP * len(in_step[name]))
            and (self._may_be_called(name) or project_names(name) & project_names(self.repo))
        ]
        # A Jira holds many projects of a like size, and only one of them is ours.
        return frozenset([*filter(_is_address, fitting), *[name for name in fitting if not _is_address(name)][:1]])

    def _may_be_called(self, tracker: str) -> bool:
        return "/" not in self.path or not _is_address(tracker) or tracker.partition(".")[0] == self.path.split("/")[0]


def references_in(text: str) -> list[Reference]:
    if len(text) > LONGEST_TEXT:
        text = f"{text[: LONGEST_TEXT // 2]}\n{text[-LONGEST_TEXT // 2 :]}"
    if not _DIGIT_AFTER_MARK.search(text):
        return []
    text = _UNSEEN.sub(" ", text)
    pasted = [span.span() for span in _PASTED.finditer(text)][::-1]
    references, end = [], 0
    for found in _REFERENCE.finditer(text):
        while pasted and pasted[-1][1] <= found.start():
            pasted.pop()
        is_pasted = bool(pasted) and pasted[-1][0] <= found.start()
        look_back = max(end, found.start() - _LOOK_BACK)
        before = _SCHEME.sub("", text[look_back : found.start()])
        after = text[found.end() : found.end() + _LOOK_BACK]
        if (tracker := _tracker_of(found, before[-40:], after, is_pasted=is_pasted)) is None:
            continue
        is_change = found["change_url"] or found["change_word"] or found["bang"]
        kind: Kind | None = "change" if is_change else "issue" if found["key"] else None
        references.append(
            Reference(
                int(found["number"]), tracker, kind, is_pasted, before, after, look_back + len(before), found.end()
            )
        )
        end = found.end()
        if len(references) == MOST_REFERENCES:
            break
    return references


def with_plain_references(sentence: str, project: Project) -> str:
    """Write each of the project's references as "#12", and take out the others."""
    pieces, end = [], 0
    text = _UNSEEN.sub(" ", sentence)
    for reference in references_in(text):
        pieces += [text[end : reference.start], f" #{reference.number}" if project.owns(reference) else " elsewhere"]
        end = reference.end
    return re.sub(r"[ (]+(?= #\d)", "", "".join([*pieces, text[end:]]))


def own_words(text: str) -> str:
    """The text without its code blocks and quotations."""
    return _PASTED.sub("\n", text[:LONGEST_TEXT])


def introduced_by(words: re.Pattern[str], references: Iterable[Reference]) -> Iterator[Reference]:
    """The references that follow these words, as all three do in "Fixes #1, #2 and #3"."""
    applies = False
    for reference in references:
        if not (applies and _LIST_GAP.fullmatch(reference.before)):
            said = words.search(reference.before)
            applies = said is not None and not _HEDGE.search(reference.before[: said.start()])
        if applies and not reference.is_pasted:
            yield reference


def closed_by(title: str, body: str, project: Project) -> list[int]:
    """List the issues that a pull request's closing words name."""
    named = (it for text in (title, body) for it in introduced_by(CLOSING, references_in(text)))
    return list(dict.fromkeys(it.number for it in named if project.owns(it) and it.kind != "change"))


def _tracker_of(found: re.Match[str], before: str, after: str, *, is_pasted: bool) -> str | None:
    """None where it only looks like a reference."""
    if found["host"]:
        return str(found["url_path"] or found["host"]).lower()
    if found["key"]:
        return None if _STANDARDS.fullmatch(key := found["key"].lower()) else key
    if found["path"]:
        return found["path"].lower()
    if found["issue_word"] or found["change_word"]:
        name = _NAME_BEFORE.search(before)
        return f"{name[1].lower()}/{name[1].lower()}" if name else ""
    is_frame = _REST_OF_FRAME.match(after) and (
        after.lstrip(": ")[:2] == "0x" or not before.rpartition("\n")[2].strip()
    )
    is_noise = is_frame or _COUNTS_SOMETHING.search(before) or (is_pasted and not _ANNOUNCES_ISSUE.search(before))
    return None if is_noise else ""


def _is_address(tracker: str) -> bool:
    return "/" in tracker or "." in tracker
