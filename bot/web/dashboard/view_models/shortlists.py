"""The shortlist as a maintainer reads it: each candidate as it is now, why it is there, and what others were told."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

from sqlalchemy import Connection

from bot.store import changes, repos, saved_replies, suggestions, threads
from bot.triage.history import issue_history
from bot.triage.triager import NoModelError
from bot.triage.upstream import searched_upstream
from bot.web.dashboard.view_models.inbox_cards import Card
from bot.web.dashboard.visits import Visit
from classifier.answer.model import Key, Listed
from classifier.answer.shortlist import page_title
from classifier.issues import Comment, Issue
from classifier.matching.pointers import LONGEST_SENTENCE, page_key, pointers_in
from classifier.report.stock_replies import likely_reply
from classifier.text.filler import FILLER
from classifier.text.references import Project
from classifier.text.sections import Section
from classifier.text.terms import tokens

# The replies that point to a candidate.
Pointing = Literal["duplicate", "fixed", "related", "docs"]
MOST_SHARED_WORDS = 5
ENOUGH_TEXT = 5000


class Told(NamedTuple):
    """What the reporter of another issue was told, when they were sent to the candidate."""

    issue: Issue
    comment: Comment
    gist: str


@dataclass(frozen=True)
class Candidate:
    listed: Listed
    # Neither is set for a page that is known only by its address.
    item: Issue | None
    section: Section | None
    replies: tuple[Pointing, ...]
    # The words of its title that the new issue has too.
    shared_words: list[str]
    told: Told | None

    @property
    def state(self) -> str:
        if self.item is None:
            return "docs"
        reason = (self.item.state_reason or "").replace("_", " ") if self.item.is_closed else ""
        if self.listed.kind == "change":
            return "abandoned PR" if reason else "merged PR" if self.item.is_closed else "open PR"
        return reason if reason in ("not planned", "duplicate") else self.item.state


def shortlists_of(db: Connection, visit: Visit, cards: Sequence[Card]) -> dict[int, list[Candidate]]:
    return candidates(db, visit, [(card.as_issue, _shortlist(db, visit, card)) for card in cards])


def candidates(
    db: Connection, visit: Visit, lists: Sequence[tuple[Issue, Sequence[Listed]]]
) -> dict[int, list[Candidate]]:
    """Reads all lists in a few queries. What is gone, or is not the viewer's to see, is left out."""
    upstream = searched_upstream(db, visit.context.config, visit.repo)
    sources = {repo.name: repo for repo in (visit.repo, *upstream) if repo.name not in visit.hidden}
    by_repo = defaultdict(list)
    for listed in (it for _, shortlist in lists for it in shortlist if it.repo in sources):
        by_repo[listed.repo].append(listed)
    items, senders = dict[tuple[str, str, int | None], Issue](), dict[Key, Issue]()
    for name, wanted in by_repo.items():
        repo, numbers = sources[name], {it.number for it in wanted if it.number}
        items |= {("issue", name, n): it for n, it in threads.outlines(db, repo, numbers).items()}
        items |= {("change", name, n): it.as_issue() for n, it in changes.by_number(db, repo, numbers).items()}
        sent = threads.by_number(db, repo, {it.sent_from for it in wanted if it.sent_from})
        senders |= {(name, number): issue for number, issue in sent.items()}

    def candidate(listed: Listed, words: set[str]) -> Candidate | None:
        item, sender = (
            items.get((listed.kind, listed.repo, listed.number)),
            senders.get((listed.repo, listed.sent_from or 0)),
        )
        section = visit.context.triager.section(visit.repo, listed.section) if listed.section else None
        told = _told(sender, listed, sources[listed.repo].project) if sender else None
        if item:
            listed = replace(listed, title=item.title, url=item.url)
        elif section:
            listed = replace(listed, title=section.heading, url=listed.url or section.url)
        elif told and listed.kind == "page" and listed.url:
            listed = replace(listed, title=page_title(listed.url))
        else:
            return None
        titled = tokens(listed.title) if item or section else ()
        shared = {word.casefold(): word for word in titled if word.casefold() in words and word[1:]}
        replies = _replies(listed, item, is_own=listed.repo == visit.repo.name)
        return Candidate(listed, item, section, replies, list(shared.values())[:MOST_SHARED_WORDS], told)

    found = {}
    for issue, shortlist in lists:
        words = set(tokens(f"{issue.title} {issue.body[:ENOUGH_TEXT]}".casefold())).difference(FILLER)
        others = (it for it in shortlist if (it.kind, it.repo, it.number) != ("issue", visit.repo.name, issue.number))
        found[issue.number] = list(filter(None, (candidate(it, words) for it in others)))
    return found


def likely_replies(db: Connection, visit: Visit, cards: Sequence[Card]) -> Mapping[int, str | None]:
    """For each issue, the name of the saved reply that the issues most like it got."""
    saved = {name: reply.text for name, reply in saved_replies.by_name(db, visit.repo).items()}
    near = threads.by_number(db, visit.repo, {number for card in cards for number in card.nearest} if saved else ())
    return {card.issue.number: likely_reply(saved, [near[n] for n in card.nearest if n in near]) for card in cards}


def _shortlist(db: Connection, visit: Visit, card: Card) -> Sequence[Listed]:
    """It is made here for an issue that waits for its answer, and for an older release's, which has bare matches."""
    stored, context, repo = card.issue.answer, visit.context, visit.repo
    kept = card.answer.shortlist if card.answer else ()
    if any("times_pointed" in it for it in stored["shortlist"]) if stored else card.issue.silence:
        return kept
    if not (issue := threads.by_number(db, repo, [card.issue.number]).get(card.issue.number)):
        return ()
    try:
        history = issue_history(db, context.config, repo, issue)
        shortlist = context.triager.answer(repo, issue, context.triager.composer(db, repo), history).shortlist
    except NoModelError:
        return kept
    if stored and shortlist:
        # Answering the issue again instead could change its comment.
        with context.database.writing() as writing:
            repos.lock(writing, repo)
            if (last := suggestions.find(writing, repo, issue.number)) and last.answer:
                suggestions.change(writing, repo, issue.number, answer=replace(last.answer, shortlist=shortlist))
    return shortlist


def _told(sender: Issue, listed: Listed, project: Project) -> Told | None:
    key = listed.number or page_key(listed.url or "")
    for pointer in (it for it in pointers_in(sender, project) if it.key == key):
        body = pointer.comment.body
        return Told(sender, pointer.comment, body if len(body) <= LONGEST_SENTENCE else pointer.sentence)
    return None


def _replies(listed: Listed, item: Issue | None, *, is_own: bool) -> tuple[Pointing, ...]:
    """The first is offered first. Only the same crash makes that one which closes the issue."""
    if item is None:
        return ("docs",)
    closing: list[Pointing] = ["duplicate"] if is_own and listed.kind == "issue" else []
    if is_own and item.is_closed and item.state_reason not in ("not_planned", "duplicate"):
        closing.append("fixed")
    return (*closing, "related") if listed.same_crash else ("related", *closing)
