"""Small made-up trackers in memory, for testing the classifier without a store."""

from dataclasses import replace
from datetime import UTC, datetime, timedelta
from zlib import crc32

import numpy as np

from bot.comment import Composer
from bot.config import RepoConfig
from bot.decision import History, decide
from bot.issues.conversion import as_issue
from classifier import tracker
from classifier.answer import Known, answer
from classifier.fixes.releases import Releases
from classifier.issues import Change, Comment, Issue
from classifier.model import DEFAULTS, Model, train
from classifier.report import Report
from classifier.settings import Bars
from classifier.text.references import Project
from classifier.text.terms import tokens
from tests.support import samples

REPO = "github:octo/kiln"
SAMPLE = [as_issue(record) for record in samples.TRACKER]
_FIRST_DAY = max(issue.created_at for issue in SAMPLE).astimezone(UTC) + timedelta(days=1)

# For a test of a rule, which must not hang on how sure the scorer is: the best match passes, as this or as that.
AS_SAME, AS_RELATED = Bars(related=0, duplicate=0), Bars(related=0, duplicate=1)


def day(count: float) -> datetime:
    """Day 0 follows the sample tracker's last issue."""
    return _FIRST_DAY + timedelta(days=count)


def report(number, title, body="", **fields):
    """Issue 1000 is filed on day 0, and one more each day, each by another person."""
    return Issue(number, title, body, **{"author": f"user-{number}", "created_at": day(number - 1000)} | fields)


def closed(issue, *comments, on=1, **fields):
    return replace(issue, state="closed", closed_at=day(on), comments=comments, **fields)


def said(author, body, on=0.5, **fields):
    """A comment. Whoever is called "maintainer" is one."""
    return Comment(body, author, "MEMBER" if author == "maintainer" else "NONE", day(on), **fields)


def traceback(error, *functions, home="/home/user-1/.venv", line=10):
    frames = [
        f'  File "{home}/lib/python3.11/site-packages/kiln/{function}.py", line {line}, in {function}\n    step()'
        for function in functions
    ]
    return "\n".join(["```", "Traceback (most recent call last):", *frames, error, "```"])


def read_report(issue, repo=REPO, **names):
    return Report(issue, Project(repo, **names), DEFAULTS.frames)


class WordEncoder:
    """Embeds a text as its set of words. It knows that some words mean the same, as TF-IDF does not."""

    name = "made-up/words"

    def __init__(self, **synonyms):
        self.synonyms, self.seen = synonyms, []

    def encode(self, texts):
        self.seen += texts
        vectors = np.full((len(texts), 256), 1e-3, np.float32)
        for vector, text in zip(vectors, texts, strict=True):
            vector[[crc32(self.synonyms.get(word, word).encode()) % len(vector) for word in tokens(text.lower())]] = 1
        return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


class Tracker:
    """It holds issues and pull requests. Keywords, such as `releases`, are those of the classifier's own tracker."""

    def __init__(self, items=(), repo=REPO, *, model=None, encoder=None, releases=(), **details):
        self.issues = {item.number: item for item in items if isinstance(item, Issue)}
        self.changes = {item.number: item for item in items if isinstance(item, Change)}
        self.repo, self.releases, self.details = repo, releases, details
        self.settings = replace(DEFAULTS, encoder=encoder)
        if model is None:
            held = list(self.issues.values()), list(self.changes.values())
            model = train(Project(repo), *held, self.settings, add_embeddings=lambda it: self._embed(it, items))
        self.model = model

    @classmethod
    def sample(cls, *added, repo=REPO, **details):
        """The sample tracker's trained model, with some items that arrived after the training."""
        made = cls(SAMPLE, repo, model=Model.from_bytes(samples.trained_model()), **details)
        made.model.project = Project(repo)
        for item in added:
            made.add(item)
        return made

    def add(self, item):
        (self.issues if isinstance(item, Issue) else self.changes)[item.number] = item
        self.model.add(item, self.settings)
        self._embed(self.model, [item])

    def _embed(self, model, items):
        list(model.embed(items, self.settings))

    @property
    def view(self):
        """What an answer sees of it."""

        def among(items):
            return lambda numbers: {number: items[number] for number in numbers if number in items}

        def outline(numbers):
            return {n: replace(issue, comments=(), labels=()) for n, issue in among(self.issues)(numbers).items()}

        fetches = among(self.issues), outline, among(self.changes)
        return tracker.Tracker(self.repo, self.model, *fetches, Releases(self.releases, self.repo), **self.details)

    def answer(self, issue, *upstream, bars=DEFAULTS.bars, **known):
        return answer(issue, [it.view for it in (self, *upstream)], replace(self.settings, bars=bars), Known(**known))

    def ask(self, question, *upstream, **options):
        return self.answer(Issue(0, "", question), *upstream, **options)

    def decide(self, issue, bars=DEFAULTS.bars, history=None, settings=None, **known):
        """The whole way to the comment, under a repository's `settings`."""
        composer = Composer(self.repo, RepoConfig.model_validate(settings or {}))
        history = replace(history or History(), known=Known(**known))
        tuned = replace(composer.config.classifier_settings(self.settings.encoder), bars=bars)
        return decide(issue, answer(issue, [self.view], tuned, history.known_with(composer)), composer, history)

    def comment(self, issue, bars=DEFAULTS.bars, **options):
        """Without its footer, and empty where there is none."""
        return (self.decide(issue, bars, **options).comment or "").partition("\n\n<sub>")[0]

    def best(self, issue, **options):
        return self.answer(issue, **options).matches[0]

    def numbers(self, issue):
        return [match.issue.number for match in self.answer(issue).matches]

    def verdicts(self, issue, **options):
        return {match.issue.number: match.verdict for match in self.answer(issue, **options).named_matches}
