"""Hide the parts of a message that change from one machine or run to the next, and keep the names in it."""

import re

from classifier.traces.random_ids import mask_random_ids

LONGEST_MASKED = 2000
PLACEHOLDER = re.compile(r"<(n|id|path|address|shape|value|name)>")

_CODE_LABELS = ("exit code", "exit code:", "exit status", "exit status:", "exitcode", "error code is", "signal")
_NOT_A_CODE = "".join(f"(?<!{label} )(?<!{label} -)" for label in _CODE_LABELS)

_MASKS = [
    (re.compile(pattern), replacement)
    for pattern, replacement in (
        # Python 2's u'name'
        (r"(?<![\w'\"])u(?=['\"])", ""),
        # The user's data, where a parser quotes it: invalid literal for int() with base 10: '0rc1'
        (
            r"((?:with base \d+|to (?:a )?float|[Ff]or input string|isoformat string|time data|[Pp]arsing|input string"
            r"|No such file or directory(?:, \w+)?|Permission denied|File exists|(?:Is|Not) a directory"
            r"|(?:file|path) specified|encode characters?):? )b?(?:'[^']*+'|\"[^\"]*+\")",
            r"\1<value>",
        ),
        # A link's query holds tokens and times, while its path says what could not be fetched.
        (r"(?<=[\w/])\?[\w%-]+=[^\s'\")]*+", ""),
        # A placeholder for a folder: <venv>/lib, /home/[user]/data, $HOME/data, %TEMP%\a, .../data
        (
            r"(?:<[\w -]{1,30}>|\[[\w -]{1,30}\]|\$?\{\w{1,30}\}|\$[A-Z_]{2,30}|%\w{1,30}%|\*{3,9}|\.{3}|…)"
            r"(?=[/\\][\w.])",
            "/_",
        ),
        # /usr/lib/libcuda.so.1 keeps its name.
        (
            r"(?<![^\s'\"(=])(?:[A-Za-z]:)?[\w.~+-]*+(?:[/\\]++[\w.+-]++(?=[/\\]))*+[/\\]++(?=[\w.+-]+\.(?:so|dll|dylib)\b)",
            "",
        ),
        # 'C:\My Files\a.txt'   |   /home/ann/a.txt   |   data/train/a.jpg
        (r"(['\"])(?:[A-Za-z]:[/\\]|~?/|\.\.?[/\\])[^'\"]*+\1", "<path>"),
        (r"(?<![^\s'\"(\[=,：])(?:[A-Za-z]:[/\\]|~?/(?=[\w.])|\.\.?[/\\])[^\s'\")\],:]*+", "<path>"),
        (r"(?<![^\s'\"(\[=,：])[\w.-]++(?:[/\\]++[\w-]++)++\.\w{1,8}\b", "<path>"),
        (r"\b0x[0-9a-fA-F]++\b|(?<=\w@)[0-9a-f]{5,8}\b", "<address>"),
        # UUIDs, hashes and temporary names
        (
            r"\b[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}\b|\b(?=[a-f]*+\d)(?=\d*+[a-f])[0-9a-f]{8,}+\b|(?<=_)\d{4,}+|\btmp[a-z0-9_]{6,8}\b",
            "<id>",
        ),
    )
]
_NUMBER_MASKS = [
    (re.compile(pattern), replacement)
    for pattern, replacement in (
        # 3, -1.5e3, 10.0.0.1, 32x10, 2.00 GiB; but not float32, or the number of a signal or an exit code
        (
            r"(?<![A-Za-z0-9_])(?=[-\d])"
            + _NOT_A_CODE
            + r"-?\d++(?:[.x:]\d++|e[-+]?\d++)*+(?: ?(?:[KMGT]i?B|bytes|ms)\b|[Ls]\b)?",
            "<n>",
        ),
        # (3, 224, 224)   |   [None, 8]
        (r"(?<!\w)[(\[](?:(?:<n>|None|\?)[, x]*+)++[)\]]", "<shape>"),
    )
]
_VALUE = re.compile(r"""'[^']*+'|"[^"]*+"|`[^`]*+`|\([^()]*+\)|\[[^\[\]]*+\]|\S++""")


def mask(message: str) -> str:
    """Replace paths, ids and numbers with placeholders. Only the first `LONGEST_MASKED` characters are kept."""
    message = " ".join(message[:LONGEST_MASKED].split())
    for variable, replacement in _MASKS:
        message = variable.sub(replacement, message)
    message = mask_random_ids(message)
    for variable, replacement in _NUMBER_MASKS:
        message = variable.sub(replacement, message)
    return message


def masked_values(message: str, masked: str) -> tuple[tuple[str, str], ...]:
    """The kind of each placeholder in a masked part of the message, with what it stands for."""
    message = " ".join(message[:LONGEST_MASKED].split())
    before, *pieces = PLACEHOLDER.split(masked)
    values, start = [], message.find(before)
    for kind, after in zip(pieces[::2], pieces[1::2], strict=True):
        if start < 0:
            break
        start += len(before)
        end = message.find(after, start + 1) if after else _end_of_value(message, start)
        if end > start:
            values.append((kind, message[start:end]))
        before, start = after, end
    return tuple(values)


def _end_of_value(message: str, start: int) -> int:
    value = _VALUE.match(message, start)
    return value.end() if value else start
