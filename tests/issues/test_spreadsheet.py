import csv
import gzip
import io
from datetime import UTC, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bot.base.errors import UserError
from bot.issues import lines
from bot.issues.files import issues_in, read_issues
from bot.issues.records import LONGEST_TEXT

MAY_FIRST = datetime(2024, 5, 1, 10, tzinfo=UTC)


def read(text, dates=None):
    return issues_in(iter(io.StringIO(text, newline="")), "export.csv", dates)


@pytest.mark.parametrize(
    "text",
    [
        "number,title,body,labels,author,state,created_at\n"
        '7,It stops,"a\nb","bug, area:cli",u1,closed,2024-05-01T10:00:00Z\n',
        "Title,Description,Issue ID,State,Author,Author Username,Created At (UTC),Labels\r\n"
        'It stops,"a\r\nb",7,Closed,Shown Name,u1,2024-05-01 10:00:00,"bug,area:cli"\r\n',
        "Summary,Issue key,Issue id,Status,Reporter,Created,Labels,Labels,Description\n"
        'It stops,APP-7,10007,Done,u1,01/May/24 10:00 AM,bug,area:cli,"a\nb"\n',
        "\nsep=;\nAll issues;;\n\n编号;标题;描述;标签;作者;状态;创建时间;\n;;;\n"
        '#7;It stops;"a\nb";bug，area:cli;u1;已关闭;2024年5月1日 10:00;\n',
    ],
    ids=["plain", "gitlab", "jira", "spreadsheet"],
)
def test_every_export_gives_the_same_issue(text):
    (issue,) = read(text)

    assert (issue.number, issue.title, issue.body, issue.labels) == (7, "It stops", "a\nb", ["bug", "area:cli"])
    assert (issue.author, issue.state, issue.created_at) == ("u1", "closed", MAY_FIRST)


@pytest.mark.parametrize(
    ("spelling", "dates"),
    [
        ("2024/05/01 10:00", None),
        ("2024-05-01 10:00:00 UTC", None),
        ("2024-05-01 18:00:00 +0800", None),
        ("May 1, 2024 10:00 AM", None),
        ("Wed, 01 May 2024 10:00:00 GMT", None),
        ("1714557600", None),
        ("01.05.2024 10:00", "day-first"),
        ("5/1/2024 10:00", "month-first"),
        ("2024-5-1 10:00", "day-first"),
    ],
)
def test_date_spellings(spelling, dates):
    assert read(f'{{"number": 1, "title": "t", "created_at": "{spelling}"}}', dates)[0].created_at == MAY_FIRST


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (
            'number,title,created\n1,"a\nb",25/04/2024\n2,t,01/05/2024\n3,t,04/25/2024\n',
            "line 4: .*'01/05/2024'.*either way round.*--dates",
        ),
        ("number,title,created\n1,t,01/05/2024\n2,t,2024-04-25\n", "line 2: .*either way round.*--dates"),
        ("number,title,created\n1,t,May 2024\n", "line 2: .*should be a date"),
        ("number,title,created\n1,t,2024-05-01 10:00 XYZT\n", "line 2: .*time zone"),
        ("number,title\n1,one, two\n", "line 2: .*more cells"),
        ('number,title\n1,t\n2,"never closed\n3,t\n', "line 3: not valid CSV"),
        ("number,title\n,t\n", "line 2: 'number' is missing"),
        ("name,age\nx,1\n", "neither JSON, nor CSV"),
    ],
)
def test_what_is_unclear_is_refused(text, message):
    with pytest.raises(UserError, match=message):
        read(text)


@given(st.lists(st.text('ab ,;\t"\n好=', min_size=1).map(str.strip), min_size=1, max_size=4), st.sampled_from(",;\t"))
def test_what_a_spreadsheet_writes_is_read_back(titles, delimiter):
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter).writerows([("number", "title"), *enumerate(titles)])

    assert [issue.title for issue in read(text.getvalue())] == titles


def test_input_past_a_limit_is_refused(tmp_path, monkeypatch):
    with pytest.raises(UserError, match="line 1: 'body' is longer than 4,000,000 characters"):
        read(f'{{"number": 1, "title": "t", "body": "{"x" * (LONGEST_TEXT + 1)}"}}')

    monkeypatch.setattr(lines, "LARGEST_FILE", 1000)
    (tmp_path / "bomb.gz").write_bytes(gzip.compress(b"\n" * 1001))
    with pytest.raises(UserError, match="more than 1,000 bytes"):
        read_issues(str(tmp_path / "bomb.gz"))


def test_lines_may_end_with_cr_alone(tmp_path):
    (tmp_path / "mac.csv").write_bytes("number,title\r1,One\r２,Two\r".encode())

    assert [(issue.number, issue.title) for issue in read_issues(str(tmp_path / "mac.csv"))] == [(1, "One"), (2, "Two")]


@pytest.mark.parametrize(
    ("state", "closed_at", "expected"),
    [
        ("Closed.", "", "closed"),
        ("Won't do", "2024-05-01", "closed"),
        ("In review", "", "open"),
        ("Reopened", "2024-05-01", "open"),
        ("", "2024-05-01", "closed"),
    ],
)
def test_the_closing_date_settles_a_state_that_is_not_known(state, closed_at, expected):
    assert read(f"number,title,state,closed\n1,One,{state},{closed_at}\n")[0].state == expected


@pytest.mark.parametrize(("cell", "other"), [("01/05/2024 10:00", "25/04/2024"), ("5.1.24 10:00 AM", "4.25.24")])
@pytest.mark.parametrize("other_row", [0, 1])
def test_any_other_row_can_settle_the_order_of_day_and_month(cell, other, other_row):
    rows = [f"1,t,{cell}"]
    rows.insert(other_row, f"2,t,{other}")

    issues = read("\n".join(["number,title,created", *rows]))

    assert (issues[1 - other_row].number, issues[1 - other_row].created_at) == (1, MAY_FIRST)
