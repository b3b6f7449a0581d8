"""What a report lacks, and what a reply brings. All reports are made up."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from classifier.issues import Issue
from classifier.report.forms import fields_of
from classifier.report.gaps import may_lack, missing_from
from classifier.report.replies import outcome_in
from tests.support.trackers import read_report

REPO = "hub:acme/widgets"
PICTURE = "![image](https://example.org/1.png)"
FRAMES = 'Traceback (most recent call last):\n  File "run.py", line 3, in main\n    load()\n'
TRACE = f"{FRAMES}KeyError: 'size'"
STORY = "The panel on the left lists every widget of the project in the order of their creation. " * 6


def asked(title, body, **details):
    issue = Issue(9, title, body, "reporter", **details)
    return missing_from(read_report(issue, REPO), (), version_decides=False)


@pytest.mark.parametrize(
    ("title", "body", "asks"),
    [
        ("It crashes", "When I start it.", ("error_text",)),
        ("启动报错", PICTURE, ("error_text",)),
        ("Export", f"{STORY} Then I get this error: {PICTURE}", ("error_text",)),
        ("Export", FRAMES, ("trace_end",)),
        ("Slow", "### What happened\nIt is slow.\n### Steps to reproduce\n_No response_", ("steps",)),
        ("Export", f"### What happened\n```\n{TRACE}\n```\n### Version\n_No response_", ("version",)),
        ("Export", "I keep getting an error.", ("error_text",)),
        ("导出", "点了就闪退", ("error_text",)),
        ("Export", f"Version:\n\n```\nFetched 1.5 GiB to /lib/python3.9\n{TRACE}\n```", ("version",)),
        ("Export", f"Version:\n```\nwidgets devel +4a7c linux/amd64\n```\n```\n{TRACE}\n```", ()),
        ("Export segfaults", "On an empty file.", ()),
        ("Check ids early", "At the last id the runtime crashes, or you get an error from the linker.", ()),
        ("Port the loader", "It can all move, and we do so with the exception of the cache.", ()),
        ("libwidget not found", "I got this error after installing.", ()),
        ("Error in the tutorial", "Step 2 names the wrong folder.", ()),
        ("Export", f"It shows an error\n```\nline 6 is unknown\n```\nwhere I want {PICTURE}", ()),
        ("Export", TRACE, ()),
        ("It crashes", "With `widgets export --all`.", ()),
        ("Export", 'I get the error "disk is full".', ()),
        ("Export", "There is no error, but the file is empty.", ()),
        ("Export", "It wraps the cause with errors.New.", ()),
        ("It crashes at times", f"{STORY} {PICTURE}", ()),
        ("Feature request: restart when it crashes", "Please.", ()),
        ("Export", f"On master.\n```\n{TRACE}\n```\n### Version\n_No response_", ()),
    ],
)
def test_only_what_is_plainly_missing_is_asked_for(title, body, asks):
    assert asked(title, body) == asks
    assert asked(title, body, author_association="MEMBER") == ()


@pytest.mark.parametrize(
    ("shown", "is_example"),
    [
        ("```py\nexport(None)\n```", True),
        ("Steps to reproduce:\n```\nwidgets export --all\n```", True),
        ("[Playground](https://play.example.org/1)", True),
        ("```text\nexporting\n```", False),
        (f"To reproduce, export.\n```python\n{TRACE}\n```", False),
    ],
)
def test_a_report_with_an_example_is_asked_for_no_other_and_for_no_version(shown, is_example):
    body = f"{shown}\n```\n{TRACE}\n```\n### Version\n_No response_"
    report = read_report(Issue(9, "Export", body, "reporter"), REPO)
    assert [may_lack(report, subject, ()) for subject in ("steps", "details")] == [not is_example] * 2
    assert asked("Export", body) == (() if is_example else ("version",))


@pytest.mark.parametrize(
    ("reply", "outcome"),
    [("That worked, thanks!", "worked"), ("That did not help.", "failed"), ("Thanks, I will try.", None)],
)
def test_a_reply_says_whether_the_fix_helped(reply, outcome):
    assert outcome_in(reply) == outcome


@given(
    st.lists(st.sampled_from(["### A", "**Bb**", "```", "<!--", "-->", "word", "", "1.", "_No response_"]), max_size=12)
)
def test_a_forms_fields_hold_only_its_own_lines(lines):
    fields = fields_of("\n".join(lines))
    assert {line for field in fields for line in field.lines} <= {"word", "`word`", "`### A`", "`**Bb**`"}
    assert {field.heading for field in fields} <= {"", "A", "Bb"}
