"""Undo escaping and markup: line endings, JSON strings, colours, HTML and Markdown.

This runs on every text, so each step starts with a search that is quick to fail.
"""

import html
import re

MAX_ESCAPE_LAYERS = 3

# \n  File \"app.py\"   |   \n\tat org.example.App   |   \n#0 /srv/index.php   |   \u001b[0;31m
_ESCAPED_TRACE = re.compile(
    r"""\\(?:
        (?<=File\ \\)["\\] | ",\ line\ \d | u001[bB]\[
      | n\\{0,3}(?:t|\ {2,40}+)(?:\\*+t)?(?:File\ |at\ |from\ |@\ |\d+:?\ |/|[A-Z]:)
      | n(?:File\ \\?"|at\ [\w$.<>/]+\ ?\(|(?:frame\ )?\#\d|goroutine\ \d|E\ \ |note:\ |Stack\ trace|Traceback\ \()
      | n(?:-+>\ \d|\d+\ {2,}\w|[A-Z]\w+Error:\ |│|\\u2502|-{20})
    )""",
    re.VERBOSE,
)
_ESCAPE = re.compile(r"""\\(?:u[0-9a-fA-F]{4}|x1[bB]|r\\n|[nrtb"'/\\])|\"""")
_ESCAPED = {"n": "\n", "r": "\n", "r\\n": "\n", "t": "\t", "b": "", "x1b": "\x1b", "x1B": "\x1b"}
# The start of a string in a JSON object, or an indented line inside any string
_JSON_VALUE = re.compile(r'": ?"|\\n(?:  |\\t)')
# An exception whose message holds data: HTTPError: 500 {"detail": "one\ntwo\n"}
_DATA_IN_MESSAGE = re.compile(r"""[^"'{\\]{0,300}?\w(?:Error|Exception): """)
_SURROGATE = re.compile("[\ud800-\udfff]")
# {"log":"    main()\n","stream":"stderr"}
_JSON_LOG_LINE = re.compile(
    r'^[ >]*+\{.{0,200}?"(?:log|msg|message)": ?"((?:[^"\\\n]|\\(?!n")[^\n])*+)(?:\\n)?".*\},?$', re.MULTILINE
)
# The seam in a printed list of lines: ['Traceback (most recent call last):\n', '  File ...
_LIST_SEAM = re.compile(r"""\\n['"], ['"]""")

# ESC[1;31m, also with its ESC spelt out, replaced or lost; and the wrapper of a terminal's hyperlink
_COLOUR = re.compile(
    r"(?:\x1b|\^\[|\\e|\\033|\\x1b|#033|[␛�←])\[[\d;?]{0,40}[A-Za-z]|\[\d{1,3}(?:;\d{1,3}){0,12}m"
    r"|\x1b\]8;[^\x1b\x07\n]{0,500}(?:\x1b\\|\x07)"
)
_COLOUR_CLUE = re.compile(r"\[[\d;]{1,40}m")

_HTML_BREAK = re.compile(r"<(?:br ?/?>\n?|/?(?:p|div|pre|li|tr|details|summary|blockquote)(?: [^<>\n]{0,300})?>)")
_HTML_INLINE = re.compile(r"</?(?:code|span|b|i|em|strong|a|font|td|tt)(?: [\w-]+=[^<>\n]{0,500})?>")
_HTML_ENTITY = re.compile(r"&(?:[a-z]{2,8}|#\d{1,6}|#x[0-9a-fA-F]{1,5});")

# Notebooks make links of paths and line numbers: [86](vscode-notebook-cell:?line=86), [/lib/x.py](https://localhost/#)
_NOTEBOOK_LINK = re.compile(
    r"\[([^\[\]\n]{1,300}+)\]\((?:vscode-|file:|https?://(?:localhost|file\+|vscode-|[\w-]{1,80}\.?colab))"
    r"(?:[^()\n]|\([^()\n]{0,40}\)){0,600}+\)"
)
# What Markdown makes of __init__, or what is typed to stop it: **init**, \_\_init\_\_
_MARKED_DUNDER = re.compile(r"\*\*(?:(?<=[/\\.]\*\*)|(?<=\bin \*\*))([a-z_]{2,20})\*\*|\\_\\_([a-z_]{2,20})\\_\\_")
_LOOKALIKES = {"\xa0": " ", "\u3000": " ", "\u200b": "", "\ufeff": "", "“": '"', "”": '"', "\u2028": "\n"}


def unescape(text: str) -> str:
    text = _normalise_newlines(text)
    for _ in range(MAX_ESCAPE_LAYERS):
        before = text
        text = _strip_colours(_unescape_strings(_strip_html(text)))
        if text == before:
            break
    if "](" in text:
        text = _NOTEBOOK_LINK.sub(r"\1", text)
    if "**" in text or "\\_\\_" in text:
        text = _MARKED_DUNDER.sub(r"__\1\2__", text)
    if not text.isascii():
        for lookalike, plain in _LOOKALIKES.items():
            text = text.replace(lookalike, plain)
    return text


def _normalise_newlines(text: str) -> str:
    return text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")


def _strip_colours(text: str) -> str:
    return _COLOUR.sub("", text) if "\x1b" in text or _COLOUR_CLUE.search(text) else text


def _strip_html(text: str) -> str:
    if "<" in text:
        text = _HTML_INLINE.sub("", _HTML_BREAK.sub("\n", text))
    return _HTML_ENTITY.sub(lambda entity: html.unescape(entity[0]), text) if "&" in text else text


def _unescape_strings(text: str) -> str:
    """Unescape the lines that hold an escaped trace. Elsewhere, `\\n` is code or the start of `\\numpy`."""
    if "#012 " in text or "#012#011" in text:  # syslog's line break and tab
        text = text.replace("#012", "\n").replace("#011", "\t")
    if "\\" not in text:
        return text
    if ('{"log":' in text or _ESCAPED_TRACE.search(text)) and len(_JSON_LOG_LINE.findall(text)) > 1:
        return _JSON_LOG_LINE.sub(lambda line: _decode(line[1]), text)
    return "\n".join(_decode(line) if _holds_trace(line) else line for line in text.split("\n"))


def _holds_trace(line: str) -> bool:
    if "\\" not in line:
        return False
    has_many_lines = line.count("\\n") > 1 and 'File "' not in line and _JSON_VALUE.search(line)
    if has_many_lines and _DATA_IN_MESSAGE.match(line):
        return bool(_ESCAPED_TRACE.search(line))
    return bool(has_many_lines or _ESCAPED_TRACE.search(line))


def _decode(line: str) -> str:
    # In JSON a bare quote ends the string, and so the trace. In Python's repr() it is part of the text.
    bare_quote = '"' if 'File "' in line or 'thread "' in line else "\n\n"

    def character(escape: re.Match[str]) -> str:
        code = escape[0][1:]
        if not code:
            return bare_quote
        return chr(int(code[1:], 16)) if code[0] == "u" else _ESCAPED.get(code, code)

    return _SURROGATE.sub("\ufffd", _ESCAPE.sub(character, _LIST_SEAM.sub(r"\\n", line)))
