"""Find the pull requests that may fix a problem: through its earlier reports, or by the error that they show."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import product

from classifier.answers import Match
from classifier.changes.keys import Relation, crash_key, error_key, errors_in, link_key
from classifier.changes.log import ChangeLog
from classifier.changes.suspects import crashing_files, touches
from classifier.fixes.fix_claims import undisputed_claims
from classifier.fixes.parsing import parse_thread
from classifier.text.terms import tokens
from classifier.traces import Reading

# The chance that a pull request fixes a report: if it closes it, if the thread says so, or if it only mentions it.
CLOSES = 0.95
SAID_IN_THREAD = 0.85
MENTIONS = 0.2
# The chance that it fixes a new issue whose crash it shows, or only the error's type and message.
SAME_CRASH = 0.7
SAME_ERROR = 0.5
# A message of fewer words, such as "list index out of range", has many causes. It counts only in a file that crashed.
FEWEST_TELLING_WORDS = 6
VAGUE_ERROR = 0.1
# A key that more pull requests share tells nothing. Their newest are kept.
MOST_PER_KEY = 10
MOST_THREADS_READ = 3


@dataclass(frozen=True, slots=True)
class Clue:
    """One reason to think that a pull request is the fix."""

    number: int
    chance: float
    match: Match | None = None
    fixes_match: bool = False
    error: str | None = None


def clues_from_matches(matches: Sequence[Match], log: ChangeLog) -> Iterator[Clue]:
    chances: dict[Relation, float] = {"closes": CLOSES, "mentions": MENTIONS}
    reports = [(match, report) for match in matches for report in (match.issue, *match.other_reports)]
    chains = [(match, _numbers_of(match, log)) for match in matches]
    found = log.with_keys({link_key(relation, n) for _, numbers in chains for n in numbers for relation in chances})
    for (match, numbers), (relation, chance) in product(chains, chances.items()):
        linked = Counter(change for n in numbers for change in found.get(link_key(relation, n), ())[-MOST_PER_KEY:])
        for number, count in linked.items():
            # One that closes several reports is likelier to have met their common cause.
            sure = 1 - (1 - chance) ** count if relation == "closes" else chance
            yield Clue(number, match.confidence * sure, match, relation == "closes")
    for match, report in [(m, r) for m, r in reports if m.verdict and r.is_closed and r.comments][:MOST_THREADS_READ]:
        for claim in undisputed_claims(report, parse_thread(report), None):
            if claim.fixed_in.kind == "pull" and claim.fixed_in.reference.isdecimal():
                yield Clue(int(claim.fixed_in.reference[:9]), match.confidence * SAID_IN_THREAD, match, True)


def clues_from_error(reading: Reading, log: ChangeLog) -> Iterator[Clue]:
    errors = {error_key(error.type, error.shape): error for error in errors_in(reading)}
    same_crash = crash_key(reading.fingerprint or "")
    found = log.with_keys([*errors, same_crash]) if errors else {}
    changes = log.fetch({number for numbers in found.values() for number in numbers[-MOST_PER_KEY:]}) if found else {}
    files = crashing_files(reading)
    for key, error in errors.items():
        numbers = found.get(key, ())
        is_telling = len(tokens(" ".join(w for w in error.shape.split() if "<" not in w))) >= FEWEST_TELLING_WORDS
        for change in (changes[number] for number in numbers[-MOST_PER_KEY:] if number in changes):
            if change.number in found.get(same_crash, ()):
                chance = SAME_CRASH
            else:
                chance = SAME_ERROR if is_telling or touches(change.files, files) else VAGUE_ERROR
            yield Clue(change.number, chance / len(numbers) ** 0.5, error=error.line)


def combined(clues: Sequence[Clue]) -> list[Clue]:
    """Join each pull request's clues. It is the fix if any match is right, or if its error is the same for a reason."""
    by_change: dict[int, dict[int | None, Clue]] = defaultdict(dict)
    for clue in sorted(clues, key=lambda clue: clue.chance):
        by_change[clue.number][clue.match.issue.number if clue.match else None] = clue
    joined = []
    for each in by_change.values():
        miss = 1.0
        for clue in each.values():
            miss *= 1 - clue.chance
        best = max(each.values(), key=lambda c: (bool(c.match and c.match.verdict), c.match is not None, c.chance))
        joined.append(replace(best, chance=1 - miss, error=each[None].error if None in each else None))
    return joined


def _numbers_of(match: Match, log: ChangeLog) -> set[int]:
    known = (report.number for report in (match.issue, *match.other_reports))
    return {*known, *log.marked_reports.get(match.issue.number, ())}
