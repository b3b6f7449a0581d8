"""Measure the trace reader's speed, and that its time grows in line with its input.

    python benchmarks/traces.py [ISSUES.jsonl[.gz] ...]

Issue files, if given, are timed body by body. All times are CPU time.
The exit status is 1 if a typical body takes 1 ms or more, or ten times the input costs over twelve times as much.
"""

import statistics
import sys
import time
from collections.abc import Sequence
from pathlib import Path

from bot.issues.files import read_issues
from classifier.traces import read
from classifier.traces.repair import MAX_CHARACTERS

SLOWEST_TYPICAL_MS = 1.0
STEEPEST_GROWTH = 12.0
RUNS = 5
SIZES = (MAX_CHARACTERS // 100, MAX_CHARACTERS // 10, MAX_CHARACTERS)

SAMPLES = [path.read_text("utf-8") for path in sorted((Path(__file__).parents[1] / "tests/traces/samples").glob("*"))]
# One line of every format, so that no parser is skipped for want of a clue.
CLUES = (
    'Traceback (most recent call last): File "a.py", line 1, in f a.py:1: in f 0 0x7f00p frame #0: f @ 0x1 #0 0x1 '
    'Binary file "a" at a.B.c(B.java:1) at f (a.js:1:1) a.go:1 panicked at System.X a.rb:1:in `f\' #0 {main}\n'
    "At: #00 pc Thread 0 Crashed f@1:2\n#0 f (package:a/b.dart:1)\nerror: a\n"
)
REPEATED = {
    "one enormous line": 'File "a.py", line 1, in f g(x) ',
    "one enormous word": "a",
    "one dotted name": "a.B",
    "one path": "/a",
    "digits": "1",
    "headers": "Traceback (most recent call last):\n",
    "spaces": " ",
    "blank lines": "\n",
    "quotes": '"',
    "quote marks": "> ",
    "backslashes": "\\",
    "brackets": "[(<",
    'File "': 'File "',
    "at": "at a.b(",
    "exceptions": "a.KeyError: x ",
    "panics": "thread 'a' panicked at '",
    "log lines": '[rank1]: 2024-03-01 09:15:00   File "a.py", line 1, in f\n',
    "Android frames": "#00 pc 0001a2c4 /a.so (f(",
    "Apple frames": "0 A 0x1023a41c8 f ",
    "at signs": "f@a.b@1:",
    "report fields": 'Error type: KeyError\nError message: x\n  File "a.py", line 1, in f\n```\n',
    "lone frames": 'File "a.py", line 1, in f\n```\nx\n',
    "failed checks": "A_ASSERT(x Assertion `y\n#0 0x1 in f ()\n",
    "notices": 'File "a.py", line 1, in f\nOSError: command worker see a.c:1: error: x failed\n',
    "newest first": 'KeyError: 1\n  File "a.py", line 1, in f\nTraceback (most recent call last):\n',
    "Dart frames": "#0      A.b.<anonymous closure> (package:a/b.dart:1:2)\n<asynchronous suspension>\n",
    "broken Dart frames": "#0      A.b (package:a/b.dart:",
    "Flutter banners": "══╡ EXCEPTION CAUGHT BY A ╞══\nThe following _TypeError was thrown building A:\n",
    "error chains": "error: a failed\n\nCaused by:\n    0: b failed\n",
    "one endless chain": "  Caused by: error: a: b: ",
    "error lines": "a.c:1:2: error: no shelf\nerror[E0308]: no cone\n --> a.rs:1:2\n",
    "error trees": "  × Failed to build `a`\n  ├─▶ b gave an error\n  ╰─▶ c has no shelf\n",
    "a long log": "2024-03-01 09:15:00,123 INFO worker 7: step 12 of 90 took 1.5 s\n",
    "a log of errors": "2024-03-01 09:15:00,123 ERROR worker 7: cannot read /srv/a.csv, retrying\n",
    "every sample": "\n".join(SAMPLES),
}
# Apple's .ips report is JSON, which is read only when it is whole. Each of these grows one of its parts.
IPS_HEAD = '{"bug_type":"309"}\n{"faultingThread":0,"exception":{"type":"EXC_CRASH"},"usedImages":[{"name":"A"}],'
IPS = IPS_HEAD + '"threads":[%s]}'
IPS_FRAME = '{"imageIndex":0,"imageOffset":1,"symbol":"f"}'
IPS_PARTS = {
    ".ips frames": (IPS % '{"triggered":true,"frames":[%s{}]}', f"{IPS_FRAME},"),
    ".ips threads": (IPS % "%s{}", f'{{"frames":[{IPS_FRAME}]}},'),
    ".ips nesting": (IPS, "["),
}


def milliseconds(text: str, repeats: int = RUNS) -> float:
    started = time.process_time()
    for _ in range(repeats):
        read(text)
    return (time.process_time() - started) / repeats * 1000


def report_bodies(path: Path) -> bool:
    bodies = [record.body for record in read_issues(str(path))]
    timed = [(milliseconds(body), bool(read(body).traces)) for body in bodies]
    typical = statistics.median(ms for ms, _ in timed)
    with_trace = [ms for ms, has_trace in timed if has_trace] or [0.0]
    print(
        f"{path.name}: median {typical:.2f} ms, mean {statistics.mean(ms for ms, _ in timed):.2f} ms; "
        f"median {statistics.median(with_trace):.2f} ms for the {sum(found for _, found in timed)} with a trace"
    )
    return typical < SLOWEST_TYPICAL_MS


def report_growth(name: str, around: str, piece: str) -> bool:
    """Time the piece at each size. A machine's speed drifts, so sizes take turns and are compared within a run."""
    texts = [around % (piece * ((size - len(around)) // len(piece))) for size in SIZES]
    runs = [[milliseconds(text, SIZES[-1] // len(text) // 2 or 1) for text in texts] for _ in range(RUNS)]
    times = [statistics.median(column) for column in zip(*runs, strict=True)]
    growth = [statistics.median(run[step + 1] / run[step] for run in runs) for step in range(len(SIZES) - 1)]
    print(f"{name:20}", *(f"{ms:9.1f}" for ms in times), *(f"{ratio:7.1f}" for ratio in growth), flush=True)
    return max(growth) <= STEEPEST_GROWTH


def main(paths: Sequence[str]) -> int:
    typical = statistics.median(milliseconds(sample) for sample in SAMPLES)
    print(f"sample traces: median {typical:.2f} ms")
    held = [report_bodies(Path(path)) for path in paths]
    print(f"{'ms for':20}" + "".join(f"{size:10,}" for size in SIZES) + f"{'growth':>16}")
    held += [report_growth(name, f"{CLUES}%s", piece) for name, piece in REPEATED.items()]
    held += [report_growth(name, *part) for name, part in IPS_PARTS.items()]
    return 0 if all(held) else 1


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
