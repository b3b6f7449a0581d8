"""A fingerprint follows the cause of a crash, and neither the code that reported it nor what changes between runs."""

import pytest

from classifier.traces import mask, read
from tests.traces.damage import flattened
from tests.traces.test_fingerprint import KILN, because, in_kiln, traceback

HOST = "/srv/venv/lib/python3.11/site-packages/studio/host.py"


def in_host(error):
    return traceback(error, f"{HOST} start")


def gdb(*functions):
    return "".join(f"#{n}  0x00007f00a{n} in {name} () from /opt/libkiln.so\n" for n, name in enumerate(functions))


def goroutine(*functions):
    return "panic: boom\n\ngoroutine 1 [running]:\n" + "".join(f"{f}(0x1)\n\t/src/a.go:7 +0x1\n" for f in functions)


def java(*errors):
    return "Caused by: ".join(f"{error}\n\tat {function}(A.java:3)\n" for error, function in errors)


BUILD_FAILED = in_host("RuntimeError: Error building extension 'glaze'")
COMMAND_FAILED = in_host("subprocess.CalledProcessError: Command '['make']' returned non-zero exit status 2.")
DEVICE_FAILED = in_kiln("RuntimeError: CUDA error: device-side assert triggered")
NOT_STARTED = in_host("RuntimeError: The oven did not start. See root cause above.")
OWN = ("/work/pots/kiln/firing.py fire",)

# A paste with `{}` where its cause stands, and two causes
CAUSES = {
    "gcc": ("a.c:3:9: error: {}\n" + BUILD_FAILED, "'cone' undeclared", "too few arguments"),
    "missing header": ("a.c:1:1: fatal error: {}: No such file or directory\n" + COMMAND_FAILED, "x/a.h", "x/b.h"),
    "MSVC": ("a.cpp(3): error C2065: {}\n" + COMMAND_FAILED, "'cone': undeclared", "'peak': undeclared"),
    "nvcc": ("nvcc fatal   : {}\n" + BUILD_FAILED, "Unsupported architecture", "Unknown option"),
    "linker": ("ld: cannot find {}\ncollect2: error: ld returned 1 exit status\n" + COMMAND_FAILED, "-lclay", "-lash"),
    "CMake": ("CMake Error at CMakeLists.txt:4 (message):\n  {}\n\n" + COMMAND_FAILED, "No clay", "No compiler"),
    "setuptools": ("a.c:3:9: error: {}\n" + in_host("CompileError: command 'gcc' failed"), "no cone", "no peak"),
    "node-gyp": (
        "../a.cc:3:9: error: {}\nError: `make` failed with exit code: 2\n    at onExit (/n/node_modules/gyp/b.js:1:2)",
        "no cone",
        "no peak",
    ),
    "build script": (
        "a.c:3:9: error: {}\nthread 'main' panicked at build.rs:9:5:\ncommand did not execute successfully",
        "no cone",
        "no peak",
    ),
    "device assertion": ("a.cu:9: f: block: [0,0,0] Assertion `{}` failed.\n" + DEVICE_FAILED, "i < size", "p >= 0"),
    "device operator": (
        in_kiln("RuntimeError: An inner error occurred. The current working operator name is {}."),
        "Gather",
        "Softmax",
    ),
    "device log": (in_kiln("RuntimeError: Sync stream failed\nEZ1001: {}"), "dtype is unsupported", "shapes differ"),
    "collective": (in_kiln("DistBackendError: NCCL error in: a.cpp:9\nLast error:\n{}"), "No socket", "Duplicate GPU"),
    "launcher's signal": (in_host("ChildFailedError:\n=========\nRoot Cause:\n  exitcode : {} (pid: 7)"), "-9", "-6"),
    "long command": (
        in_host(f"CalledProcessError: Command '{'fire ' * 30}' died with <Signals.{{}}: 9>."),
        "SIGKILL",
        "SIGBUS",
    ),
    "schema's field": (in_kiln("ValidationError: not a number\n\nFailed validating 'type' in {}:"), "peak", "cone"),
    "Rust in a debugger": (gdb("task_fail", "switch_stack", "sys::begin_unwind", "{}"), "kiln::fire", "kiln::cool"),
    "last helper": (gdb("abort", "kiln_fail", "{}", "main"), "fire", "cool"),
    "exit code": (in_host("RuntimeError: the oven stopped with exit code {}"), "137", "139"),
    "launcher's child": (traceback("{}", *OWN) + in_host("ChildFailedError: fire.py FAILED"), "KeyError: 1", "OSError"),
    "root cause above": (traceback("{}", *OWN) + NOT_STARTED, "KeyError: 1", "OSError: full"),
    "root cause below": (NOT_STARTED + traceback("{}", *OWN), "KeyError: 1", "OSError: full"),
    "root cause logged": ("[worker] {}\n" + NOT_STARTED, "KeyError: 1", "OSError: full"),
    "root cause in another block": ("```\n{}\n```\nthen\n```\n" + NOT_STARTED, "KeyError: 1", "OSError: full"),
    "dead worker": (traceback("{}", *OWN) + in_host("RuntimeError: Worker 2 died"), "KeyError: 1", "OSError"),
    "abort helper": (gdb("waitpid", "run_debugger", "kiln_abort", "{}", "main"), "fire", "cool"),
    "signal handler": (gdb("log_frames", "kiln::CrashHandler", "{}", "main"), "fire", "cool"),
    "own assertion": ("a.c:9: KILN_ASSERT({}) failed\n" + gdb("kiln_abort", "fire"), "hot", "shut"),
    "own words": ("a.c:9: {}\n" + gdb("kiln_abort", "fire"), "the door is open", "no fuel"),
    "Go's helper": (goroutine("kiln/base.Fatalf", "kiln.{}"), "Fire", "Cool"),
    "Go's second panic": (goroutine("kiln.tidyUp", "panic", "kiln.{}"), "Fire", "Cool"),
    "Python's helper": (traceback("SystemError: stop", f"{KILN} {{}}", f"{KILN} _die"), "fire", "cool"),
    "Java's helper": (
        "kiln.Oops: no\n\tat kiln.Checks.throwIfBad(A.java:3)\n\tat kiln.Kiln.{}(A.java:9)",
        "fire",
        "cool",
    ),
    "stripped library": ("signal 11 (SIGSEGV)\n#00 pc {} /data/app/libkiln.so\n", "0001a2c4", "0003f000"),
    "validated field": (in_kiln("ValidationError: 1 validation error for Plan\n{}\n  Field required"), "peak", "cone"),
    "validator's reason": (in_kiln("ValidationError: 2 validation errors for Plan\npeak\n  {}"), "Too hot", "Missing"),
    "list of faults": (in_kiln("ConfigError: The plan has faults:\n\nERRORS:\n{}"), "no peak", "no cone"),
    "faults as data": (
        'ZodError: [\n  {\n    "code": "custom",\n    "path": ["{}"]\n  }\n]\n    at parse (/a/plan.js:1:2)',
        "peak",
        "cone",
    ),
    "faults as bullets": (in_kiln("ValueError: The plan is invalid\n - {}"), "no peak", "no cone"),
    "options schema": (
        "ValidationError: Invalid options object. Kiln has options that do not match the API schema.\n - {}\n"
        "    at validate (/a/node_modules/schema/v.js:1:2)",
        "options.peak should be a number",
        "options has an unknown property",
    ),
}


