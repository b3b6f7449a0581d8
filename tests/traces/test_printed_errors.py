"""Errors that a compiler or a command-line tool printed with no stack."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from classifier.traces import read
from tests.traces.damage import damaged
from tests.traces.snapshots import PRINTED, SAMPLES
from tests.traces.test_damage import seeded

RETRIES = PRINTED["printed/retries"]
EXAMPLE = PRINTED["printed/compiler-example"]


def fingerprint(text):
    found = read(text).fingerprint
    assert found, text
    return found


@seeded
@given(
    st.sampled_from(sorted(PRINTED)),
    st.sampled_from([[], ["ci"], ["docker build"], ["journal"], ["unindented"], ["double-spaced"]]),
    st.sampled_from([[], ["colours"], ["html"], ["html page"]]),
    st.sampled_from([[], ["fenced"], ["quoted"], ["chinese"]]),
    st.sampled_from([[], ["crlf"]]),
)
def test_fingerprint_survives_damage(name, margin, escape, surrounding, endings):
    text = PRINTED[name]
    assert read(damaged(text, margin + escape + surrounding + endings)).fingerprint == fingerprint(text)


@pytest.mark.parametrize("name", ["retries", "caused-by-blocks"])
def test_a_flattened_chain_keeps_its_fingerprint(name):
    text = PRINTED[f"printed/{name}"]
    assert fingerprint(damaged(text, ["flattened"])) == fingerprint(text)


@seeded
@given(
    st.sampled_from(
        [
            "error: project {0} declares two glazes for one firing",
            "error: environment `{0}` has no thermocouple attached to its kiln",
            "error: Unable to stack '{0}' on a shelf that is still glowing",
            "error: Failed to load {0}: the recipe mixes grams and ounces",
            "error: the recipe in recipes/{0}.csv mixes grams and ounces",
            "$ kiln fire {0}\nerror: {0} would melt at this cone on the upper shelf",
            "fn {0}() {{}}\nerror: internal compiler error: no register left for {0} after inlining",
            "error[E0382]: use of moved value: `{0}`\n --> src/main.rs:3:5\n3 |  kiln::fire({0});\n\nlet {0} = 1;",
            "thread 'main' panicked at src/a.rs:3:5:\nbyte index 3 is not a char boundary; it is inside 'é' of `{0}`",
        ]
    ),
    st.from_regex(r"[bdgkz][aeiou][kz][aeiou]{1,2}(?:_[a-z]{2,5}|[0-9])?", fullmatch=True),
)
def test_a_name_that_the_user_chose_does_not_split_a_crash(template, name):
    assert fingerprint(template.format(name)) == fingerprint(template.format("teapot"))


def test_the_innermost_cause_counts_however_it_is_wrapped():
    others = [
        "  × Failed to download `raku==2.0`\n  ╰─▶ invalid peer certificate: UnknownIssuer",
        "error: Failed to sync: could not reach the index: invalid peer certificate: UnknownIssuer",
    ]
    assert {fingerprint(text) for text in others} == {fingerprint(RETRIES)}
    assert [error.is_telling for error in read(RETRIES).errors] == [True, False]


@pytest.mark.parametrize(
    ("text", "old", "new"),
    [
        (RETRIES, "UnknownIssuer", "Expired"),
        (PRINTED["printed/cause-lines"], "peek", "soak"),
        (PRINTED["printed/caused-by-numbers"], "open the thermocouple", "write the firing log"),
        (PRINTED["printed/compiler-library"], "`peak`", "`hold`"),
        ("error: package metadata is missing from the glaze archive", "metadata", "name"),
        (EXAMPLE, 'kiln::peak("raku")', "shelf.height"),
        ("error: environment variable `KILN_HOME` must point to a writable shelf", "HOME", "CACHE"),
        (EXAMPLE, "Celsius", "Kelvin"),
    ],
)
def test_look_alikes_are_kept_apart(text, old, new):
    assert fingerprint(text) != fingerprint(text.replace(old, new))


@pytest.mark.parametrize(
    "text",
    [
        "error: Request failed after 3 retries",
        "error: Failed to build `bowl`\n  Caused by: Request failed after 3 retries",
        "error: the compiler unexpectedly panicked. this is a bug.\nerror: Please report a bug to the kiln maintainers",
        "error: could not compile `bowl`\n\nCaused by:\n  process didn't exit successfully: `rustc bowl.rs`",
        "error: linking with `cc` failed: exit status: 1",
        "error: No such file or directory (os error 2)",
        "error[unresolved-import]: Cannot resolve imported module `kiln.glazes`\n --> bowl.py:1:8",
        'bowl.py:400: error: Incompatible default for argument "cone" of the kiln  [assignment]',
        "error: Failed to parse bowl.py: unterminated glaze literal near the shelf",
        "src/main.rs:3:5: error: the type of this value must be known in this context",
        "Cause: the thermocouple wiring shorts under heavy load",
        "Error: I cannot get my kiln schedule to load on startup",
        "  error: function(reason, kiln) {\n    showDialog(reason);",
    ],
)
def test_wrappers_findings_and_talk_are_no_crash(text):
    assert read(text).crash is None


def test_a_refused_command_line_is_the_reporters_own():
    text = "error: unexpected argument '--soak' found\n\nUsage: {} [OPTIONS]"
    assert read(text.format("kiln")).crash.in_reporters_code
    assert fingerprint(text.format("kiln")) != fingerprint(text.format("bowl"))


def test_a_stack_outranks_a_printed_error_unless_it_is_the_reporters_own():
    own = "Traceback (most recent call last):\n  File \"bowl.py\", line 2, in <module>\nNameError: name 'x'\n"
    assert fingerprint(f"{RETRIES}\n{SAMPLES['python-2.7']}") == fingerprint(SAMPLES["python-2.7"])
    assert fingerprint(f"{own}\n{RETRIES}") == fingerprint(f"{EXAMPLE}\n{RETRIES}") == fingerprint(RETRIES)
