"""Each candidate as named numbers: how its text compares with the query, who was sent to it, and its history."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from classifier.matching.arrays import Flags, Floats, Rows
from classifier.matching.candidates import Neighbours, Query, Search, Votes, leads_to
from classifier.matching.index import NO_AUTHOR, UNDATED, Index
from classifier.matching.likeness import Features, cosines, highest, likeness
from classifier.matching.pointers import Kind, Relation
from classifier.matching.problems import EVER

DAY = 86_400
LATELY = 30 * DAY
# Stands in for the dates of a tracker that has none.
ISSUES_A_DAY = 4
# Added to the best cosine before dividing by it, so that the best of some weak ones does not look strong.
WEAK_COSINE = 0.05
RIVALS = 10
RELATIVE = (
    "words",
    "title_in_text",
    "text_in_title",
    "story",
    "names",
    "pairs",
    "letters",
    "errors",
    "comments",
    "embedding",
)
# An account that filed more than this is an importer or a bot, and its issues are by different people.
SHARED_ACCOUNT_ISSUES, SHARED_ACCOUNT_SHARE = 50, 0.25
MOST_PAGES = 10
# What a question has in place of an age: a fix that was found long ago answers it as well as a new one.
TIMELESS = -1.0


@dataclass(frozen=True, slots=True)
class Candidates:
    """`keys` are numbers, or for pages the hashes of their addresses."""

    kind: Kind
    keys: list[int]
    features: Features
    # Those that are the same for all.
    of_query: Mapping[str, float]

    @property
    def is_embedded(self) -> Flags:
        """A page has no embedding of its own, and is known by those of the issues that were sent to it."""
        return self.features.get("embedding.known", np.full(len(self.keys), self.of_query["query.best_embedding"])) > 0

    @property
    def same_crash(self) -> Flags:
        return np.asarray(self.table(["fingerprint.shared", "comments.same_crash"]).any(axis=1))

    @property
    def is_retold(self) -> Flags:
        """Whether the query tells in other words or in another language what the candidate may report."""
        other_words = self.table(["query.is_question", "across_languages"]).any(axis=1)
        return np.asarray(
            other_words & ~self.table(["fingerprint.shared", "error.shared", "comments.same_crash"]).any(axis=1)
        )

    def table(self, names: Sequence[str]) -> Floats:
        """A row for each candidate. What a kind of candidate does not have is 0."""
        table = np.zeros((len(names), len(self.keys)), np.float32)
        for place, name in enumerate(names):
            table[place] = self.features[name] if name in self.features else self.of_query.get(name, 0)
        return table.T


def compare(found: Search, changes: Index | None) -> list[Candidates]:
    """Gather a query's candidates of each kind, and describe them. A kind that has none is left out."""
    query, issues, near = found.query, found.index, found.neighbours
    searches = [found, *([Search(query, changes, "change")] if changes and changes.rows else [])]
    compared = [_indexed(search, issues, near) for search in searches] + [_pages(query, issues, near)]
    about_query = _about(query, issues, near)
    return [Candidates(kind, keys, features, about_query) for kind, keys, features in filter(None, compared)]


def _indexed(search: Search, issues: Index, near: Mapping[str, Neighbours]) -> tuple[Kind, list[int], Features] | None:
    query, index, kind = search.query, search.index, search.kind
    votes = [Votes(each.nearest, query, issues, kind, index) for each in near.values()]
    rows = search.candidate_rows(_totals(votes))
    if not len(rows):
        return None
    numbers = index.table["number"][rows].tolist()
    features = likeness(index.bags, query.bag, rows) | _thread_and_history(search, rows, numbers)
    features |= _embedding(search, rows) | _pointed_to(query, issues, kind, numbers, votes, near)
    for name in RELATIVE:
        values = features[f"{name}.cosine"]
        ordered = np.sort(values)
        features[f"{name}.relative"] = values / (ordered[-1] + WEAK_COSINE)
        features[f"{name}.lead"] = values - ordered[-RIVALS:].sum() / RIVALS
    for name in ("fingerprint", "error"):
        features[f"{name}.others"] = np.full(len(rows), math.log1p(np.count_nonzero(features[f"{name}.shared"])))
    return kind, numbers, features


