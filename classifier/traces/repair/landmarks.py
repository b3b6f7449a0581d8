"""Just enough about the formats for repairs to see where a trace's line begins."""

import re

# The start of a frame, or of a line that stands in for one.
FRAME_START = re.compile(
    r"""(?<![^\s|:\]>])(?:
        File\ (?:"|[~/<]|[A-Za-z]:\\)                           # File "app.py"
      | at\ (?:async\ |new\ )?[\w$.<>/`\[\]-]{1,300}+\ ?\(      # at org.example.App.main(
      | (?:frame\ )?\#\d{1,5}:?\ +(?:0x|[A-Za-z_/<{\[])         # frame #0: c10::Error
      | @\ +0x                                                  # @ 0x7f52c079c9fd
      | \d{1,4}:?\ +(?:0x[0-9a-f]{4}|[\w<]{1,60}+::)            # 4: main::width
      | -{1,8}>\ ?\d                                            # ----> 2 print(x)
      | Cell\ In\ ?\[
      | goroutine\ \d+\ \[
      | (?:thread|task)\ '
      | (?:from\ )?(?:[A-Z]:)?[^\s:]{1,300}+:\d+(?::in\ |:?\ in\ |\ \+0x|(?<=\d):\ ?$)   # cart.py:3: in total
    )""",
    re.VERBOSE,
)

# The start of any other line that a runtime prints: a heading, or an exception.
HEADING_START = re.compile(
    r"\s*+(?:Traceback \(|During handling|The above exception|Caused by|Stack trace|stack backtrace|note: |```"
    r"|(?:Current t|T)hread 0x|\[Previous line|\.\.\. \d|at \S+:\d|E   |[-=_*+]{3}.*[-=_*+]{3}|_ _ _ "
    r"|(?:\w+\.)*+[A-Z]\w+(?:Error|Exception|Interrupt)(?::|$))"
)
