"""Which frame is the culprit, and whether a crash is the project's or the reporter's own."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from classifier.settings import FrameRules
from classifier.traces import read
from tests.traces.damage import damaged, prefixed
from tests.traces.snapshots import SAMPLES
from tests.traces.test_damage import seeded

HOOKS = ["kiln::report::install::{{closure}}", "std::backtrace::Backtrace::create", "<unknown>", "kiln::log::flush"]
PLACEHOLDERS = [
    "<unknown>",
    "__mh_execute_header",
    "_mh_execute_header",
    "start_thread",
    "BaseThreadInitThunk",
    "clone",
]


def backtrace(*functions):
    return "stack backtrace:\n" + "".join(f"  {n}: {function}\n" for n, function in enumerate(functions))


def panic(message, *functions, site="crates/kiln/src/shelf.rs"):
    return f"thread 'main' panicked at {site}:231:9:\n{message}\n{backtrace(*functions) if functions else ''}"


@seeded
@given(st.lists(st.sampled_from(HOOKS), max_size=4))
def test_a_panic_hook_is_never_the_culprit(hooks):
    machinery = ["std::panicking::rust_panic_with_hook", "rust_begin_unwind", "core::panicking::panic_fmt"]
    text = panic("attempt to subtract with overflow", *hooks, *machinery, "kiln::shelf::top", "kiln::main")
    assert read(text).crash.culprit.function == "kiln::shelf::top"


@seeded
@given(st.lists(st.sampled_from(PLACEHOLDERS), max_size=5))
def test_a_backtrace_with_no_symbols_adds_nothing(placeholders):
    stack = ["<unknown>", *placeholders]
    message = "attempt to subtract with overflow"
    assert read(panic(message, *stack)).fingerprint == read(panic(message)).fingerprint
    assert read(backtrace(*stack)).fingerprint is None


def test_an_assertion_in_another_crates_constructor_is_its_callers_fault():
    stack = ["rust_begin_unwind", "cones::Range::new", "kiln::shelf::top"]
    crash = read(panic("assertion failed: low <= high", *stack, site="crates/cones/src/range.rs")).crash
    assert crash.culprit.function == "kiln::shelf::top"


def test_an_error_that_was_printed_before_a_panic_is_one_crash_with_or_without_a_backtrace():
    text = "error: internal compiler error: no cone for glaze\n" + panic("Box<dyn Any>", site="src/diagnostic.rs")
    assert read(text).crash.culprit is None
    assert read(text).fingerprint == read(text + backtrace("rust_begin_unwind", "kiln::fire")).fingerprint


def python(*places):
    frames = "".join(f'  File "{file}", line {line}, in <module>\n' for file, line in places)
    return f"Traceback (most recent call last):\n{frames}TypeError: too hot"


def go(function, line):
    return f"panic: too hot\n\ngoroutine 1 [running]:\n{function}()\n\t/srv/kiln/a.go:{line} +0x1d"


@pytest.mark.parametrize(
    ("text", "is_the_reporters"),
    [
        (python(("/home/user/bowl.py", 4)), True),
        (python(("<stdin>", 1), ("/usr/lib/python3.12/typing.py", 900)), True),
        (python(("/home/user/bowl.py", 4), ("/v/site-packages/kiln/firing.py", 12)), False),
        (python(("/home/user/bowl.py", 4), (f"/home/user/.cache/{'3f' * 20}/recipe.py", 12)), False),
        (python(("/home/user/bowl.py", 4)).replace("<module>", "fire"), False),
        (python(("/opt/Kiln Studio/studio.py", 1400)), False),
        ("thread 'main' panicked at src/main.rs:8:5:\ntoo hot", True),
        ("thread 'main' panicked at crates/kiln/src/main.rs:8:5:\ntoo hot", False),
        ("thread 'main' panicked at 'called `Option::unwrap()` on a `None` value', src/libcore/option.rs:3", True),
        (go("main.main", 9), True),
        (go("example.org/kiln.Fire", 9), False),
        ("java.lang.Error: hot\n at Bowl.main(Bowl.java:3)", True),
        ("java.lang.Error: hot\n at org.kiln.Shelf.top(Shelf.java:3)\n at Bowl.main(Bowl.java:3)", False),
        ("Unhandled exception:\nhot\n#0      main (package:bowl/main.dart:3:5)", True),
        (SAMPLES["dart"], False),
        (SAMPLES["gdb"], False),
    ],
)
def test_whose_code_crashed(text, is_the_reporters):
    assert read(text).crash.in_reporters_code == is_the_reporters


def test_a_maintainer_can_claim_a_script_for_the_project():
    assert not read(python(("/opt/studio.py", 4)), FrameRules(library=("*/studio.py",))).crash.in_reporters_code


@seeded
@given(
    st.sampled_from(["flutter-banner", "flutter-editor"]),
    st.sampled_from(["", "flutter: ", "I/flutter ( 4120): ", "I/flutter (24120): ", "[Android] I/flutter : "]),
    st.sampled_from([[], ["fenced"], ["quoted", "crlf"]]),
)
def test_one_flutter_crash_has_one_culprit_and_fingerprint_in_every_layout(name, prefix, damage):
    reading = read(damaged(prefixed(prefix)(SAMPLES[name]), damage))
    assert reading.crash.culprit.function == "ShelfView.build"
    assert reading.fingerprint == read(SAMPLES["flutter-logcat"]).fingerprint
