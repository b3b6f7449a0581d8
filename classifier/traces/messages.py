"""Reduce an error message to its first sentence, which is the same whether or not the paste kept its line breaks."""

import re
from functools import lru_cache
from itertools import takewhile

from classifier.traces.masking import mask
from classifier.traces.model import Trace

MOST_MESSAGE_WORDS = 24

# Python 2's names, and Python 3's finer ones
_SAME_TYPE = {"ModuleNotFoundError": "ImportError", "IOError": "OSError", "WindowsError": "OSError"}
# An opening that is the same for every cause, so that the sentence after it is the one to keep
_PREAMBLE = re.compile(
    r"""(?: \d+\ root\ error\(s\)\ found\.\s+\(0\)
          | Invalid\ \w+\ object\.\s[^\n]{0,200}?API\ schema\.\s+-
          | (?i:(?:\w+\ )?validation\ (?:failed|errors?)|invalid\ config\w*)[.!]?(?=\s+(?:[-*•]|[A-Z]))
        )\s+(?=\S)""",
    re.VERBOSE,
)
# A line that the next one completes: "Missing keys:", or "2 validation errors for Settings"
_UNFINISHED = re.compile(r"[:,]$|\d (?:validation|schema) errors?(?: (?:for|in|found|detected)\b.{0,200})?$")
# A validator's verdict above a list of faults: "The plan is invalid", and then "- no peak"
_ABOVE_FAULTS = re.compile(r"(?i:invalid|validat|schema)[^\n]{0,200}+\n[-*•✖] ")
# The name of a field, whose fault is on the next line: "shelves.0.height"   |   "shelves -> 0 -> height"
_LABEL = re.compile(r"\S++(?: -> \S++)*+")
_QUOTED_BRACKET = re.compile(r"""[`'"][()\[\]{}][`'"]""")
# A printed value on a line of its own: {'id': 1}   |   struct<id: int64>
_VALUE = re.compile(r"\{|\w+<\w")
# What only some versions say: a suggestion, the class before a method, where the recursion happened to stop
_WORDING = re.compile(
    r"\.? (?:Did you mean|Did you forget|Perhaps you).*|^[\w.<>]+\.(?=\w+\(\) )|(?<=recursion depth exceeded).*"
    r"|\[(?:Errno|WinError) -?\d+\] | \(\d+ sub-exceptions?\)| \((?:/|[A-Za-z]:\\|unknown location)[^()]*\)$"
)
# The last words of the interpreter's own messages. Whatever follows them came from another line.
_STOCK_ENDING = re.compile(
    r"""(?: No\ module\ named | has\ no\ attribute | (?:keyword|values\ for)\ argument | positional\ argument:
          | undefined\ symbol:
          | cannot\ import\ name(?:\ '\w+'\ from)? | pickle\ local\ object )\ (?:'[^']*+'|[\w.]++)
    | (?:No\ such\ file\ or\ directory|File\ exists|Permission\ denied):\ '[^']*+'
    | object\ is\ not\ (?:iterable|callable|subscriptable) | '\ is\ not\ defined
    | (?:list|tuple|string)\ (?:assignment\ )?index\ out\ of\ range""",
    re.VERBOSE,
)
_QUOTED_KEY = re.compile(r"""u?(['"]).*?\1(?!\S)""")
_END_OF_SENTENCE = re.compile(
    r"""(?<=[a-z'")\]]{2})\.\ (?=[A-Z\[]) | (?<=!)\ (?=[A-Z]) | 。
    # The value that a validator refused
    | \ [\[(]type=
    # Where a flattened paste had a line break: before a new sentence,
    | 请问 | 麻烦 | \ (?=(?:I|I'm|Thanks?|Any|How|What|Why|Is|Does|Please)\ [a-z])
    | (?<![:,;)\]-])\ (?=(?:The|This|It|If|You|We|To|For|See|Try|Use|Make|Apply|When|After)\ [a-z]|(?:Note|Hint):)
    # a ruler, a heading, a prompt or a progress bar,
    | \ (?:[-=_*]{4} | \#{2,4}\ | <!-- | >>>\ | PS\ [A-Z]: | (?:\([\w.-]+\)\ )?[\w.-]++@[\w.-]++:[~/] | \d+%\|)
    # a log entry,
    | (?<!:)\ (?:\[?\d{4}-\d\d-\d\d[\ T]\d\d: | [IWEF]\d{4}\ \d\d: | \[?(?:INFO|WARNING|DEBUG|ERROR)[\]:\ ]
                | warning:\ )
    # or what a runtime, a shell or a build tool prints next.
    | (?<!:)\ (?: \[end\ of\ output | Exception\ ignored | Error\ in\ (?:sys\.excepthook|atexit) | Process\ finished
                | terminate\ called | (?:Aborted|Segmentation\ fault)\ \(core | \[\d+\][+-]\
                | Stack\ trace: | \[\[\W*[Nn]ode
                | (?:ninja|g?make(?:\[\d+\])?):\ | compilation\ terminated | \d+\ \|\ )""",
    re.VERBOSE,
)


def message_shape(trace: Trace) -> str:
    """The first sentence of the trace's message, masked."""
    return error_shape(trace.type or "", trace.message or "")


def error_shape(name: str, message: str) -> str:
    key = _QUOTED_KEY.match(message) if name == "KeyError" else None
    return shape_of(key[0] if key else message)


def type_key(name: str | None) -> str:
    """The exception's name without its module, which IPython leaves out."""
    name = (name or "").rpartition(".")[2]
    return _SAME_TYPE.get(name, name)


# Each comparison of two traces asks for their shapes again.
@lru_cache(maxsize=64)
def shape_of(message: str) -> str:
    """The first sentence, masked. Past that point, a paste mixes the message with whatever came next."""
    preamble = _PREAMBLE.match(message)
    line = _first_line(message[preamble.end() if preamble else 0 :])
    if ending := _STOCK_ENDING.search(line):
        line = line[: ending.end()]
    sentence = _END_OF_SENTENCE.split(_WORDING.sub("", line), maxsplit=1)[0]
    return " ".join(mask(sentence).split()[:MOST_MESSAGE_WORDS])


def _first_line(message: str) -> str:
    """The first line, joined with those that complete it."""
    line, *others = message.split("\n", MOST_MESSAGE_WORDS)
    is_unfinished = bool(_UNFINISHED.search(line) or _ABOVE_FAULTS.search(message, 0, len(line) + 3))
    for place, following in enumerate(takewhile(bool, others)):
        if not (is_unfinished or _has_open_bracket(line) or _VALUE.match(following)):
            break
        line = f"{line} {following}"
        is_unfinished = bool(_UNFINISHED.search(following) or (place == 0 and _LABEL.fullmatch(following)))
    return " ".join(line.split())


def _has_open_bracket(line: str) -> bool:
    unquoted = _QUOTED_BRACKET.sub("", line)
    return sum(map(unquoted.count, "([{")) > sum(map(unquoted.count, ")]}"))