@pytest.mark.parametrize("kind", CAUSES)
def test_different_causes_are_kept_apart(kind):
    paste, *causes = CAUSES[kind]
    assert len({read(paste.replace("{}", cause)).fingerprint for cause in causes} - {None}) == 2


def test_a_title_that_names_the_notice_does_not_hide_the_cause():
    text = traceback("KeyError: 1", *OWN) + NOT_STARTED
    assert read(text, title="RuntimeError: The oven did not start").crash.trace.type == "KeyError"


def test_a_devices_error_comes_before_the_notice_that_follows_it():
    text = in_kiln("OSError: The inner error is reported as above.") + NOT_STARTED
    assert read(text, title="RuntimeError: The oven did not start").crash.trace.type == "OSError"


def test_an_error_that_speaks_for_itself_takes_no_reason_from_the_log():
    assert (
        read("a.c:3:9: error: no cone\n" + in_kiln("KeyError: 1")).fingerprint
        == read(in_kiln("KeyError: 1")).fingerprint
    )


def bundle(name):
    return f"Error: no glaze\n    at show (https://pots.example/assets/{name}:4:120)"


def installed_in(folder):
    return traceback("KeyError: 1", "run.py <module>", f"{folder}/kiln/firing.py fire")


FAULT = in_kiln("OSError: the shelf is full")
ONE_CRASH = {
    "bundle hashes": [
        bundle(name)
        for name in (
            *("app.js", "app-Bq_xT-9k.js", "app-CwzPLmQa.js", "app-5HQ2ZK7M.js", "app.3f9a2c.js", "app-Dhkqmwzt.js"),
            *("app-0a1b2c3d4e5f6a7b.js", "app.js?v=9f2c"),
        )
    ],
    "placeholders": [
        installed_in(folder)
        for folder in ("/v/site-packages", "<venv>/site-packages", "<site-packages>", "...", "$ENV", "/home/***", "[x]")
    ],
    "placeholders in a message": [
        in_kiln(f"OSError: cannot read {folder}/pots/a.csv today")
        for folder in ("/home/ann", "<home>", "/home/[user]", "$HOME", "/home/<me>")
    ],
    "hosts": [
        FAULT,
        in_host(f"RuntimeError: {FAULT}"),
        in_host(f"RemoteError: Step 3 raised:\n{FAULT}"),
        in_host(f"RemoteError: step 3 went wrong, {FAULT}"),
        in_host(f"ProcessRaisedException:\n\n-- Process 1 terminated with the following error:\n{FAULT}"),
        in_host(f"RuntimeError: {FAULT!r}"),
        because(FAULT, in_host("RuntimeError: OSError: the shelf is full")),
        because(FAULT, in_host("RuntimeError: Worker failed to start")),
    ],
    "Java's hosts": [
        java(("kiln.FullException: no room", "kiln.Shelf.add")),
        java(
            ("java.lang.reflect.InvocationTargetException", "a.Host.call"),
            ("kiln.FullException: no room", "kiln.Shelf.add"),
        ),
        java(
            ("a.ExecutionException: kiln.FullException: no room", "a.Host.get"),
            ("kiln.FullException: no room", "kiln.Shelf.add"),
        ),
    ],
    "refused values": [
        in_kiln(f"ValidationError: 1 validation error for Plan\npeak\n  Not a number [type=int, input_value='{value}']")
        for value in ("hot", "warm")
    ],
    "build folders": [f"{place}: error: no cone\n{BUILD_FAILED}" for place in ("/tmp/x/a.c:3:9", "src/a.c:14:1")],
}


