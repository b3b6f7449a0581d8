"""Finds likely owners from a repository's CODEOWNERS and its settings as they are now."""

from collections.abc import Collection
from dataclasses import replace
from functools import lru_cache

from sqlalchemy import Connection

from bot.base.repo_names import forge_of
from bot.config import Config
from bot.store import pages, suggestions, threads
from bot.store.repos import Repo
from bot.triage.stored_answers import with_text
from classifier.answer import Answer
from classifier.issues import Issue
from classifier.owners import PATHS, CodeOwners, Owner, likely_owner
from classifier.report import Report
from classifier.traces import Reading

_parsed = lru_cache(maxsize=64)(CodeOwners)


class Owners:
    def __init__(self, db: Connection, config: Config, repo: Repo) -> None:
        self._db, self._repo, self._config = db, repo, config.repo(repo.name)
        forge, self._text = config.forges.get(forge_of(repo.name)), pages.first_text(db, repo, PATHS)
        self._code_owners = _parsed(self._text, is_regex=bool(forge and forge.kind == "gitea"))

    def of(self, issue: Issue, answer: Answer | None, labels: Collection[str]) -> Owner | None:
        """A stored answer has no trace, so the issue is read again where that matters."""
        answer = answer or Answer(Reading())
        if self._text and answer.reading.fingerprint and not answer.reading.crash:
            answer = replace(answer, reading=Report(issue, self._repo.project, self._config.frame_rules).reading)
        named = [*labels, *answer.shown_labels]
        return likely_owner(self._repo.name, answer, named, self._code_owners, self._config.owners)

    def of_stored(self, number: int) -> Owner | None:
        last = suggestions.find(self._db, self._repo, number)
        answer = with_text(self._db, {number: last.answer})[number] if last and last.answer else None
        issue = threads.by_number(self._db, self._repo, [number]).get(number)
        return self.of(issue, answer, issue.labels) if issue else None
