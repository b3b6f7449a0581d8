"""Everything that a reporter has said of their problem."""

import re
from functools import cached_property
from typing import NamedTuple

from classifier.issues import Attachment, Issue
from classifier.report.forms import Field, fields_of
from classifier.report.replies import replies_of, version_in
from classifier.report.versions import StatedVersions
from classifier.settings import FrameRules
from classifier.text.references import Project, Reference, references_in
from classifier.traces import Reading, read

MOST_REPLIES = 10
LONGEST_TITLE = 300
FEWEST_TASKS = 3

# "Tracking issue: plugins", "[meta] Windows", "Implement flake8-pie ☂️", but not "Cannot copy a meta tensor"
_TRACKING_TITLE = re.compile(
    r"(?i)\b(?:tracking (?:issue|bug)|meta[- ]?(?:issue|bug)|umbrella|roadmap)\b|☂"
    r"|^\W*(?:track(?:ing)?|epic)\b|(?:^|[\[(])(?:meta|tracker)(?:[]):]| - )|\btracker\W{0,3}$"
)
# "- [ ] Port the parser", but not a form's "- [x] I have searched the tracker"
_TASK = re.compile(r"^[ \t]*[-*] \[[ xX]\] (?!I\b|我)", re.M)
# "Split off from #12", "Follow-up to #12", "Part of #12", but not "The train split is empty, as in #12"
_SPLIT_OFF = re.compile(
    r"(?i)\b(?:(?:split|spun|broken)(?: \w+)? (?:off|out)|(?:split|extracted) from|follow[- ]?up|part of"
    r"|sub-?(?:issue|task))\b[^.\n]{0,40}$"
)


class Report:
    """Each part is read when it is first needed, and then kept."""

    def __init__(self, issue: Issue, project: Project, rules: FrameRules) -> None:
        self.issue, self.project = issue, project
        self.title = issue.title[:LONGEST_TITLE]
        self.replies = [reply.body for reply in replies_of(issue)[:MOST_REPLIES]]
        self._rules = rules

    @property
    def reading(self) -> Reading:
        return self._shown.reading

    @property
    def text(self) -> str:
        """The body, with the reply or the attachment that holds the error if the body does not."""
        return self._shown.text

    @property
    def attachment(self) -> Attachment | None:
        """The one that the error was read from."""
        return self._shown.attachment

    @cached_property
    def _shown(self) -> "_Shown":
        title, body = self.issue.title, self.issue.body
        best = _Shown(body, read(body, self._rules, title), None)
        for text, attachment in (
            *((it.text, it) for it in self.issue.attachments),
            *((it, None) for it in self.replies),
        ):
            known = completeness(best.reading)
            if known < _WHOLE_TRACE and completeness(read(text, self._rules)) > known:
                best = _Shown(f"{body}\n\n{text}", read(f"{body}\n\n{text}", self._rules, title), attachment)
        return best

    @cached_property
    def references(self) -> list[Reference]:
        """Not those in replies, which may only repeat what the bot said."""
        return references_in(self.issue.title) + references_in(self.issue.body)

    def cited(self, project: Project | None = None) -> frozenset[int]:
        """The numbers of the issues and pull requests that the reporter cites, in their own project or another."""
        is_meant = project.is_named_by if project and project.repo != self.project.repo else self.project.may_own
        return frozenset(reference.number for reference in self.references if is_meant(reference))

    @cached_property
    def fields(self) -> list[Field]:
        return fields_of(self.issue.body)

    @cached_property
    def versions(self) -> StatedVersions:
        doubts = self.attachment.doubts if self.attachment else ()
        may_be_misread = any(word[place : place + 1].isdigit() for word, place in doubts)
        return StatedVersions(f"{self.issue.title}\n{self.issue.body if may_be_misread else self.text}")

    @cached_property
    def version(self) -> str | None:
        """The version of the project that the reporter runs now."""
        names = self.project.names
        version = self.versions.of_project(names)
        for reply in self.replies:
            version = version_in(reply, names, is_known=version is not None) or version
        return version

    @cached_property
    def is_tracking(self) -> bool:
        """It gathers many tasks, so no single change fixes it."""
        return bool(_TRACKING_TITLE.search(self.title)) or len(_TASK.findall(self.issue.body)) >= FEWEST_TASKS

    @property
    def is_split_off(self) -> bool:
        """It was filed on purpose, as a part of an issue that it cites."""
        return any(_SPLIT_OFF.search(reference.before) for reference in self.references)

    @property
    def has_whole_trace(self) -> bool:
        """No reply or attachment can then change its error."""
        return completeness(self.reading) == _WHOLE_TRACE

    @property
    def has_cut_trace(self) -> bool:
        """Its only error is a Python traceback that stops before its exception."""
        return _is_cut(self.reading)


class _Shown(NamedTuple):
    text: str
    reading: Reading
    attachment: Attachment | None


_WHOLE_TRACE = 2


def completeness(reading: Reading) -> int:
    if reading.crash and not _is_cut(reading):
        return _WHOLE_TRACE
    return int(any(error.source != "warning" for error in reading.errors))


def _is_cut(reading: Reading) -> bool:
    return bool(reading.crash and reading.crash.trace.language == "python" and not reading.errors)