@pytest.mark.parametrize("kind", ONE_CRASH)
def test_one_crash_has_one_fingerprint(kind):
    first, *others = (read(text).fingerprint for text in ONE_CRASH[kind])
    assert first is not None
    assert others == [first] * len(others)


@pytest.mark.parametrize(
    "message",
    [
        *(
            "no pot xTq-Zr8wKpB",
            "no pot req_8fK2mQx91LpZ",
            "no pot 01HV3K8Q9ZJ4X7M2",
            "no pot k2x9q1z7",
            "no pot wQzRbTkXpe",
        ),
        *("[shop] Xa_jenozKc: sold", "request id: ab12cd", "pod kiln-7d9f8b6c5-x2k4p", "[shop] ph5e81: sold"),
    ],
)
def test_a_random_id_is_masked(message):
    assert "<id>" in mask(message)


@pytest.mark.parametrize(
    "name",
    [
        *("Conv2DBackpropInput", "T5ForQA", "float8_e4m3fn", "IQ2_XXS", "Qwen2_5_VLConfig", "getElementById", "X509v3"),
        *("[onnx] MatMul: failed", "[plan] peak: too high", "use-fetchData.js", "crypto-sha256.js", "_ZN4kiln4fireEv"),
        *("PyGILState_Ensure", "cuMemGetInfo_v2", "isNaNOrInf", "GPT2LMHeadModel", "valid float16", "w8a8_int8"),
    ],
)
def test_a_name_is_not_taken_for_an_id(name):
    assert mask(name) == name


@pytest.mark.parametrize(
    "ending",
    [
        "KeyError: 'cone'\nretrying later",
        "TypeError: 'Pot' object is not iterable\nshelf 3 done",
        "OSError: THE KILN IS FULL !\nFound pot 12\nTake one out",
        "OSError: full\n## Environment\n- Debian",
        "OSError: full\n 40%|####| 4/10",
        "OSError: full\n2025-01-02 10:00:00 shutting down",
        "OSError: full\nann@shed:~$ ls",
        "OSError: full\nThe next firing is at noon",
        "TypeError: cannot mix\n{'ash': 3}",
        "ValueError: bad plan (peak=3,\ncone=4)",
        "ValidationError: 1 validation error for Plan\npeak\n  Field required [type=missing]\n    For more, visit us",
    ],
)
def test_flattening_keeps_the_fingerprint(ending):
    assert read(flattened(in_kiln(ending))).fingerprint == read(in_kiln(ending)).fingerprint


@pytest.mark.parametrize("source", ["peak=peaks[cone],", "'it isn\\'t hot '"])
def test_flattened_source_does_not_hide_the_exception(source):
    text = in_kiln("OSError: it isn't lit").replace("work()", source)
    assert read(flattened(text)).crash.trace.type == "OSError"


def test_a_flattened_block_quote_is_split_again():
    quoted = "".join(
        f"> {line}\n" for line in traceback("OSError: full\nretry", f"{HOST} start", f"{KILN} fire").splitlines()
    )
    assert read(flattened(quoted)).fingerprint == read(quoted).fingerprint
