"""Learns which reports a repository's maintainers ask for more, and for what. Each subject is learned as a label is."""

import re
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import islice
from typing import Any

import numpy as np
from numpy.typing import NDArray

from classifier.batches import Batches
from classifier.issues import Comment, Issue
from classifier.labels.features import Vocabulary, features_of
from classifier.labels.linear_model import LinearModel
from classifier.labels.maintainers import is_by_maintainer
from classifier.labels.model import scoring_arrays, scoring_from
from classifier.labels.probability import Calibration, cues_of
from classifier.labels.thresholds import HeldOut, is_sure, report_labels
from classifier.report.gaps import Ask, may_lack
from classifier.report.report import Report
from classifier.text.terms import Terms

MOST_REPORTS = 2000
FEWEST_ASKED = 10
FIRST_REPLIES, LETTERS_OF_REPLY = 2, 1500
# The maintainer is offered a question on this share of the reports, or on any with an even chance of getting one.
OFFERED_SHARE, LOWEST_CHANCE, EVEN_CHANCE = 0.1, 0.1, 0.5
BESIDE_THE_LIKELIEST = 0.7

# "needs-info", "status: waiting for author", "need more details", "cannot reproduce", "需要更多信息"
_WAITING_LABEL = re.compile(
    r"(?i)(?:needs?|more|missing|insufficient|waiting|awaiting|pending)[\W_]*(?:(?:for|on|more|a)[\W_]*)?"
    r"(?:info|detail|repro|mre|mcve|example|clarif|author|reporter|user|logs?\b|version)|info\w*[\W_]*needed"
    r"|(?:cannot|can.?t|not|unable to)[\W_]*reproduc|需要?(?:更多|补充|复现)|待(?:补充|反馈|复现)|信息不[全足]|无法复现"
)
# "Could you share ...", "we'd need a ...", "Which version ...?", "请提供…", and the rest of the sentence or its list
_REQUEST = re.compile(
    r"""(?ix)
    (?: \b(?:(?:can|could|would|will)\ you|please|able\ to|you\ mind|any\ chance\ you\ \w+|if\ you\ (?:can|could)),?
        (?:\ \w+,?){0,2}?\ (?:provid|shar|post|past|attach|includ|send|giv|show|upload|tell|creat|suppl|confirm)\w*
      | \b(?:we|i)(?:'ll|'d|\ will|\ would)\ need\ | \b(?:we|i)\ need\ (?=more\b|an?\ (?:\w+\ )?(?:repro|test|sample))
      | \bdo\ you\ have\ (?=an?\b|some)
      | \b(?:what|which)(?=(?:'s)?(?:\ \w+){0,3}\ (?:version|config|settings|error)[^.?\n]{0,80}\byou[^.?\n]{0,60}\?
                          |(?:'s|\ is)\ your\ )
      | (?:请|麻烦|能否|可否|可以|方便)[^，。？\n]{0,6}?(?:提供|补充|贴|上传|给|发) )
    ((?:[^.?!:。？\n]|\.\w){0,120}+(?::\s[^?]{0,200})?)"""
)
_QUOTED = re.compile(r"^ {0,3}>.*", re.M)
# The words by which a request or a label names each subject
_SUBJECTS: dict[Ask, re.Pattern[str]] = {
    "details": re.compile(r"(?i)(?:more|additional|further) (?:info|detail|context)|更多信息|详细"),
    "steps": re.compile(
        r"(?i)repro|minimal|\bmre\b|mcve|example|sample|snippet|test ?(?:case|app|project)|steps|(?<!vs )\bcode\b"
        r"|program\b|复现|代码|demo|示例"
    ),
    "error_text": re.compile(r"(?i)\blogs?\b|\boutput|trace\b|traceback|\berror\b|日志|报错"),
    "version": re.compile(r"(?i)version|版本"),
    "config": re.compile(r"(?i)config|settings|\.(?:toml|ya?ml|ini|cfg)\b|配置"),
}
# Any question at all counts as one for details, which is so the first column.
_COLUMNS = tuple(_SUBJECTS)


def asked_for(issue: Issue, maintainers: Terms) -> set[Ask]:
    """What the issue's labels, or a maintainer's first replies, ask of its reporter."""
    first = islice((it for it in issue.comments if not issue.is_by_reporter(it)), FIRST_REPLIES)
    replies = (_QUOTED.sub("", it.body[:LETTERS_OF_REPLY]) for it in first if is_by_maintainer(it, maintainers))
    labels = list(filter(_WAITING_LABEL.search, issue.labels))
    requests = [*labels, *(request for reply in replies for request in _REQUEST.findall(reply))]
    subjects = {subject for subject, words in _SUBJECTS.items() if any(map(words.search, requests))}
    return subjects | {"details"} if subjects or labels else set()