def _pages(query: Query, issues: Index, near: Mapping[str, Neighbours]) -> tuple[Kind, list[int], Features] | None:
    votes = [Votes(each.nearest, query, issues, "page", None) for each in near.values()]
    totals = _totals(votes)
    keys = sorted(totals, key=totals.__getitem__)[-MOST_PAGES:]
    return ("page", keys, _pointed_to(query, issues, "page", keys, votes, near)) if keys else None


def _totals(votes: Sequence[Votes]) -> dict[int, float]:
    totals = defaultdict[int, float](float)
    for target, total in (pair for each in votes for pair in each.totals()):
        totals[target] += total
    return totals


def _about(query: Query, issues: Index, near: Mapping[str, Neighbours]) -> dict[str, float]:
    report, words = query.report, query.bag.within("words")
    error = next(iter(report.reading.errors), None)
    weights = np.square(words.weights * issues.bags.rarity(words.terms))
    return {
        "query.is_question": query.is_retold,
        "query.length": math.log1p(len(words)),
        "query.unknown": float(weights @ (issues.bags.frequency(words.terms) == 0) / (weights.sum() + WEAK_COSINE)),
        "query.by_maintainer": report.issue.by_maintainer,
        "query.own_issues": math.log1p(np.count_nonzero(issues.table["author"][: query.row] == (query.author or -1))),
        "query.cites": bool(query.cited),
        "query.is_tracking": report.is_tracking,
        "query.has_crash": report.reading.crash is not None,
        "query.has_telling_error": bool(error and error.is_telling),
        "query.has_generic_error": bool(error and not error.is_telling),
        "query.has_environment_error": bool(error and error.is_environmental),
        "query.best_words": near["words"].best,
        "query.best_embedding": near["embedding"].best,
        "tracker.size": math.log1p(query.row),
    }


def _embedding(search: Search, rows: Rows) -> Features:
    embedded, scores = search.by_embedding
    if not len(embedded):
        return {f"embedding.{name}": np.zeros(len(rows)) for name in ("cosine", "z", "known")}
    places = embedded.searchsorted(rows)
    known = embedded.take(places, mode="clip") == rows
    cosine = scores.take(places, mode="clip") * known
    z = (cosine - scores.mean()) / (scores.std() + WEAK_COSINE)
    return {"embedding.cosine": cosine, "embedding.z": z, "embedding.known": 1.0 * known}


def _pointed_to(
    query: Query, issues: Index, kind: Kind, keys: Sequence[int], votes: Sequence[Votes], near: Mapping[str, Neighbours]
) -> Features:
    """How often people were sent to each, and how like the query the issues that they were sent from are."""
    links = np.array(
        [
            (place, issues.rows[link.source], link.relation, link.at)
            for place, key in enumerate(keys)
            for link in {it.source: it for it in issues.links.into(key) if it.at <= query.filed}.values()
            if leads_to(link, kind, issues)
        ]
    ).reshape(-1, 4)
    links = links[links[:, 1] != query.row]
    (targets, senders, relations), is_recent = (
        links[:, :3].T.astype(np.intp),
        _now(query, issues) - links[:, 3] <= LATELY,
    )
    is_sent = relations >= Relation.POINTED
    counted = {
        "cited": relations == Relation.CITES,
        "count": relations > Relation.CITES,
        "early": is_sent,
        "same": relations >= Relation.POINTED_AS_SAME,
        "lately": is_recent,
    }
    features: Features = {
        f"pointers.{name}": np.log1p(np.bincount(targets, it, len(keys))) for name, it in counted.items()
    }
    places = {key: place for place, key in enumerate(keys)}
    for (view, neighbours), cast in zip(near.items(), votes, strict=True):
        top, of_senders = neighbours.best + WEAK_COSINE, neighbours.likeness[senders] * is_sent
        mean = np.bincount(targets, of_senders, len(keys)) / np.maximum(np.bincount(targets, is_sent, len(keys)), 1)
        features[f"senders_by_{view}.mean"] = mean / top
        features[f"senders_by_{view}.best"] = highest(targets, of_senders, len(keys)) / top
        table = np.zeros((7, len(keys)))
        for key in places.keys() & cast.out.keys():
            alike = cast.out[key].values()
            pointed = [likeness for likeness, relation in alike if relation >= Relation.POINTED]
            same = [likeness for likeness, relation in alike if relation >= Relation.POINTED_AS_SAME]
            table[:5, places[key]] = (
                max(alike)[0],
                max(alike)[0] / top,
                max(pointed, default=0) / top,
                max(same, default=0) / top,
                sum((likeness / top) ** 2 for likeness in pointed),
            )
        for key in places.keys() & cast.back.keys():
            alike = cast.back[key].values()
            strong = (likeness for likeness, relation in alike if relation >= Relation.POINTED_AS_SAME)
            table[5:, places[key]] = max(alike)[0] / top, max(strong, default=0) / top
        measures = ("nearest", "relative", "pointed", "same", "total", "back", "back_strong")
        features |= {f"votes_by_{view}.{name}": values for name, values in zip(measures, table, strict=True)}
    features["is_change"], features["is_page"] = (np.full(len(keys), float(kind == it)) for it in ("change", "page"))
    return features


