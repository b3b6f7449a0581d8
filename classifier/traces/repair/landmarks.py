"""Just enough about the formats for repairs to see where a trace's line begins."""

import re
from functools import lru_cache

FURTHEST_FRAME_START = 300

# The start of a frame, or of a line that stands in for one
_FRAME_START = re.compile(
    r"""(?<![^\s|:\]>])(?:
        File\ (?:"|[~/<]|[A-Za-z]:\\)                           # File "app.py"
      | at\ (?:async\ |new\ )?[\w$.<>/`\[\]-]++(?:\ ?\(|$)      # at org.example.App.main(
      | (?:frame\ )?\#\d{1,5}:?\ +(?:0x|[A-Za-z_/<{\[])         # frame #0: c10::Error
      | \#\d\d\ +pc\                                            # #00 pc 0003b1c4
      | \d{1,3}\ +[A-Za-z][\w.+-]*+\s+0x[0-9a-f]{8}             # 0   Kiln    0x1023a41c8
      | [\w$.<>]++@[\w./:-]++(?<=\d)$                           # fire@index.android.bundle:412:1093
      | \S++(?<=\):)(?<!\(\):)\ [\w<]\w*+>?$                    # /srv/kiln.py(31): fire
      | [\w:/.-]++(?<=\.dart)\ \d+:\d+\                         # package:kiln/shelf.dart 18:27  load
      | @\ +0x                                                  # @ 0x7f52c079c9fd
      | \d{1,4}:?\ +(?:0x[0-9a-f]{4}|[\w<]++::|<unknown>|__\w)  # 4: main::width
      | -{1,8}>\ ?\d                                            # ----> 2 print(x)
      | Cell\ In\ ?\[
      | goroutine\ \d+\ \[
      | (?:thread|task)\ '
      | (?:(?:\d+:\ )?from\ )?(?:[A-Z]:|<frozen\ )?[^\s:]++(?<!\d):\d++
        (?::in\ |:?\ in\ |\ \+0x|:\ ?$)                         # cart.py:3: in total
    )""",
    re.VERBOSE,
)
# Every frame has one of these, and they are far quicker to look for.
_FRAME_CLUE = re.compile(r"File |at |#\d|0x|::|-> ?\d|Cell In|goroutine|task '|thread '|:\d|\d\): |: [<_]")

# The start of any other line that a runtime prints: a heading, or an exception
HEADING_START = re.compile(
    r"\s*+(?:Traceback \(|During handling|The above exception|Caused by|Stack trace|stack backtrace|note: |```"
    r"|(?:Current t|T)hread 0x|\[Previous line|\.\.\. \d|at \S+:\d|E   |[-=_*+]{3}.*[-=_*+]{3}|_ _ _ |[╭╰]"
    r"|(?:\w+\.)*+(?:[A-Z]\w+(?:Error|Exception|Interrupt)$|[A-Z][a-z]+[A-Z]\w+: |[A-Z]\w*Error: ))"
)


def frame_start(line: str) -> int | None:
    """Where in the line a frame begins."""
    return _frame_start(line[:FURTHEST_FRAME_START])


def starts_with_frame(line: str) -> bool:
    start = frame_start(line)
    return start is not None and not line[:start].strip()


# Each repair asks about the same lines.
@lru_cache(maxsize=2048)
def _frame_start(line: str) -> int | None:
    frame = _FRAME_CLUE.search(line) and _FRAME_START.search(line, len(line) - len(line.lstrip()))
    return frame.start() if frame else None