@dataclass(frozen=True, eq=False)
class QuestionModel:
    linear_model: LinearModel
    calibration: Calibration
    held_out: HeldOut
    maintainers: Terms

    @classmethod
    def train(cls, issues: Sequence[Issue], maintainers: Terms, batches: Batches) -> "QuestionModel | None":
        """The issues are in filing order. One that nobody has handled yet shows neither way."""
        handled = (it for it in reversed(issues) if it.comments or it.labels or it.is_closed)
        reports = list(islice((it for it in handled if not is_by_maintainer(it, maintainers)), MOST_REPORTS))[::-1]
        asked = [asked_for(report, maintainers) for report in reports]
        if sum(map(bool, asked)) < FEWEST_ASKED:
            return None
        from classifier.labels.calibration import calibrate
        from classifier.labels.ridge import fit_ridge

        truth = np.array([[column in subjects for column in _COLUMNS] for subjects in asked])
        features = batches.each("Learning questions", features_of, reports)
        vocabulary, first = Vocabulary.learn(features), len(reports) // 3
        linear_model, scores = fit_ridge(vocabulary, vocabulary.matrix(features), truth, len(reports) - first, True)
        calibration = calibrate(_cues(scores), truth[first:])
        numbers = np.array([report.number for report in reports[first:]], np.int64)
        confidence = calibration.confidence(_cues(scores)).astype(np.float16)
        return cls(linear_model, calibration, HeldOut(numbers, confidence, truth[first:]), maintainers)

    def suggest(
        self, report: Report, likely_labels: Collection[str], precision: float
    ) -> tuple[tuple[Ask, ...], tuple[Ask, ...]]:
        """What may be asked in public at this precision, and if nothing may, what to offer the maintainer."""
        issue = report.issue
        posts: tuple[Issue | Comment, ...] = (issue, *issue.comments)
        is_taken_up = any(is_by_maintainer(post, self.maintainers) for post in posts)
        if is_taken_up or any(map(_WAITING_LABEL.search, issue.labels)):
            return (), ()
        scores = self.linear_model.scores(features_of(issue))
        chances = dict(zip(_COLUMNS, self.calibration.confidence(_cues(scores[None]))[0].tolist(), strict=True))
        if max(chances.values()) < min(self._offered_from, precision):
            return (), ()
        lacking = [subject for subject in _COLUMNS if may_lack(report, subject, likely_labels)]
        # A question is a comment of its own, so sure cases make no room for less likely ones.
        bars = self._thresholds(precision)
        if sure := tuple(it for it in lacking if is_sure(chances[it], bars[it]) and chances[it] >= precision):
            return tuple(it for it in sure if it != "details") or sure, ()
        if chances["details"] < self._offered_from:
            return (), ()
        least = BESIDE_THE_LIKELIEST * max(chances[it] for it in _COLUMNS[1:])
        likely = [it for it in lacking if it != "details" and chances[it] >= least]
        return (), tuple(likely or [it for it in lacking if it == "details"])

    def to_arrays(self) -> dict[str, NDArray[Any]]:
        return scoring_arrays(self.linear_model, self.calibration, self.held_out) | {"maintainers": self.maintainers}

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, NDArray[Any]]) -> "QuestionModel | None":
        return cls(*scoring_from(arrays), arrays["maintainers"]) if arrays else None

    @cached_property
    def _offered_from(self) -> float:
        return float(
            np.clip(np.quantile(self.held_out.confidence[:, 0], 1 - OFFERED_SHARE), LOWEST_CHANCE, EVEN_CHANCE)
        )

    @cached_property
    def _thresholds(self) -> Callable[[float], dict[str, float | None]]:
        held_out, no_conflicts = self.held_out, np.zeros((len(_COLUMNS), len(_COLUMNS)), np.bool_)

        def at(precision: float) -> dict[str, float | None]:
            reports = report_labels(dict.fromkeys(_COLUMNS, 0), _COLUMNS, held_out, {}, no_conflicts, precision)
            return {report.name: report.threshold for report in reports}

        return lru_cache(at)


def _cues(scores: NDArray[np.float32]) -> NDArray[np.float32]:
    """No neighbours vote, and no subject is another's rival."""
    return cues_of(scores, np.zeros_like(scores), np.zeros(len(_COLUMNS), np.bool_))
