"""What a maintainer is likeliest to point the reporter to: issues, pull requests and docs pages, however weak."""

from collections.abc import Iterator, Sequence
from itertools import islice

from classifier.answer.leads import Lead
from classifier.answer.model import Listed
from classifier.issues import Issue
from classifier.matching.matches import Matching
from classifier.matching.pointers import Kind, pointers_in
from classifier.tracker import Tracker

SHORTLIST = 5
MOST_SENDERS_READ = 3


def shortlist(leads: Sequence[Lead], home: Tracker, matching: Matching) -> tuple[Listed, ...]:
    """It leaves out what the reporter linked."""
    pages = pages_of(home, matching)
    ordered = sorted([*(lead for lead in leads if not lead.is_cited), *pages], key=lambda lead: -lead.ranked.score)
    return tuple(islice((it for lead in ordered for it in listed(lead)), SHORTLIST))


def pages_of(home: Tracker, matching: Matching) -> list[Lead]:
    return [Lead(home, matching, ranked, Issue(0)) for ranked in matching.ranked.get("page", [])]


def listed(lead: Lead) -> Iterator[Listed]:
    ranked, senders, repo = lead.ranked, lead.senders, lead.tracker.repo
    kind: Kind = ranked.kind
    if kind != "page":
        title, url = lead.outline.title, lead.outline.url
        yield Listed(
            kind,
            repo,
            ranked.key,
            ranked.confidence,
            title,
            url,
            ranked.same_crash,
            len(senders),
            next(iter(senders), None),
        )
        return
    # A model holds no text, so a page's address is read from a thread that still links it.
    threads = lead.tracker.fetch(senders[:MOST_SENDERS_READ])
    for thread in (threads[number] for number in senders if number in threads):
        url = next((str(it.target) for it in pointers_in(thread, lead.tracker.project) if it.key == ranked.key), None)
        if url and url.partition("#")[0].rstrip("/") not in lead.matching.query.report.text:
            yield Listed(kind, repo, None, ranked.confidence, page_title(url), url, False, len(senders), thread.number)
            return


def page_title(url: str) -> str:
    return url.partition("://")[2].rstrip("/")
