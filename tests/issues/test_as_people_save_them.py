"""Files in the encodings and spellings that people's tools give them. All are made up."""

import gzip
import json
from datetime import UTC, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bot.base.errors import UserError
from bot.config.answers import load_answers
from bot.issues import lines
from bot.issues.files import read_issues


@pytest.fixture
def read(tmp_path):
    def read_content(content, name="issues.csv"):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_issues(str(tmp_path / name), text_too=True)

    return read_content


@pytest.mark.parametrize(
    ("encoding", "title"), [("utf-16", "Größe 太大"), ("gbk", "训练时显存不足"), ("cp1252", "Générer un résumé")]
)
@pytest.mark.parametrize(
    ("name", "form"),
    [
        ("a.csv", "number,title\r\n4,%s\r\n"),
        ("a.json", '[{"number": 4, "title": "%s"}]\r\n'),
        ("a.txt", "%s\r\n\r\nHelp"),
    ],
)
def test_each_encoding_gives_the_same_title(read, caplog, encoding, title, name, form):
    content = (form % title).encode(encoding)

    assert [issue.title for issue in read(content, name) + read(gzip.compress(content), name)] == [title, title]
    assert ("was read as" in caplog.text) == (encoding != "utf-16")


def test_utf_8_is_never_taken_for_anything_else(read):
    @given(st.text(st.characters(codec="utf-8", exclude_characters="\0"), max_size=12) | st.just("µs £5 Ã©"))
    def check(title):
        assert read(json.dumps({"number": 1, "title": title}, ensure_ascii=False), "a.json")[0].title == title

    check()


@pytest.mark.parametrize(
    ("content", "message"), [(b"PK\x03\x04...", "workbook"), (b"\x81\x20\xff\x8d\x00", "not text")]
)
def test_what_is_no_text_is_refused(read, content, message):
    with pytest.raises(UserError, match=message):
        read(content)


@pytest.mark.parametrize(
    "spelling",
    [
        "2023/11/2 下午4:05",
        "2023/11/2 4:05 下午",
        "2023年11月2日 16时05分",
        "2023年11月2日 星期四 下午4点05分00秒",
        "２０２３-11-02 16：05",
        "202311021605",
        20231102160500,
        "2023-11-03 00:05 GMT+8",
        1698941100,
        "1698941100000",
    ],
)
def test_date_spellings(read, spelling):
    (issue,) = read(json.dumps({"number": 1, "title": "t", "created_at": spelling}), "a.json")

    assert issue.created_at == datetime(2023, 11, 2, 16, 5, tzinfo=UTC)


@pytest.mark.parametrize("spelling", ["12012012", "231102", "2023110216", "45232"])
def test_digits_that_are_no_clear_date_are_refused(read, spelling):
    with pytest.raises(UserError, match=f"'{spelling}', but should be a date"):
        read(f"number,title,created\n1,t,{spelling}\n")


def test_a_trackers_own_names_for_a_state(read):
    closed, still_open = (
        ["WON’T FIX", "Duplicate", "Resolved (Done)", "已修复", "关闭"],
        ["To Do", "Unresolved", "未解决"],
    )
    rows = "".join(f"{number},t,{state}\n" for number, state in enumerate(closed + still_open))

    assert [issue.state for issue in read(f"id,title,status\n{rows}")] == ["closed"] * 5 + ["open"] * 3


@pytest.mark.parametrize(
    ("cell", "labels"),
    [
        ("[docs] typo, os [mac]", ["[docs] typo", "os [mac]"]),
        ("[docs]", ["[docs]"]),
        ("[a], [b]", ["[a]", "[b]"]),
        ("won't, 'quoted'", ["won't", "'quoted'"]),
        ('[""a, b"", ""[c]""]', ["a, b", "[c]"]),
        ("['a', 'b']", ["a", "b"]),
        ("[a, b]", ["a", "b"]),
        ("[]", []),
    ],
)
def test_a_label_keeps_its_own_brackets_and_quotes(read, cell, labels):
    assert read(f'number,title,labels\n1,t,"{cell}"\n')[0].labels == labels


def test_two_rows_with_one_number_are_refused_unless_they_are_the_same(read):
    assert len(read("key,summary\nAPP-3,One\nAPP-3,One\n")) == 2
    with pytest.raises(UserError, match="lines 2 and 4: two rows share the number 3"):
        read("key,summary\nAPP-3,One\nAPP-4,Two\nDOC-3,One\n")


def test_an_endless_line_is_refused_before_its_end_is_read(read, monkeypatch):
    monkeypatch.setattr(lines, "LONGEST_LINE", 1000)
    monkeypatch.setattr(lines, "CHUNK", 100)
    cut_short = gzip.compress(b"x" * 100_000)[:-9]

    assert len(read("number,title\n" + "".join(f"{number},t\n" for number in range(500)))) == 500
    with pytest.raises(UserError, match="a line of more than 1,000 bytes"):
        read(cut_short)


@pytest.mark.parametrize(
    ("line", "is_cut"),
    [
        ("reply: See #12 for the fix", True),
        ("reply: Run it # twice", True),
        ('reply: "See #12" # quoted', False),
        ("reply: Use C#   # a comment", False),
        ("reply: |\n    See #12", False),
    ],
)
def test_an_answer_that_a_hash_cuts_short_gets_a_warning(tmp_path, caplog, line, is_cut):
    (tmp_path / "answers.yaml").write_text(f"- type: KeyError # any module\n  {line}\n")

    load_answers(tmp_path / "answers.yaml")

    assert ("line 2: 'reply' is cut short at #" in caplog.text) == is_cut
    assert len(caplog.records) == is_cut


def test_an_answers_file_may_be_in_gbk(tmp_path):
    (tmp_path / "answers.yaml").write_bytes("- type: E\n  reply: 请先升级到最新版本，然后重试。\n".encode("gbk"))

    assert load_answers(tmp_path / "answers.yaml")[0].reply == "请先升级到最新版本，然后重试。"


def test_an_answers_file_with_every_entry_commented_out_has_no_answers(tmp_path):
    (tmp_path / "answers.yaml").write_text("# - type: KeyError\n")

    assert load_answers(tmp_path / "answers.yaml") == []


@pytest.mark.parametrize("text", ["- type:\xa0KeyError\n  reply: x\n", "- type: KeyError\n\treply: x\n"])
def test_a_blank_that_yaml_does_not_take_is_named(tmp_path, text):
    (tmp_path / "answers.yaml").write_text(text, "utf-8")

    with pytest.raises(UserError, match="YAML needs plain spaces"):
        load_answers(tmp_path / "answers.yaml")


def test_a_number_may_be_grouped_with_a_no_break_space(read):
    assert read("number;title\n1\xa0208;t\n")[0].number == 1208
