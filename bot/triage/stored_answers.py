"""Brings stored answers back with the text of the issues that they cite, as it stands now."""

from collections import defaultdict
from collections.abc import Collection, Mapping

from sqlalchemy import Connection

from bot.answer.storage import cited_by, with_current_text
from bot.store import changes, repos, threads
from classifier.answer import Answer


def with_text(db: Connection, answers: Mapping[int, Answer], hidden: Collection[str] = ()) -> dict[int, Answer]:
    """Fill in the answers, which are given by issue number, in a few queries for all.

    The `hidden` repositories count as gone.
    """
    wanted, wanted_changes = defaultdict(set), defaultdict(set)
    for answer in answers.values():
        for name, number in cited_by(answer):
            wanted[name].add(number)
        if answer.change and answer.change.number:
            wanted_changes[answer.change.repo].add(answer.change.number)
    sources = [repo for repo in repos.everything(db) if repo.name in {*wanted, *wanted_changes}.difference(hidden)]
    cited = {(r.name, n): issue for r in sources for n, issue in threads.by_number(db, r, wanted[r.name]).items()}
    fixing = {(r.name, n): it for r in sources for n, it in changes.by_number(db, r, wanted_changes[r.name]).items()}
    return {number: with_current_text(answer, cited, fixing) for number, answer in answers.items()}
