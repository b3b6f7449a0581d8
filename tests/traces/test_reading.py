import io

import pytest
from rich.console import Console

from bot.cli.output.traces import show_reading
from classifier.traces import read
from tests.traces.snapshots import SAMPLES


@pytest.mark.parametrize(
    "text",
    [
        "",
        'It prints "Traceback (most recent call last):" and closes.',
        'The bug is at File "kiln.py", line 3, in fire, I think. See also shelf.py in load().',
        "try:\n    fire()\nexcept KeyError:\n    traceback.print_exc()",
        ">>> fire(-1)\nTraceback (most recent call last):\n    ...\nValueError: too cold",
        "kiln.py:12: UserWarning: too hot\nkiln.py:14: error: Incompatible types\nkiln.c:3:5: error: no such type",
        "#1 open the door (twice)\n#2 call fire ()\n1: wait\n2: look\nWe met at noon (12:30) or at 10:30:00.",
    ],
)
def test_talk_is_not_a_trace(text):
    reading = read(text)
    assert (reading.traces, reading.crash, reading.fingerprint, reading.prose) == ((), None, None, text)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('File "a.py", line 3, in f q.get() raise Empty _queue.Empty any idea?', [("_queue.Empty", None, 1)]),
        ('File "a.py", line 3, in f raise Oops("no KeyError: x") Oops: no', [("Oops", "no", 1)]),
        ('  File "a.py", line 3, in f\n    s.connect()\nerror: refused', [("error", "refused", 1)]),
        ('  File "a.py", line 3, in f\n    g()\n##[error]OSError: full', [("OSError", "full", 1)]),
        (
            '[ERROR] KeyError: 1\nTraceback (most recent call last):\n  File "a.py", line 3, in f',
            [("KeyError", "1", 1)],
        ),
        ("Traceback (most recent call last):\n...\nOSError: full\nI am stuck.", [("OSError", "full", 0)]),
        (
            "NameError Traceback (most recent call last)\nin ()\n----> 1 pot\n\nNameError: pot",
            [("NameError", "pot", 1)],
        ),
        ("t.py:2: in test_a\n    assert 1 == 2\nE   assert 1 == 2", [("AssertionError", "assert 1 == 2", 1)]),
        (
            "a.AError: x\n at a.B.c(B.java:1)\nCaused by: a.Cold\n ... 1 more",
            [("a.AError", "x", 1), ("a.Cold", None, 0)],
        ),
        ("Uncaught Error: x\n    at f (app.js:58)", [("Error", "x", 1)]),
        ("KilnFault: x\n    at f (app.js:5:8)", [("KilnFault", "x", 1)]),
        ('File "a.py", line 4, in f\nraise Oops(\nValueError\n)\nOops: x', [("Oops", "x", 1)]),
        ('  File "a.py", line 4, in f\n    g()\n50%|#| 1/2 [00:01<00:01]KeyError: 1', [("KeyError", "1", 1)]),
        ("failed at 'no task', src/rt.rs:15", [(None, "no task", 1)]),
        (
            "Program terminated with signal SIGBUS, Bus error.\n#0  0x55 in f () at a.c:3\n"
            "(gdb) bt\n#0  0x55 in f () at a.c:3\n#1  0x56 in main () at a.c:7",
            [("SIGBUS", "SIGBUS, Bus error.", 2)],
        ),
    ],
)
def test_small_pastes(text, expected):
    assert [(trace.type, trace.message, len(trace.frames)) for trace in read(text).traces] == expected


def test_named_errors_come_from_the_title_and_the_prose():
    reading = read("I get `kiln.ConeError: too hot` at once.\nexcept OSError: pass", title="KeyError: 'raku'")
    assert [(it.type, it.message) for it in reading.named_errors] == [("KeyError", "'raku'"), ("ConeError", "too hot")]
    assert reading.traces == ()


def test_a_trace_is_not_also_a_named_error():
    assert [
        name for name, text in SAMPLES.items() if name.startswith(("java", "node", "php")) and read(text).named_errors
    ] == []
    assert read(SAMPLES["python-context"]).named_errors == []


def test_prose_keeps_the_words_and_the_exception():
    prose = read(f"Firing fails.\n{SAMPLES['python-2.7']}\nOn Debian.").prose
    assert (
        " ".join(prose.split()) == "Firing fails. Traceback (most recent call last): KeyError: 'porcelain' On Debian."
    )


def test_code_with_lines_of_one_length_is_not_taken_for_wrapping():
    code = "from kiln.firing import Schedule, peak_for, read_log\n"
    code += "from kiln.glazes import Celadon, Tenmoku, mixed_from\nfire()"
    assert code in read(f'```\n{code}\n```\n```\nFile "a.py", line 1, in f\nKeyError: 1\n```').prose


def shown(text):
    console = Console(file=io.StringIO(), width=160)
    show_reading(console, read(text))
    return console.file.getvalue()


def test_view_explains_the_fingerprint():
    text = shown(SAMPLES["python-standard-library"])
    assert "Culprit: read_log  /srv/pot/lib/site-packages/kiln/firing.py:18, in kiln" in text
    assert read(SAMPLES["python-standard-library"]).fingerprint in text
    assert "standard-library frames 3 no their caller is at fault" in " ".join(text.split())


def test_view_shows_markup_as_text_and_drops_control_characters():
    text = shown('File "[/b].py", line 1, in f\nKeyError: [red]hot\x07\x1bc')
    assert "[/b].py" in text
    assert "[red]hot" in text
    assert not {"\x07", "\x1b"} & set(text)


def test_view_without_a_trace():
    assert shown("KeyError: 'a'") == "No trace found.\nMentioned without frames: KeyError: 'a'\n"


def test_a_librarys_crash_comes_before_an_earlier_slip_in_the_reporters_own_code():
    slip = (
        "Traceback (most recent call last):\n  File \"/home/u/demo/run.py\", line 3, in <module>\nNameError: name 'x'\n"
    )
    crash = (
        'Traceback (most recent call last):\n  File "/home/u/demo/run.py", line 4, in <module>\n'
        "  File \"/venv/lib/python3.12/site-packages/widgets/ops.py\", line 9, in resize\nKeyError: 'size'\n"
    )

    assert read(f"{slip}\nI mended that, and now get:\n\n{crash}").fingerprint == read(crash).fingerprint
    assert read(f"{crash}\nand then:\n\n{crash.replace('size', 'mode')}").fingerprint == read(crash).fingerprint
