"""What people pointed a reporter to, and how that helps the next one. The threads are made up."""

from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from classifier.matching.pointers import MOST_COMMENTS_READ, Relation, page_key, pointers_in
from classifier.text.references import Project
from tests.support import samples
from tests.support.bot import REPO as SERVED
from tests.support.forges import MAINTAINER
from tests.support.marks import on_github, on_sqlite
from tests.support.trackers import REPO, Tracker, report, said

PAGE = "https://docs.example.org/kiln/venting"
HUB = report(1000, "Unified controller rewrite", "An umbrella for the work on the firmware.")
SYMPTOM = "Thermocouple reading freezes with the raku preset"


def thread(*comments, number=1001):
    return report(number, SYMPTOM, comments=comments)


def pointers(*comments):
    return [(it.kind, it.target) for it in pointers_in(thread(*comments), Project(REPO))]


def test_a_pointer_has_who_gave_it_and_the_sentence_around_it():
    reply = said("maintainer", f"Thanks. This is tracked in #1000 for now. Read {PAGE}#flues first! See pull request 8")

    found = list(pointers_in(thread(reply), Project(REPO)))

    assert [(it.kind, it.target, it.sentence) for it in found] == [
        (None, 1000, "This is tracked in #1000 for now"),
        ("change", 8, "See #8"),
        ("page", f"{PAGE}#flues", f"Read {PAGE}#flues first"),
    ]
    assert {it.comment.author for it in found} == {"maintainer"}


@pytest.mark.parametrize(
    "comment",
    [
        said("user-1001", "Is it #1000?"),
        said("triage[bot]", f"Possibly related: #1000 and {PAGE}"),
        said("maintainer", f"> Possibly related: see #1000 and {PAGE}\n\nNo."),
        said("maintainer", f"```\nsee #1000 and {PAGE}\n```"),
        said("maintainer", "This is #1001."),
        said("maintainer", "See other/gears#1000"),
        said("maintainer", "Left to do: #1, #2, #3, #4, #5, #6 and #7"),
        said("maintainer", "Look: https://docs.example.org/shot.png, https://example.org/shop"),
    ],
    ids=["the reporter's", "a bot's", "quoted", "pasted", "itself", "another project's", "a list of work", "no docs"],
)
def test_what_is_no_pointer(comment):
    assert pointers(comment) == []


def test_all_sections_of_a_page_count_as_one():
    assert page_key(f"{PAGE}#flues") == page_key(f"{PAGE}/?from=search") != page_key(f"{PAGE}/flues")


@pytest.mark.parametrize(
    ("earlier", "body", "relation"),
    [
        (0, "See #1000.", Relation.POINTED),
        (3, "See #1000.", Relation.MENTIONED),
        (3, "A duplicate of #1000.", Relation.POINTED_AS_SAME),
        (0, "与 #1000 重复", Relation.POINTED_AS_SAME),
    ],
)
def test_how_much_a_link_says(earlier, body, relation):
    issue = thread(*[said("user-2", "Hm.")] * earlier, said("maintainer", body))

    assert [link.relation for link in Tracker([issue]).model.issues.links.into(1000)] == [relation]


def test_pointers_follow_comments_as_they_arrive_change_and_go():
    tracker = Tracker([HUB, report(999, "Other"), thread()])

    def targets_after(*comments):
        tracker.add(thread(*comments))
        return [number for number in (999, 1000) if tracker.model.issues.links.into(number)]

    assert targets_after(said("maintainer", "See #1000.")) == [1000]
    assert targets_after(said("maintainer", "See #999.")) == [999]
    assert targets_after() == []
    assert targets_after(said("maintainer", "See #1000.")) == [1000]
    tracker.model.issues.remove(1001)
    assert not tracker.model.issues.links.into(1000)


@on_github
@on_sqlite
def test_the_running_bot_follows_peoples_links_and_never_its_own(bot):
    def targets():
        bot.work()
        with bot.context.triager.model(SERVED) as model:
            return [link.target for link in model.issues.links.out_of(issue.number)]

    issue = bot.start().file(samples.SOLVED_CRASH)
    assert f"#{samples.ITS_ORIGINAL}" in bot.said(issue)
    assert targets() == []

    bot.people.comment(issue, MAINTAINER, "\n".join(f"> {line}" for line in bot.said(issue).splitlines()))
    reply = bot.people.comment(issue, MAINTAINER, f"It is rather #{samples.OPEN_ORIGINAL}.")
    assert targets() == [samples.OPEN_ORIGINAL]

    bot.people.delete_comment(reply)
    assert targets() == []
    bot.sync(full=True)
    assert targets() == []


