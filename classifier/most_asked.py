"""The problems and docs pages that reporters are sent to most. It counts the pointers that a shortlist counts."""

from collections import defaultdict
from collections.abc import Container, Iterator, Mapping
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

from classifier.answer.shortlist import MOST_SENDERS_READ, page_title
from classifier.matching.candidates import leads_to
from classifier.matching.index import UNDATED, Index
from classifier.matching.pointers import Kind, Relation, pointers_in
from classifier.tracker import Tracker

RECENT = timedelta(days=90)
FEWEST_SENDERS = 2


@dataclass(frozen=True)
class Asked:
    """A page has no `number`. `senders` are the issues whose reporters were sent here in the period, newest first."""

    number: int | None
    title: str
    url: str | None
    is_closed: bool
    senders: list[int]
    # How many were sent in as long a period before it
    earlier: int
    # When each was sent, in any period
    moments: list[datetime]


def most_asked(
    tracker: Tracker, period: timedelta | None = RECENT, kinds: Container[Kind] = ("issue", "page")
) -> Iterator[Asked]:
    """Most senders first. The period ends with the tracker's last filing or pointer, so a quiet one shows its past."""
    sent = _sent(tracker.model.issues)
    end = max([tracker.model.issues.table["filed"].max(initial=UNDATED), *(max(it.values()) for it in sent.values())])
    length = period.total_seconds() if period else end + 1
    recent = {target: [n for n, at in it.items() if at > end - length] for target, it in sent.items()}
    for kind, key in sorted(recent, key=lambda target: (-len(recent[target]), -max(sent[target].values()), target)):
        times = sent[kind, key]
        senders = sorted(recent[kind, key], key=lambda number: (-times[number], -number))
        if len(senders) < FEWEST_SENDERS:
            return
        if kind not in kinds:
            continue
        earlier = sum(end - 2 * length < at <= end - length for at in times.values())
        moments = [datetime.fromtimestamp(at, UTC) for at in times.values() if at > UNDATED]
        if kind == "issue" and (issue := tracker.outline([key]).get(key)):
            yield Asked(key, issue.title, issue.url, issue.is_closed, senders, earlier, moments)
        elif kind == "page" and (url := _address(tracker, key, senders)):
            yield Asked(None, page_title(url), url, False, senders, earlier, moments)


def _sent(issues: Index) -> Mapping[tuple[Kind, int], Mapping[int, float]]:
    """For each page, and each problem by its root: when each issue's reporter was first sent there."""
    sent: defaultdict[tuple[Kind, int], dict[int, float]] = defaultdict(dict)
    for link in issues.links:
        if link.relation < Relation.POINTED:
            continue
        if leads_to(link, "page", issues):
            times = sent["page", link.target]
        elif leads_to(link, "issue", issues):
            times = sent["issue", issues.problems.root(link.target, among=issues.rows.__contains__)]
        else:
            continue
        times[link.source] = min(link.at, times.get(link.source, link.at))
    return sent


def _address(tracker: Tracker, key: int, senders: list[int]) -> str | None:
    """A model holds no text, so it is read from a thread. A page that only strangers link is left out."""
    for sender in senders[: 2 * MOST_SENDERS_READ]:
        for thread in tracker.fetch([sender]).values():
            for pointer in pointers_in(thread, tracker.project):
                if pointer.key == key and pointer.comment.by_maintainer:
                    return str(pointer.target).partition("#")[0]
    return None
