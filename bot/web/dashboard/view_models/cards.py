"""An inbox card: a stored answer, set against the issues and verdicts as they are now."""

from collections import defaultdict
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from sqlalchemy import Connection, Row

from bot.store import labels, repos, threads
from bot.store.feedback import Feedback, issue_subject
from bot.store.listings import inbox, overview
from bot.store.listings.overview import Headline
from bot.store.repos import Repo
from classifier.fixes.excerpt import excerpt_of
from classifier.issues import Issue

Json = dict[str, Any]
Cited = Mapping[tuple[str, int], Issue]
MOST_LONG_SHOTS = 2
WEAKEST_LONG_SHOT = 0.25


@dataclass(frozen=True)
class LabelOffer:
    name: str
    confidence: float | None
    seen_on: Sequence[Headline]
    # The bot has set it on the forge, and nobody has confirmed it.
    applied: bool = False


@dataclass(frozen=True)
class MatchOffer:
    repo: str
    issue: Issue
    verdict: str
    confidence: float
    evidence: Json
    confirmed: bool


@dataclass(frozen=True)
class FixOffer:
    repo: str
    thread: Issue
    url: str | None
    excerpt: str
    confirmed_by: str | None


@dataclass(frozen=True)
class Card:
    issue: Row[Any]
    labels: Sequence[str]
    suggested: Sequence[LabelOffer]
    # Not sure enough to suggest, but likelier than the rest.
    long_shots: Sequence[LabelOffer]
    matches: Sequence[MatchOffer]
    fix: FixOffer | None

    @property
    def duplicate(self) -> MatchOffer | None:
        """The original that awaits a verdict."""
        if any(match.confirmed for match in self.matches):
            return None
        return next((match for match in self.matches if match.verdict == "duplicate"), None)


def cards_of(db: Connection, repo: Repo, numbers: Sequence[int], existing_labels: Collection[str]) -> list[Card]:
    entries, carried = inbox.entries(db, repo, numbers), inbox.labels_on(db, repo, numbers)
    verdicts, switches = inbox.feedback_on(db, repo, numbers), labels.switches(db, repo)
    answers = {number: entry.answer or {} for number, entry in entries.items()}
    cited = _cited(db, answers.values())
    examples = {n for answer in answers.values() for label in answer.get("labels", ()) for n in label["seen_on"]}
    headlines = overview.headlines(db, repo, examples)

    def is_offered(name: str) -> bool:
        return switches.get(name) != "off" and (name in existing_labels or not repo.synced_at)

    def card(number: int) -> Card:
        answer, given = answers[number], verdicts[number]
        own = [row.name for row in carried[number] if row.state != "removed" and not row.by_bot]
        suggested, long_shots = _label_offers(answer, carried[number], given, headlines, is_offered)
        matches = _match_offers(answer, given, cited)
        fix = _fix_offer(answer, given, cited) if matches else None
        return Card(entries[number], own, suggested, long_shots, matches, fix)

    return [card(number) for number in numbers if number in entries]


def _cited(db: Connection, answers: Collection[Json]) -> Cited:
    wanted = defaultdict(set)
    for answer in answers:
        for entry in (*answer.get("duplicates", ()), *answer.get("fixes", ())):
            if entry.get("verdict") or entry.get("shown"):
                wanted[entry["repo"]].add(entry["number"])
    sources = (repo for repo in repos.everything(db) if repo.name in wanted)
    return {(r.name, n): issue for r in sources for n, issue in threads.by_number(db, r, wanted[r.name]).items()}


def _label_offers(
    answer: Json,
    carried: Sequence[Row[Any]],
    verdicts: Feedback,
    headlines: Mapping[int, Headline],
    is_offered: Callable[[str], bool],
) -> tuple[list[LabelOffer], list[LabelOffer]]:
    found = {label["name"]: label for label in answer.get("labels", ())}

    def offer(name: str, *, applied: bool = False) -> LabelOffer:
        label = found.get(name, {})
        seen_on = [headlines[number] for number in label.get("seen_on", ()) if number in headlines]
        return LabelOffer(name, label.get("confidence"), seen_on, applied)

    undecided = [
        row for row in carried if row.by_bot and row.state != "removed" and ("label", row.name) not in verdicts
    ]
    settled = {row.name for row in carried} | {subject for kind, subject in verdicts if kind == "label"}
    fresh = [label for name, label in found.items() if name not in settled and is_offered(name)]
    suggested = [offer(row.name, applied=row.state == "present") for row in undecided]
    suggested += [offer(label["name"]) for label in fresh if label["shown"]]
    weak = [offer(label["name"]) for label in fresh if not label["shown"] and label["confidence"] >= WEAKEST_LONG_SHOT]
    return suggested, weak[:MOST_LONG_SHOTS]


def _match_offers(answer: Json, verdicts: Feedback, cited: Cited) -> list[MatchOffer]:
    offers = []
    for place, match in enumerate(answer.get("duplicates", ())):
        repo, number = match["repo"], match["number"]
        issue, outcome = cited.get((repo, number)), verdicts.get(("duplicate", issue_subject(repo, number)))
        if match["verdict"] and issue and outcome != "rejected":
            # As in the comment, only the first can be the original.
            verdict = "related" if place else match["verdict"]
            offers.append(MatchOffer(repo, issue, verdict, match["confidence"], match["evidence"], outcome is not None))
    return offers


def _fix_offer(answer: Json, verdicts: Feedback, cited: Cited) -> FixOffer | None:
    fix = next((fix for fix in answer.get("fixes", ()) if fix["shown"]), None)
    thread = cited.get((fix["repo"], fix["number"])) if fix else None
    if not (fix and thread) or verdicts.get(("fix", issue_subject(fix["repo"], thread.number))) == "rejected":
        return None
    # An imported comment has only its position.
    by_position = thread.comments[fix["comment"] : fix["comment"] + 1]
    for comment in thread.comments if fix["comment_id"] else by_position:
        if comment.id == fix["comment_id"]:
            excerpt = excerpt_of(comment.body) or comment.body
            return FixOffer(fix["repo"], thread, comment.url or thread.url, excerpt, fix["confirmed_by"])
    return None
