"""Which version the reporter runs. All reports are made up."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from classifier.issues import Comment, Issue
from classifier.report.versions import MAX_TEXT, StatedVersions
from classifier.text.versions import INSTALLED, comparable, is_older
from tests.support.trackers import read_report

REPO = "github:octo/widgets"


def version_of(body, repo=REPO):
    return read_report(Issue(1, "Crash", body), repo).version


@pytest.mark.parametrize(
    ("body", "version"),
    [
        ("pip install widgets==2.3", "2.3"),
        ("pip install widgets-gpu==2.3.post85", "2.3.post85"),
        ("numpy      1.26.4\nwidgets    2.3.1", "2.3.1"),
        ("Name: numpy\nVersion: 1.26\n\nName: widgets\nVersion: 2.3", "2.3"),
        ("- **Widgets version**: v2.3", "2.3"),
        ("### Widgets version\r\n\r\n2.3.0rc1", "2.3.0rc1"),
        ("### Version\n\n2.3", "2.3"),
        ("widgets版本：2.3", "2.3"),
        ('File "/lib/site-packages/widgets-2.3-py3.9.egg/widgets/io.py", line 4', "2.3"),
        ("at run (node_modules/.pnpm/widgets@2.3.0/index.js:1:1)", "2.3.0"),
        ("It worked in widgets 2.5, but widgets 2.3 crashes.", "2.3"),
        ("This is on version 2.3.0.", "2.3.0"),
        ("It happens with version 2.3.0, every time.", "2.3.0"),
        ("Python version: 3.11\nCUDA version: 12.1", None),
        ("Name: numpy\nVersion: 1.26", None),
        ("ipywidgets==8.1 and qt-widgets 5.0 and widgets-extra 1.0", None),
        ("- Browser: Firefox\n- Version: 120.0", None),
        ("   prefix: libblas\n  version: 0.3.21", None),
        ("Version: 1.2\nand the plugin:\nVersion: 0.4", None),
        ("Requires widgets>=2.0", None),
    ],
)
def test_the_reporters_version(body, version):
    assert version_of(body) == version


@pytest.mark.parametrize("repo", ["github:octo/py-widgets", "gitcode:Widgets/Widget", "widgets"])
def test_a_project_is_known_by_its_package_name(repo):
    assert version_of("widgets==2.3", repo) == "2.3"


@pytest.mark.parametrize(
    ("body", "version"),
    [
        ("I'm using version 1.26 of numpy.", None),
        ("I am using v2.3 of widgets", "2.3"),
        ("### Python\n\nVersion: 3.11.4", None),
        ("### Environment\n\nVersion: 2.3", "2.3"),
        ("widgets 2.3 was fine.", None),
        ("I had widgets 2.3. It broke after I upgraded to 2.5.", None),
        ("It broke after I upgraded to 2.3. widgets==2.3", "2.3"),
        ("升级到 2.5 之后才出现，widgets 2.3 没问题", None),
        ("No such crash on widgets 2.2, I am on the latest release now.", None),
    ],
)
def test_a_version_is_stated_only_if_it_is_surely_the_one_that_runs(body, version):
    assert version_of(body) == version


@pytest.mark.parametrize(
    ("reply", "version"),
    [("2.3.1", "2.3.1"), ("I run v2.3.1 on Python 3.12", "2.3.1"), ("I will try 2.4", None), ("> fixed in 2.4", None)],
)
def test_a_reply_gives_the_version_that_has_the_problem(reply, version):
    issue = Issue(9, "Export", "It stops.", "reporter", comments=(Comment("1.0", "other"), Comment(reply, "reporter")))
    assert read_report(issue, REPO).version == version


@pytest.mark.parametrize(("old", "new"), [("2.9", "2.10"), ("2.4rc1", "2.4"), ("2.4.0-nightly", "2.4")])
def test_version_order(old, new):
    assert is_older(old, new)
    assert not is_older(new, old)


@given(st.from_regex(f"(?a){INSTALLED}", fullmatch=True))
def test_every_version_that_is_read_can_be_compared(version):
    assert comparable(version).release[0] == int(version.partition(".")[0])


VERSIONS = st.builds("{}.{}.{}{}".format, *[st.integers(0, 120)] * 3, st.sampled_from(["", "rc1", ".dev0", ".post2"]))
WAYS_TO_SAY = ["widgets=={}", "Widgets version: v{}", "`widgets` {}", "This is on version {}.", "### Version\n\n{}"]
OTHER_LINES = st.lists(
    st.sampled_from(
        ["numpy==1.26.4", "Python 3.11.2", "It took 2.5 s.", "ipywidgets 8.1", "见 192.168.0.1", "", "Hi."]
    ),
    max_size=4,
)


@given(VERSIONS, st.sampled_from(WAYS_TO_SAY), OTHER_LINES, OTHER_LINES, st.sampled_from(["\n", "\r\n"]))
def test_a_stated_version_is_found_among_other_numbers(version, wording, above, below, line_end):
    assert version_of("\n".join([*above, wording.format(version), *below]).replace("\n", line_end)) == version


@given(OTHER_LINES)
def test_other_numbers_give_no_version(lines):
    assert version_of("\n".join(lines)) is None


PIECES = [
    "widgets",
    "version",
    "Version: ",
    "版本",
    "==",
    " ",
    "\n",
    "### ",
    "v",
    "2",
    ".",
    "2.3",
    "rc",
    "-",
    "dev",
    "+g",
]


@given(*[st.lists(st.sampled_from(PIECES), max_size=20).map("".join)] * 2)
def test_whatever_is_read_stands_in_the_text_and_can_be_compared(body, reply):
    issue = Issue(1, "", body, "reporter", comments=(Comment(reply, "reporter"),))
    found = [read_report(issue, REPO).version, *StatedVersions(body).by_name().values()]

    for version in filter(None, found):
        assert version in f"{body}\n{reply}".lower()
        assert comparable(version).release


@pytest.mark.parametrize("piece", ["1.", "1", "a", "a-", " ", "\n", "widgets ", "version ", "# ", "**", "(", "using "])
def test_a_version_is_read_at_either_end_of_a_hostile_text(piece):
    hostile = piece * (50 * MAX_TEXT // len(piece))

    for text in (f"widgets==2.3\n{hostile}", f"{hostile}\n.\nwidgets==2.3"):
        stated = StatedVersions(text)
        assert (stated.of_project({"widgets"}), stated.by_name()["widgets"]) == ("2.3", "2.3")
