import pytest

from classifier.settings import FrameRules
from classifier.traces import mask, read

KILN = "/srv/venv/lib/python3.11/site-packages/kiln/firing.py"
JSON = "/usr/lib/python3.11/json/decoder.py"


def traceback(error, *frames):
    """Each frame is "file function"."""
    places = (frame.rsplit(" ", 1) for frame in frames)
    lines = [f'  File "{file}", line {len(file)}, in {function}\n    work()\n' for file, function in places]
    return f"Traceback (most recent call last):\n{''.join(lines)}{error}\n"


def in_kiln(error):
    return traceback(error, "run.py <module>", f"{KILN} fire")


def because(cause, effect):
    return f"{cause}\nThe above exception was the direct cause of the following exception:\n\n{effect}"


SAME = {
    "Windows": (in_kiln("KeyError: 'a'"), traceback("KeyError: 'a'", r"C:\Py\Lib\site-packages\kiln\firing.py fire")),
    "source checkout": (in_kiln("KeyError: 'a'"), traceback("KeyError: 'a'", "/home/ann/kiln/src/kiln/firing.py fire")),
    "Python 2's wording": (in_kiln("KeyError: u'a'"), in_kiln("KeyError: 'a'")),
    "a suggestion": (
        in_kiln("AttributeError: 'Pot' object has no attribute 'rm'"),
        in_kiln("AttributeError: 'Pot' object has no attribute 'rm'. Did you mean: 'rim'?"),
    ),
    "shapes": (in_kiln("ValueError: got (3, 4)"), in_kiln("ValueError: got (8, 3, 224)")),
    "the user's file": (
        in_kiln("OSError: [Errno 2] No such file or directory: 'a.csv'"),
        in_kiln(r"OSError: [Errno 2] No such file or directory: 'C:\\My Data\\b.csv'"),
    ),
    "a comprehension's frame": (in_kiln("KeyError: 1"), traceback("KeyError: 1", f"{KILN} fire", f"{KILN} <listcomp>")),
    "a debugger": (in_kiln("KeyError: 1"), traceback("KeyError: 1", f"{KILN} fire", "/ide/pydevd/trace.py dispatch")),
    "any script that lacks a module": (
        traceback("ModuleNotFoundError: No module named 'kiln'", "a.py <module>"),
        traceback("ImportError: No module named kiln", "b.py <module>", "b.py load"),
    ),
    "where a recursion stops": (
        traceback("RecursionError: maximum recursion depth exceeded", *[f"{KILN} cool", f"{KILN} rest"] * 4),
        traceback(
            "RecursionError: maximum recursion depth exceeded in comparison", *[f"{KILN} rest", f"{KILN} cool"] * 5
        ),
    ),
}
DIFFERENT = {
    "key": (in_kiln("KeyError: 'cone 6'"), in_kiln("KeyError: 'glaze'")),
    "module": (in_kiln("ImportError: No module named 'h5py'"), in_kiln("ImportError: No module named 'h2py'")),
    "dtype": (in_kiln("TypeError: no kernel for float16"), in_kiln("TypeError: no kernel for float64")),
    "link": (
        in_kiln("OSError: cannot reach https://a.example/x"),
        in_kiln("OSError: cannot reach https://b.example/y"),
    ),
    "library": (in_kiln("KeyError: 1"), traceback("KeyError: 1", KILN.replace("kiln", "forge") + " fire")),
    "root cause": (
        because(in_kiln("KeyError: 1"), in_kiln("OSError: failed")),
        because(in_kiln("IndexError: 1"), in_kiln("OSError: failed")),
    ),
    "caller of the standard library": (
        traceback("ValueError: bad", f"{KILN} fire", f"{JSON} decode"),
        traceback("ValueError: bad", f"{KILN} cool", f"{JSON} decode"),
    ),
    "scripts that say nothing": (
        traceback("AssertionError", "a.py <module>"),
        traceback("AssertionError", "b.py <module>"),
    ),
}


@pytest.mark.parametrize("difference", SAME)
def test_fingerprint_ignores(difference):
    first, second = map(read, SAME[difference])
    assert first.fingerprint == second.fingerprint is not None


