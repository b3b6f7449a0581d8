"""What a maintainer is likeliest to point the reporter to: issues, pull requests and docs pages, however weak."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from math import inf, log
from typing import NamedTuple

from scipy.special import expit

from classifier.answer.leads import Lead
from classifier.answer.model import Listed
from classifier.matching.matches import Matching
from classifier.matching.pointers import pointers_in
from classifier.tracker import Tracker

SHORTLIST = 5
MOST_SENDERS_READ = 3
# A section that only reads like the issue has nobody's word for it, and one is all that a shortlist has room for.
MOST_SECTIONS = 1
# In log-odds. People link about a tenth of the sections that are worth it.
SELDOM_LINKED = -2.3


class Scored(NamedTuple):
    # How likely a maintainer is to point to it, as log-odds.
    score: float
    listed: Listed


def shortlist(leads: Sequence[Lead], home: Tracker, matching: Matching) -> tuple[Listed, ...]:
    """It leaves out what the reporter linked."""
    best = sorted((lead for lead in leads if not lead.is_cited), key=lambda lead: -lead.ranked.score)[:SHORTLIST]
    least = best[-1].ranked.score if len(best) == SHORTLIST else -inf
    found = [*map(scored, best), *pages(home, matching, least, MOST_SECTIONS)]
    return tuple(it.listed for it in sorted(found, key=lambda it: -it.score)[:SHORTLIST])


def scored(lead: Lead) -> Scored:
    ranked, item, senders = lead.ranked, lead.outline, lead.senders
    listed = Listed(ranked.kind, lead.tracker.repo, ranked.key, ranked.confidence, item.title, item.url)
    sent_from = next(iter(senders), None)
    return Scored(
        ranked.score, replace(listed, same_crash=ranked.same_crash, times_pointed=len(senders), sent_from=sent_from)
    )


def pages(home: Tracker, matching: Matching, least: float, most_sections: int) -> list[Scored]:
    """The pages that the reporters of like issues were sent to, and the sections of the docs that read like the
    report. A page that is both comes once. Best first, and only those that score over `least`."""
    manual, text, by_file = home.manual, matching.query.report.text, dict[str, Scored]()
    for score, listed in _pointed_to(home, matching, least):
        url = listed.url or ""
        if manual and (key := manual.key_at(url)) and (section := manual.section(key)):
            listed = replace(listed, title=section.heading, section=key)
        by_file.setdefault((manual and manual.file_at(url)) or url, Scored(score, listed))
    for key, section, odds in manual.nearest(matching.query.bag)[:most_sections] if manual else ():
        score = odds + SELDOM_LINKED
        own = Listed("page", home.repo, None, float(expit(odds)), section.heading, section.url, section=key)
        if (pointed := by_file.get(section.path)) and pointed.score < score:
            own = replace(own, times_pointed=pointed.listed.times_pointed, sent_from=pointed.listed.sent_from)
        if score > (pointed.score if pointed else least):
            by_file[section.path] = Scored(score, own)
    unseen = (it for path, it in by_file.items() if _address(it.listed.url or path) not in text)
    return sorted(unseen, key=lambda it: -it.score)


def _pointed_to(home: Tracker, matching: Matching, least: float) -> Iterator[Scored]:
    """A model holds no text, so a page's address is read from a thread in which a maintainer still links it."""
    for ranked in (it for it in matching.ranked.get("page", []) if it.score > least):
        senders = matching.senders("page", [ranked.key])
        threads = home.fetch(senders[:MOST_SENDERS_READ])
        links = {
            number: str(it.target)
            for number in senders
            if number in threads
            for it in pointers_in(threads[number], home.project)
            if it.key == ranked.key and it.comment.by_maintainer
        }
        if not links:
            continue
        sent_from, url, share = _likeliest_link(links, matching.query.report.text.lower())
        listed = Listed("page", home.repo, None, ranked.confidence * share, page_title(url), url)
        if (score := ranked.score + log(share)) > least:
            yield Scored(score, replace(listed, times_pointed=len(senders), sent_from=sent_from))


def _likeliest_link(links: Mapping[int, str], text: str) -> tuple[int, str, float]:
    """A sender, the address to give, and its share of the page's odds.

    People link many sections of a reference page. Unless the report names one of those, only the page is known.
    """
    for number, url in links.items():
        if (anchor := url.partition("#")[2].lower()) and anchor.rpartition("_")[2] in text:
            return number, url, 1
    (number, url), sections = next(iter(links.items())), len(set(links.values()))
    return number, url if sections == 1 else url.partition("#")[0], 1 / sections


def page_title(url: str) -> str:
    return url.partition("://")[2].rstrip("/")


def _address(url: str) -> str:
    return url.partition("#")[0].rstrip("/")
