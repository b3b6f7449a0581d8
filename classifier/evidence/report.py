"""One side of a comparison: a report's crashes, and its text in the forms that evidence is looked for in."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from classifier.duplicates.profile import LONGEST_TITLE, Profile, errors_of
from classifier.duplicates.templates import Templates
from classifier.evidence.passage import Passage
from classifier.issues import Issue
from classifier.settings import FrameRules
from classifier.text.filler import FILLER
from classifier.text.lines import error_in, is_sentence, lines_of
from classifier.text.terms import is_unspaced, tokens
from classifier.traces import Reading, read

MOST_COMMENTS_READ = 30
LEAST_STOP_WORD_SHARE = 0.2

# "/home/ann/a.txt", "C:\Users\ann", "https://example.org/a", which tell of a machine and may name its user
_PATH = re.compile(r"(?<![^\s'\"`(=])(?:[A-Za-z]:\\|~?/|\w{1,8}://)\S++")


@dataclass(frozen=True, slots=True)
class Report:
    # Without paths. A question's first line stands for its title.
    title: str
    # The body's, then those of any comments that were read for traces.
    readings: Sequence[Reading]
    errors: Sequence[str]
    # The lines that the reporter wrote or pasted, without template text, frames or paths.
    lines: Sequence[str]
    # Those of them that read as a person's own sentences.
    sentences: Sequence[str]
    # The title, the body and the comments, exactly as posted.
    posted: Passage


def report_of(issue: Issue, profile: Profile) -> Report:
    """The new issue. Its comments, if it has any by now, are left out."""
    own_lines = profile.text.split("\n")[1:]
    return _report(issue, [profile.reading], profile.errors, own_lines, comments=())


def read_report(issue: Issue, templates: Templates, rules: FrameRules, *, traces_in_comments: bool) -> Report:
    """An earlier issue, with its thread."""
    reading = read(issue.body, rules, issue.title)
    comments = [comment.body for comment in issue.comments[:MOST_COMMENTS_READ]]
    readings = [reading, *(read(body, rules) for body in comments if traces_in_comments)]
    return _report(issue, readings, errors_of(reading, issue.title), templates.own_lines(reading.prose), comments)


def _report(
    issue: Issue, readings: Sequence[Reading], errors: Sequence[str], own_lines: Sequence[str], comments: Sequence[str]
) -> Report:
    lines = [_PATH.sub("|", line) for line in own_lines]
    title = _PATH.sub("|", issue.title) or "".join(lines[:1])
    posted = Passage(issue.title, issue.body, *("\n".join(lines_of(body)) for body in comments))
    return Report(title[:LONGEST_TITLE], readings, errors, lines, list(filter(_is_prose, lines)), posted)


def _is_prose(line: str) -> bool:
    """A line of a log may have as few symbols as a sentence, but it seldom has its stop words."""
    words = tokens(line.lower())
    is_worded = sum(word in FILLER for word in words) > LEAST_STOP_WORD_SHARE * len(words) or any(
        map(is_unspaced, words)
    )
    return is_worded and is_sentence(line) and not error_in(line)
