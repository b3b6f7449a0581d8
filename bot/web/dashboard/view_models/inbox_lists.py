"""Which issues the inbox lists, in one repository or across several."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from sqlalchemy import Connection

from bot.store import pages
from bot.store.listings import inbox
from bot.store.listings.inbox import Selection
from bot.web.dashboard.view_models.inbox_cards import at_current_target, cards_of
from bot.web.dashboard.visits import Visit
from classifier.answer import Answer
from classifier.owners import PATHS

ANSWER_TESTS: dict[str, Callable[[Answer], object]] = {
    "labels": lambda answer: answer.shown_labels,
    "duplicates": lambda answer: answer.named_matches,
    "fixes": lambda answer: answer.fix,
}


@dataclass(frozen=True)
class Filter:
    selection: Selection
    kind: str
    label: str


def listed(db: Connection, visits: Sequence[Visit], wanted: Filter) -> list[tuple[Visit, int]]:
    """Newest first."""
    if len(visits) == 1:
        return [(visits[0], number) for number in _numbers(db, visits[0], wanted)]
    dated: list[tuple[float, Visit, int]] = []
    for visit in visits:
        dates = inbox.dates(db, visit.repo, wanted.selection)
        dated += [(date.timestamp() if (date := dates.get(n)) else 0, visit, n) for n in _numbers(db, visit, wanted)]
    return [(visit, number) for _, visit, number in sorted(dated, key=lambda entry: -entry[0])]


def _numbers(db: Connection, visit: Visit, wanted: Filter) -> list[int]:
    numbers = inbox.numbers(db, visit.repo, wanted.selection)
    tests = [ANSWER_TESTS[wanted.kind]] if wanted.kind in ANSWER_TESTS else []
    if wanted.label:
        tests.append(lambda answer: wanted.label in answer.shown_labels)
    if tests:
        answers = {n: at_current_target(it, visit) for n, it in inbox.answers(db, visit.repo, wanted.selection).items()}
        numbers = [number for number in numbers if number in answers and all(test(answers[number]) for test in tests)]
    if wanted.selection.queue == "mine":
        cards = cards_of(db, visit, _perhaps_mine(db, visit, numbers))
        return [card.issue.number for card in cards if card.is_of(visit.viewer)]
    return numbers


def _perhaps_mine(db: Connection, visit: Visit, numbers: list[int]) -> list[int]:
    """Whom no rule names can have an issue only by assignment, or as the author of its fix."""
    rules = f"{pages.first_text(db, visit.repo, PATHS)} {visit.config.owners}".casefold()
    if any(name.casefold() in rules for name in (visit.viewer.name, *visit.viewer.teams)):
        return numbers
    return list(filter(inbox.assigned_or_with_fix(db, visit.repo).__contains__, numbers))
