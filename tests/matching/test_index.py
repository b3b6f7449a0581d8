"""However an index comes about, it holds the same."""

from dataclasses import replace

import numpy as np
import pytest

from bot.models.cores import on_cores
from classifier.batches import Batches
from classifier.issues import Change
from classifier.matching.index import Index, Reader
from classifier.model import DEFAULTS, Earlier, train
from classifier.text.references import Project
from classifier.text.terms import words
from tests.support.trackers import REPO, SAMPLE, Tracker, closed, day, report, said

READER = Reader(Project(REPO), DEFAULTS.frames)
ISSUES = [replace(SAMPLE[n % len(SAMPLE)], number=n + 1, duplicate_of=None) for n in range(450)]


def contents(index):
    return {name: array.tobytes() for name, array in index.to_arrays().items() if "buckets" not in name}


def built(issues, earlier=None, changed=(), **batching):
    return (earlier or Index()).updated(issues, changed, READER, Batches(**batching))


@pytest.mark.slow
def test_batches_on_two_cores_give_what_adding_each_issue_gives():
    one_by_one = Index()
    for row, issue in enumerate(ISSUES):
        one_by_one.templates.learn(row, issue.body)
    for issue in ISSUES:
        one_by_one.add(issue, READER)
    assert contents(built(ISSUES, map=on_cores(2))) == contents(one_by_one)


def test_an_issue_is_read_again_once_its_lines_prove_to_be_a_template():
    issues = [replace(issue, body=f"Kindly fill in every zebra below.\n{issue.body}") for issue in ISSUES[:40]]
    issues[2:30], zebra = ISSUES[2:30], words("zebra")
    earlier = built(issues[:30])
    assert earlier.bags.frequency(zebra) == 2

    continued = built(issues, earlier)

    assert continued is earlier
    assert continued.bags.frequency(zebra) == 0


def test_older_issues_or_many_deletions_start_the_index_afresh():
    for before, after in ((ISSUES[5:20], ISSUES[:20]), (ISSUES[:20], ISSUES[5:20])):
        assert contents(built(after, built(before))) == contents(built(after))


def held(index):
    """What it holds of each number, wherever that is stored."""

    def terms(bag):
        return bag.terms.tolist(), bag.weights.tolist(), bag.marks.tolist()

    return {
        number: (
            {name: column[row] for name, column in index.table.to_arrays().items()},
            terms(index.bags.bag(row)),
            sorted(terms(index.comments.bags.bag(it)) for it in index.comments.on(np.array([row]), np.inf)[0]),
            index.label_sets.on(np.array([row])),
            [sorted(links) for links in (index.links.out_of(number), index.links.into(number))],
            index.problems.reports(number),
        )
        for number, row in index.rows.items()
    }


def test_a_continued_training_holds_and_answers_as_a_fresh_one():
    sent = report(1001, "Lid rattles", comments=(said("maintainer", "This is the same as #1000, sadly."),))
    before = [
        *SAMPLE[:60],
        report(1000, "Hinge squeaks"),
        sent,
        closed(report(1002, "Squeak", duplicate_of=1000)),
        closed(report(1003, "Gone", duplicate_of=1000)),
    ]
    edited = [
        replace(before[-4], body="It needs oil.", labels=("bug",)),
        replace(sent, comments=(said("maintainer", "No, it is rather like #1002."),)),
        report(1002, "Squeak"),
    ]
    after = [*SAMPLE[:60], *edited, report(1004, "Hinge squeaks loudly", "See #1001")]
    opened = Change(1005, "Oil the hinge", created_at=day(5), closes=(1002,))
    merged = replace(opened, merged_at=day(6), closes=(1000,))
    earlier = train(Project(REPO), before, [opened])

    continued = train(Project(REPO), after, [merged], earlier=Earlier(earlier, {1000, 1001, 1002}, {1005}))
    fresh = train(Project(REPO), after, [merged])

    assert len(continued.issues.table) == len(fresh.issues.table) + 1, "the index was not continued"
    assert (held(continued.issues), held(continued.changes)) == (held(fresh.issues), held(fresh.changes))
    ours, theirs = (
        Tracker([*after, merged], model=it).answer(report(1010, "The hinge squeaks")) for it in (continued, fresh)
    )
    assert [it.issue.number for it in ours.matches[:2]] == [it.issue.number for it in theirs.matches[:2]]