def sent_to(target, count=3):
    return [
        thread(said("maintainer", f"This is covered by {target}.", n - 999.5), number=n)
        for n in range(1001, 1001 + count)
    ]


def test_an_issue_is_found_by_the_words_of_those_that_were_sent_to_it():
    new = report(1010, "With the raku preset, my thermocouple freezes")
    unlinked = [replace(issue, comments=()) for issue in sent_to("#1000")]

    listed = {it.number: it for it in Tracker.sample(HUB, *sent_to("#1000")).answer(new).shortlist}

    assert (listed[1000].times_pointed, listed[1000].sent_from in (1001, 1002, 1003)) == (3, True)
    assert 1000 not in Tracker.sample(HUB, *unlinked).numbers(new)


def test_a_page_whose_sections_answer_different_things_is_listed_for_the_one_that_the_report_names():
    page, anchors = PAGE.partition("#")[0], ("peak-hold", "ramp-rate", "probe-offset")
    tracker = Tracker.sample(*(sent_to(f"{page}#{anchor}")[place] for place, anchor in enumerate(anchors)))

    def listed(body):
        return next(it for it in tracker.answer(report(1010, SYMPTOM, body)).shortlist if it.kind == "page")

    assert listed("I have set `ramp-rate`.").url == f"{page}#ramp-rate"
    assert listed("I have set nothing.").url == page
    assert listed("I have set nothing.").confidence < listed("I have set `ramp-rate`.").confidence / 2


def test_a_page_that_such_reporters_were_sent_to_is_on_the_shortlist_and_not_in_the_comment():
    decision = Tracker.sample(*sent_to(PAGE)).decide(report(1010, SYMPTOM))

    assert [(it.url, it.number) for it in decision.answer.shortlist if it.kind == "page"] == [(PAGE, None)]
    assert PAGE not in decision.comment


def test_a_pointer_that_came_after_the_issue_does_not_lead_it_anywhere():
    late = [replace(issue, comments=(said("maintainer", "See #1000.", 50),)) for issue in sent_to("#1000")]

    assert 1000 not in Tracker.sample(HUB, *late).numbers(report(1010, SYMPTOM))


AUTHORS = {"maintainer": True, "user-2": True, "user-1001": False, "triage[bot]": False}
WORDINGS = {"See #{}.": True, "Hi!\r\n\r\n见 octo/kiln#{}": True, "> See #{}.": False, "See other/gears#{}": False}


@given(
    st.lists(
        st.tuples(st.sampled_from(list(AUTHORS)), st.sampled_from(list(WORDINGS)), st.integers(1, 999)), max_size=8
    )
)
def test_exactly_other_peoples_own_links_are_pointers(replies):
    found = pointers(*(said(author, wording.format(number)) for author, wording, number in replies))

    assert found == [(None, number) for author, wording, number in replies if AUTHORS[author] and WORDINGS[wording]]


PIECES = [
    "#7",
    " ",
    "\n",
    "> ",
    "```",
    "https://",
    "docs.",
    "a.org",
    "/",
    "[",
    "]",
    "(",
    ")",
    ".",
    "#",
    "。",
    "\u2100",
    ":",
]


@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=2), max_size=20).map("".join))
def test_any_comment_gives_pointers_that_stand_in_it(body):
    for pointer in pointers_in(thread(said("maintainer", body)), Project(REPO)):
        assert str(pointer.target) in body
        assert str(pointer.target) in pointer.sentence
        assert pointer.key >= 0


@pytest.mark.parametrize("piece", ["https://", "https://a.b/", "://", "a", ".", " ", "\n", "docs"])
def test_a_pointer_is_read_before_a_hostile_text(piece):
    body = f"See #7 and {PAGE}\n{piece * (1_000_000 // len(piece))}"

    assert pointers(said("maintainer", body))[:2] == [(None, 7), ("page", PAGE)]


def test_only_the_start_of_an_endless_thread_is_read():
    assert len(pointers(*[said("maintainer", "See #7")] * 100_000)) == MOST_COMMENTS_READ