@pytest.mark.parametrize("difference", DIFFERENT)
def test_fingerprint_keeps(difference):
    assert len({read(text).fingerprint for text in DIFFERENT[difference]} - {None}) == 2


@pytest.mark.parametrize("rules", [FrameRules(tool=("*/kiln/*",)), FrameRules(standard=("FIRE",))])
def test_added_rules_move_the_culprit(rules):
    text = traceback("KeyError: 1", "/srv/site-packages/studio/jobs.py start", f"{KILN} fire")
    assert (read(text).crash.package, read(text, rules).crash.package) == ("kiln", "studio")


def test_added_rule_makes_a_folder_a_library():
    text = traceback("KeyError: 1", "/srv/app/main.py <module>", "/srv/app/jobs.py start")
    assert read(text).crash.frame_keys == ("jobs.py:start",)
    assert read(text, FrameRules(library=("/srv/app/jobs*",))).crash.frame_keys == ("app/jobs.py:start",)


def test_frame_keys_collapse_recursion():
    text = traceback("RecursionError: deep", "run.py <module>", *[f"{KILN} cool", f"{KILN} rest"] * 9, f"{JSON} decode")
    assert read(text).crash.frame_keys == ("kiln/firing.py:cool", "kiln/firing.py:rest")


@pytest.mark.parametrize(
    "noise", ["Exception ignored in: <function Pot.__del__>\n" + in_kiln("TypeError: x"), in_kiln("KeyboardInterrupt")]
)
def test_main_crash_is_not_the_noise_before_it(noise):
    assert read(f"{noise}\n{in_kiln('KeyError: 1')}").crash.trace.type == "KeyError"


@pytest.mark.parametrize(
    ("message", "masked"),
    [
        ("<Pot object at 0x7f3a> is cracked", "<Pot object at <address>> is cracked"),
        ("tried to allocate 2.50 GiB on cuda:0", "tried to allocate <n> on cuda:<n>"),
        ("expected [8, 3] and float32", "expected <shape> and float32"),
        ("cannot read /home/ann/pots.csv today", "cannot read <path> today"),
        ("/usr/lib/libglaze.so: undefined symbol", "libglaze.so: undefined symbol"),
        ("could not convert string to float: 'hot'", "could not convert string to float: <value>"),
        ("404 for https://a.example/pots?token=abc", "<n> for https://a.example/pots"),
    ],
)
def test_mask(message, masked):
    assert mask(message) == masked


def test_reason_given_by_native_code_counts():
    def failed(reason):
        stack = "PaddlePaddle Call Stacks:\n0  0x7fa1b20c41d6p paddle::MulOp::InferShape() + 4\n"
        return read(in_kiln("EnforceNotMet: Invoke operator mul error.") + f"C++ Callstacks:\n{reason}\n{stack}")

    assert failed("Width 3 is not 4").fingerprint == failed("Width 8 is not 2").fingerprint
    assert failed("Width 3 is not 4").fingerprint != failed("Tensor is empty").fingerprint


def test_error_printed_before_an_empty_panic_counts():
    panic = "\nthread 'main' panicked at 'explicit panic', src/report.rs:8"
    assert read(f"error: no such glaze{panic}").fingerprint != read(f"error: the shelf is full{panic}").fingerprint


def test_the_title_picks_among_unrelated_crashes():
    text = f"First:\n{in_kiln('KeyError: 1')}\nI mended that, and now:\n{in_kiln('TimeoutError: no lock')}"

    assert read(text, title="It stops").crash.trace.type == "KeyError"
    assert read(text, title="TimeoutError while firing").crash.trace.type == "TimeoutError"


def test_line_numbers_from_a_log_viewer_change_nothing():
    text = in_kiln("KeyError: 'shelf'")
    numbered = "\n".join(f"{number} {line}" for number, line in enumerate(text.splitlines(), 98))

    assert read(numbered).traces == read(text).traces


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("报错 ValueError: no such column: digest 怎么办", "no such column: digest"),
        ("OSError: [WinError 2] 系统找不到指定的文件", "[WinError 2] 系统找不到指定的文件"),
    ],
)
def test_chinese_prose_after_an_english_message_is_no_part_of_it(text, message):
    assert read(text).named_errors[0].message == message
