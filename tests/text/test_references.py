"""Which issues and pull requests a text refers to. All texts are made up."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bot.sync.commits import change_named_in
from classifier.text.references import (
    BACKPORTING,
    LONGEST_TEXT,
    MOST_REFERENCES,
    REVERTING,
    Project,
    closed_by,
    introduced_by,
    references_in,
)

HOME = Project("github:octo/widgets")


def ours(text, project=HOME):
    return [reference.number for reference in references_in(text) if project.owns(reference)]


@pytest.mark.parametrize(
    ("text", "number", "kind"),
    [
        ("See #301.", 301, None),
        ("见#301的讨论", 301, None),
        ("(octo/widgets#301)", 301, None),
        ("Octo/Widgets#301", 301, None),
        ("Like bug 123, but worse", 123, None),
        ("Issue 123 had it too", 123, None),
        ("the GitHub issue 123", 123, None),
        ("https://example.org/octo/widgets/issues/301#issuecomment-77", 301, None),
        ("https://example.org/octo/widgets/-/issues/301", 301, None),
        ("[that one](https://example.org/octo/widgets/issues/301)", 301, None),
        ("https://example.org/octo/widgets/pull/9/files", 9, "change"),
        ("http://localhost:3000/octo/widgets/pulls/9", 9, "change"),
        ("See !9", 9, "change"),
        ("In pull request 9", 9, "change"),
        ("HADOOP-123", 123, "issue"),
        ("Duplicate of TIMOB-123.", 123, "issue"),
        ("https://jira.example.org/browse/TIMOB-123", 123, "issue"),
    ],
)
def test_the_ways_to_cite_one_of_ours(text, number, kind):
    assert [(it.number, it.kind, HOME.owns(it)) for it in references_in(text)] == [(number, kind, True)]


@pytest.mark.parametrize(
    "text",
    [
        "Fixed by https://example.org/other/gears/pull/9",
        "https://example.org/other/gears/issues/301",
        "https://example.org/other/widgets/issues/301",
        "https://example.org/octo/widgets-cli/issues/301",
        "other/gears#301",
        "[#301](https://example.org/other/gears/issues/301)",
        "It is the LLVM bug 301.",
        "https://bugs.example.org/show_bug.cgi?id=301",
        "#301 0x00007f3a12 in spin () at gears.c:4",
        "#301 spin (turns=2) at gears.c:4",
        "#301 /srv/app/index.php(4): spin()",
        "frame #301: 0x1023a41c8",
        "```\nretry #301 failed\n```",
        "Build #301 is red",
        "color: #301",
        "&#301;",
        "#301a4f",
        "<!-- Fixes #301 -->",
        "UTF-8, SHA-256 and CVE-2024-301",
        "bug 3.01",
    ],
)
def test_another_projects_number_or_one_that_counts_something_is_not_ours(text):
    assert ours(text) == []


def test_a_project_learns_its_key_from_numbers_that_keep_step_with_its_own():
    cited = [(n, it) for n in range(500, 520) for it in references_in(f"See KILN-{n - 9}, and GLAZE-{n % 7 + 1}.")]

    learned = Project(HOME.repo, HOME.learn_aliases(cited))

    assert learned.aliases == {"kiln"}
    assert ours("KILN-12, GLAZE-13 and #14", learned) == [12, 14]


@pytest.mark.parametrize(
    ("body", "closed"),
    [
        ("Fixes #7", [7]),
        ("Guards the size.\n\n**Closes:** #7, #8 and #9. See #10.", [7, 8, 9]),
        ("resolves [#7](https://example.org/octo/widgets/issues/7)", [7]),
        ("Closes https://example.org/octo/widgets/-/issues/7", [7]),
        ("修复了 #7", [7]),
        ("Fixes octo/core#7, fixes https://example.org/octo/core/issues/8", []),
        ("This does not fix #7, and partially fixes #8.", []),
        ("<!-- For example: Fixes #123 -->\n```\nfix #4\n```", []),
        ("It prefixes #7", []),
    ],
)
def test_closing_words(body, closed):
    assert closed_by("Guard", body, HOME) == closed


@pytest.mark.parametrize(
    ("text", "reverted", "backported"),
    [
        ("Reverts octo/widgets#8", [8], []),
        ('Revert "Guard the size (#8)"', [8], []),
        ("It broke Windows. This reverts merge request !8", [8], []),
        ("Should we revert #8 instead?", [], []),
        ("Backport of #8", [], [8]),
        ("Backport PR #8 on branch 1.x", [], [8]),
    ],
)
def test_reverts_and_backports(text, reverted, backported):
    found = [[it.number for it in introduced_by(words, references_in(text))] for words in (REVERTING, BACKPORTING)]

    assert found == [reverted, backported]


@pytest.mark.parametrize(
    ("message", "number"),
    [
        ("Merge pull request #12 from acme/fix", 12),
        ("Merge pull request 'Fix it (#3)' (#12) from fix into main", 12),
        ('Revert "Fix it (#12)" (#15)', 15),
        ("Merge branch 'fix'\n\nSee merge request acme/widgets!12", 12),
        ("Fix #12\n\nAs in the earlier change (#3)", None),
    ],
)
def test_a_commit_names_its_pull_request(message, number):
    assert change_named_in(message) == number


FORMS = {
    "#{}": True,
    "octo/widgets#{}": True,
    "https://example.org/octo/widgets/issues/{}": True,
    "[here](https://example.org/octo/widgets/pull/{})": True,
    "bug {}": True,
    "other/gears#{}": False,
    "https://example.org/other/gears/pull/{}": False,
    "[#5](https://example.org/other/gears/issues/{})": False,
    "\n#{} 0x7f3a in spin ()\n": False,
    "<!-- #{} -->": False,
}
GAPS = [" ", ", and ", ". See ", "\n", "\r\n\r\n", " (", "，见 "]


@given(st.lists(st.tuples(st.sampled_from(GAPS), st.sampled_from(list(FORMS)), st.integers(1, 99999)), max_size=8))
def test_exactly_our_references_are_found_among_others(cited):
    text = "".join(gap + form.format(number) for gap, form, number in cited)

    assert ours(text) == [number for _, form, number in cited if FORMS[form]]


PIECES = ["Fixes ", "#7", "!8", "octo/core", "<!--", "-->", "```", "\n", " ", "Revert ", '"', "修复", "x", "0", "> "]
PIECES += ["https://a.org", "/issues/", "AB-", "bug ", "[", "](", ")", "."]


@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=2), max_size=20).map("".join))
def test_any_text_gives_references_that_stand_in_it_in_order(text):
    found = references_in(text)

    assert all(it.number > 0 and str(it.number) in text for it in found)
    places = [place for it in found for place in (it.start, it.end)]
    assert places == sorted(places)
    assert set(closed_by("", text, HOME)) <= set(ours(text))


@pytest.mark.parametrize(
    "piece",
    ["#", "1", "a", "a.", "a/", "A", "AB-", "[", "[a](", "-->", "a.b/c", "https://a.b/", "bug ", " ", "\n>", "{code"],
)
def test_a_reference_is_read_at_either_end_of_a_hostile_text(piece):
    hostile = piece * (50 * LONGEST_TEXT // len(piece))

    assert ours(f"See #7\n\n{hostile}\n\nand see #8") == [7, 8]


def test_a_text_of_nothing_but_references_gives_only_the_first():
    assert ours("#7 " * 100_000) == [7] * MOST_REFERENCES
