"""What happens to a trace on its way into an issue. Each function takes a text and gives a damaged one."""

import html
import json
import re
import textwrap


def each_line(text, change):
    return "\n".join(change(number, line) for number, line in enumerate(text.splitlines())) + "\n"


def prefixed(prefix):
    """`{n}` in the prefix changes from line to line, as a clock does."""
    return lambda text: each_line(text, lambda number, line: prefix.format(n=f"{number % 60:02}") + line)


def flattened(text):
    return " ".join(text.split()) + "\n"


def unindented(text):
    return each_line(text, lambda _, line: line.strip())


def double_spaced(text):
    return text.replace("\n", "\n\n")


def wrapped(width):
    def wrap(_, line):
        return "\n".join(line[start : start + width] for start in range(0, len(line), width))

    return lambda text: each_line(text, wrap)


def word_wrapped(text):
    return each_line(text, lambda _, line: textwrap.fill(line, 76, break_long_words=False, break_on_hyphens=False))


def markdown_eaten(text):
    return re.sub(r"\b__([a-z]+)__\b", r"\1", re.sub(r"<(?:module|lambda|listcomp|anonymous|init)>", "", text))


def coloured(text):
    return re.sub(r'"[^"\n]*"|\w+Error|(?<=line )\d+', "\x1b[1;35m\\g<0>\x1b[0m", text)


def html_escaped(text):
    return html.escape(text)


def html_page(text):
    return "<p>" + html.escape(text).replace(" ", "&nbsp;").replace("\n", "<br>") + "</p>\n"


def json_escaped(text):
    return json.dumps({"level": "error", "output": text.rstrip(), "code": 1}) + "\n"


def json_lines(text):
    return each_line(text, lambda _, line: json.dumps({"log": line + "\n", "stream": "stderr"}))


def crlf(text):
    return text.replace("\n", "\r\n")


def fenced(text):
    return f"It fails at once:\n```text\n{text}```\nIs this a KeyError of mine?\n"


def among_chinese(text):
    return f"运行时报错如下：\n{text}\n请问如何解决？\n"


LOGGERS = {
    "timestamp": prefixed("2024-03-01 09:15:{n},120 - pots.kiln - ERROR - "),
    "ci": prefixed("2024-03-01T09:15:{n}.1234567Z "),
    "compose": prefixed("kiln_1  | "),
    "rank": prefixed("[rank3]: "),
    "ray": prefixed("(Firing pid=881, ip=10.0.0.4) "),
    "journal": prefixed("Mar 01 09:15:{n} shed kiln[902]: "),
    "docker build": prefixed("#8 4.{n} "),
    "logcat": prefixed("03-01 09:15:{n}.120  902  902 E AndroidRuntime: "),
}
LAYOUTS = {
    "flattened": flattened,
    "unindented": unindented,
    "double-spaced": double_spaced,
    "wrapped at 80": wrapped(80),
    "word-wrapped": word_wrapped,
}
ESCAPES = {"html": html_escaped, "html page": html_page, "json": json_escaped, "json lines": json_lines}
SURROUNDINGS = {"fenced": fenced, "quoted": prefixed("> "), "chinese": among_chinese}

# In the order in which they befall a paste. A paste meets at most one from each stage.
STAGES = (LOGGERS, LAYOUTS, {"markdown": markdown_eaten}, {"colours": coloured}, ESCAPES, SURROUNDINGS, {"crlf": crlf})
DAMAGE = {name: damage for stage in STAGES for name, damage in stage.items()}


def damaged(text, names):
    for name in names:
        text = DAMAGE[name](text)
    return text
