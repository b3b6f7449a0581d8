"""Hide the parts of a message that change from one machine or run to the next, and keep the names in it."""

import re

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
        # The user's text, where Rust cannot slice it: byte index 3 is not a char boundary; it is inside 'é' ...
        (r"(is not a char boundary|is out of bounds of|when slicing)(?:;| `).*", r"\1"),
        # A handle's number: Id(2b01f)
        (r"(?<=Id\()[0-9a-g.]++(?=\))", "<id>"),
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
        (r"(['\"`])(?:[A-Za-z]:[/\\]|~?/|\.\.?[/\\])[^'\"`]*+\1", "<path>"),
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

FEWEST_ID_PIECES = 5

# A mangled C++ symbol starts with _Z, and only looks random.
_POSSIBLE_ID = re.compile(r"(?<![\w-])(?!_+Z)[A-Za-z0-9_-]{8,}+")
_PIECE = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+")
_VOWEL = re.compile("[aeiouyAEIOUY]")
_WORD = re.compile(r"[A-Za-z](?=[a-z]{0,2}[aeiouy])[a-z]{3}")
# req_8fK2mQx91LpZ   |   01HV3K8Q9ZJ4X7M2
_LONG_RUN = re.compile(r"[A-Za-z0-9]{12,}")
# An id that its place gives away: "[site] a1B2c3: ", "request id: ab12cd", or a pod's "-7d9f8b6c5-x2k4p"
_LABELLED_ID = re.compile(
    r"""(?P<label> \[[a-z][\w:.]*+\]\ (?!(?:[A-Z]+[a-z]+\d*)+[A-Z]*:)(?=[\w-]++:\ )(?=[\w-][a-z_-]*+[A-Z\d])
                 | (?:\b|_)(?i:(?:request|session|trace|job|task|run)?[\ _-]?id)['"]?(?:[:=]\ ?|\ )['"]?
                   (?=[\w-]{6})(?=[A-Za-z_-]*+\d)
    )[\w-]++
    | (?<=\w-)(?:[b-df-hj-np-tv-z\d]{8,10}|[\da-f]{8,10})-[b-df-hj-np-tv-z\d]{5}\b""",
    re.VERBOSE,
)
# index-DkQwmZrT.js   |   main.3f9a2c.chunk.js; but not use-fetchData.js or crypto-sha256.js
_BUNDLE_HASH = re.compile(
    r"""[.~-](?: (?!(?:(?=.[a-z]*[aeiouy])[A-Za-z][a-z]{2,}+){1,2}\d{0,3}\.)
                 (?=[a-z_-]{0,7}[A-Z\d])[\w-]{8} | (?=[a-f]*+\d)[\da-f]{6,32}+ )
    (?=(?:\.(?:chunk|bundle|min|entry|async))?\.(?:[cm]?js|css|wasm)\b)""",
    re.VERBOSE | re.ASCII,
)


def mask(message: str) -> str:
    """Replace paths, ids and numbers with placeholders. Only the first `LONGEST_MASKED` characters are kept."""
    message = " ".join(message[:LONGEST_MASKED].split())
    for variable, replacement in _MASKS:
        message = variable.sub(replacement, message)
    message = _mask_random_ids(message)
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


def _mask_random_ids(message: str) -> str:
    message = _LABELLED_ID.sub(r"\g<label><id>", without_bundle_hash(message))
    return _POSSIBLE_ID.sub(lambda token: "<id>" if _is_random(token[0]) else token[0], message)


def without_bundle_hash(text: str) -> str:
    return _BUNDLE_HASH.sub("", text) if "js" in text or ".css" in text or ".wasm" in text else text


def _is_random(token: str) -> bool:
    """Whether the token changes between cases and digits every character or two. A name does so between words."""
    if sum(not _VOWEL.search(piece) for piece in _PIECE.findall(token)) <= 1:
        return False
    for run in _LONG_RUN.findall(token):
        pieces = _PIECE.findall(run)
        if (
            len(pieces) > FEWEST_ID_PIECES
            and len(run) < 2.5 * len(pieces)
            and len(_WORD.findall(run)) <= len(run) // 16
        ):
            return True
    changes = sum(len(_PIECE.findall(part)) - 1 for part in re.split("[_-]+", token) if part)
    is_mixed = not token.islower() and not token.isupper()
    return changes >= FEWEST_ID_PIECES - is_mixed - 1 and not _WORD.search(token) and (is_mixed or token.isalnum())