def _thread_and_history(search: Search, rows: Rows, numbers: Sequence[int]) -> Features:
    query, index, table = search.query, search.index, search.index.table
    comments, threads = index.comments.on(rows, query.filed)
    roots = np.array([index.rows[search.root_as_then(number)] for number in numbers], np.intp)
    is_closed, now = table["closed"][rows] <= query.filed, _now(query, index)
    behind = np.maximum(np.count_nonzero(search.earlier) - rows, 0) if search.kind == "issue" else np.zeros(len(rows))

    def best_comment(zone: str) -> Floats:
        if not (len(comments) and len(query.bag.within(zone))):
            return np.zeros(len(rows))
        return highest(threads, cosines(index.comments.bags, query.bag, comments, zone), len(rows))

    def days_since(times: Floats) -> Floats:
        days = np.where(times == UNDATED, behind / ISSUES_A_DAY, np.maximum(now - times, 0) / DAY)
        return np.log1p(days)

    filed = table["filed"][rows]
    timed = {
        "age": days_since(filed),
        "issues_since": np.log1p(behind),
        "open": 1.0 * ~is_closed,
        "root_open": 1.0 * (table["closed"][roots] > query.filed),
        "root_time_closed": days_since(np.minimum(table["closed"][roots], now)),
        "time_quiet": days_since(
            np.maximum(filed, highest(threads, index.comments.table["posted"][comments], len(rows)))
        ),
    }
    same_author = table["author"] == query.author
    is_shared = np.count_nonzero(same_author[: query.row]) > max(
        SHARED_ACCOUNT_ISSUES, SHARED_ACCOUNT_SHARE * query.row
    )
    cites = (index.links.out_of(number) if query.cited else () for number in numbers)
    return {name: np.full(len(rows), TIMELESS) if query.is_retold else it for name, it in timed.items()} | {
        "comments.cosine": best_comment("words"),
        "comments.same_crash": 1.0 * (best_comment("fingerprint") > 0),
        "comments.count": np.log1p(np.bincount(threads, minlength=len(rows))),
        "across_languages": 1.0 * (table["is_chinese"][rows] != query.profile.is_chinese),
        "first_hour": 1.0 * (days_since(filed) < math.log1p(1 / 24)) * (not query.is_retold),
        "is_repeat": 1.0 * (roots != rows),
        "declined": 1.0 * (table["declined"][rows] & is_closed),
        "length": np.log1p(table["length"][rows]),
        "by_maintainer": 1.0 * table["by_maintainer"][rows],
        "is_tracking": 1.0 * table["is_tracking"][rows],
        "same_author": 1.0 * (same_author[rows] & (query.author != NO_AUTHOR and not is_shared)),
        "cited": np.array([number in query.cited for number in numbers], np.float64),
        "cites_alike": np.array(
            [any(it.target in query.cited and it.at <= query.filed for it in links) for links in cites], np.float64
        ),
    }


def _now(query: Query, index: Index) -> float:
    return float(index.table["filed"][-1:].sum()) if query.filed == EVER else query.filed
