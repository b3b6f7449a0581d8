"""Why two reports match, in their own words: the shared crash, error line and rare words."""

import re
from collections.abc import Iterator, Sequence

import numpy as np

from classifier.answers import Evidence, Match
from classifier.duplicates.chains import reports_of
from classifier.duplicates.index import Index
from classifier.duplicates.matching import Finding, Search
from classifier.duplicates.profile import Profile, errors_of
from classifier.issues import Issue
from classifier.settings import FrameRules
from classifier.text.filler import FILLER
from classifier.text.lines import lines_of
from classifier.text.terms import is_unspaced, token_terms, tokens, words
from classifier.traces import Reading, mask, read

MOST_OTHER_REPORTS = 4
MOST_WORDS = 4
MOST_COMMENTS_READ = 30
LEAST_RARITY = 0.25
TITLE_BONUS = 0.3
LONGEST_PHRASE = 12

# "load_model", "cuDNN", "fp16", but no number, hash or key
_NAMEABLE = re.compile(r"(?!(?:\D*\d){4})[^\W\d]\w{2,29}")


def explained(search: Search, finding: Finding, rules: FrameRules) -> Match:
    """Build a match with its evidence and its problem's other reports: the closest one, then the newest."""
    index, query = search.index, search.query
    root, closest = (index.rows[issue.number] for issue in (finding.root, finding.closest))
    reports = list(dict.fromkeys([root, closest, *sorted(reports_of(index, root, query), reverse=True)]))
    asked = reports[1 : 1 + MOST_OTHER_REPORTS]
    others = search.issues_at(asked)
    compared = [finding.root] if root == closest else [finding.root, finding.closest]
    return Match(
        search.repo,
        finding.root,
        finding.confidence,
        evidence=evidence_for(index, query.profile, compared, rules, in_comments=finding.crash_in_comments),
        times_reported=len(reports) - len(asked) + len(others),
        other_reports=(*others.values(), *search.twins_of(finding)),
    )


def evidence_for(
    index: Index, ours: Profile, reports: Sequence[Issue], rules: FrameRules, *, in_comments: bool
) -> Evidence:
    """`reports` are of one problem. Their comments' traces are read only if the crash is `in_comments`."""
    readings = [read(report.body, rules, report.title) for report in reports]
    errors = {
        mask(error)
        for report, reading in zip(reports, readings, strict=True)
        for error in errors_of(reading, report.title)
    }
    text = "\n".join(f"{report.title}\n{reading.prose}" for report, reading in zip(reports, readings, strict=True))
    comments = [comment.body for report in reports for comment in report.comments]
    if in_comments:
        readings += [read(body, rules) for body in comments[:MOST_COMMENTS_READ]]
    crash = ours.reading.crash
    same_crash = crash is not None and any(reading.fingerprint == ours.reading.fingerprint for reading in readings)
    culprit = crash.culprit if crash and (same_crash or _same_place(ours.reading, readings)) else None
    error_line = next((error for error in ours.errors if same_crash or mask(error) in errors), None)
    return Evidence(
        same_crash=same_crash,
        exception=next(
            (name for name in _exceptions(ours.reading) if any(name in _exceptions(r) for r in readings)), None
        ),
        function=culprit.function if culprit else None,
        file=re.split(r"[\\/]", culprit.file)[-1] if culprit and culprit.file else None,
        error_line=error_line.partition("\n")[0] if error_line else None,
        words=_shared_words(index, ours, text) or _shared_words(index, ours, "\n".join(comments)),
    )


def _exceptions(reading: Reading) -> list[str]:
    raised = (reading.crash.trace, reading.crash.root_cause) if reading.crash else reading.bare_errors
    return [error.type.rpartition(".")[2] for error in raised if error and error.type]


def _same_place(ours: Reading, theirs: Sequence[Reading]) -> bool:
    innermost = ours.crash.frame_keys[-1:] if ours.crash else ()
    return bool(innermost) and any(other.crash and other.crash.frame_keys[-1:] == innermost for other in theirs)


def _shared_words(index: Index, ours: Profile, their_text: str) -> tuple[str, ...]:
    """The rarest words in both, the title's first, spelled as the new issue has them."""
    theirs = set(words("\n".join(lines_of(their_text))).tolist())
    spellings: dict[int, str] = {}
    for token in dict.fromkeys(tokens(_without_paths(ours.text))):
        for word in _shared_phrases(token, theirs) if is_unspaced(token) else [token]:
            nameable = is_unspaced(word) or (_NAMEABLE.fullmatch(word) and word.lower() not in FILLER)
            if nameable and token_terms(word)[0] in theirs:
                spellings.setdefault(token_terms(word)[0], word)
    terms = np.array(list(spellings), np.uint32)
    rarity = index.views["words"].rarity(terms)
    order = np.argsort(-(rarity + TITLE_BONUS * np.isin(terms, ours.bags["title"].terms)), kind="stable")
    return tuple(spellings[int(terms[place])] for place in order if rarity[place] >= LEAST_RARITY)[:MOST_WORDS]


def _without_paths(text: str) -> str:
    """Folders tell of the reporter's machine, and name its user."""
    return " ".join(word for word in text.split() if word.count("/") + word.count("\\") < 2)


def _shared_phrases(run: str, theirs: set[int]) -> Iterator[str]:
    """The stretches of unspaced text whose every pair of characters is shared."""
    shared = "".join("x" if term in theirs else " " for term in token_terms(run))
    for stretch in re.finditer("x+", shared):
        yield run[stretch.start() : stretch.end() + 1][:LONGEST_PHRASE]
