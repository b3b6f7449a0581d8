"""Make a crash of an error that was printed with no stack, if it says enough to be recognised.

A wrong merge is worse than a missed one, and here there are no frames to tell look-alikes apart.
"""

import re
from collections.abc import Iterator

from classifier.settings import FrameRules
from classifier.text.filler import FILLER
from classifier.traces.diagnostics import Diagnostic, diagnostics_in
from classifier.traces.errors import Error, specific_words
from classifier.traces.frames import file_key, is_example_file, portable_path
from classifier.traces.masking import mask
from classifier.traces.messages import shape_of
from classifier.traces.model import Crash, Part, Trace
from classifier.traces.wrappers import is_wrapper

MOST_DIAGNOSTICS = 20
# A chain of causes, or "internal compiler error", is plainly a failure, so it needs fewer than a telling error.
FEWEST_WORDS_OF_A_FAILURE = 2

# A linter's or a type checker's rule: "unresolved-import"
_RULE_NAME = re.compile(r"[a-z][a-z:_-]*")
_CHECKED_SOURCE = (".py", ".pyi", ".ipynb")
# A finding that starts with its rule or its file: "unused-import: ..."   |   "Failed to parse a.py: ..."
_FINDING = re.compile(
    r"(?:lint\W++)?\[?[a-z]++(?:-[a-z]++)++[\]:] |(?:(?i:failed to parse) )?\S+?\.(?:pyi?|ipynb|[jt]sx?|rb)`?[: ]"
    r"|\S*?:\d++:\d++: [A-Z]++\d"
)
_ABOUT_CODE = re.compile(r"\b(?:type|trait|method|struct|lifetime|borrow\w*|macro|impl\w*|identifier|token)s?\b")
# "Failed to parse a.toml: expected a table" is a wrapper and its cause on one line.
_INLINE_WRAPPER = re.compile(
    r"(?i:failed to|unable to|could not|couldn't|cannot|can't|error (?:while |when )?\w+ing)\b"
    r"(?:`[^`\n]*+`|[^:`\n]|:(?! ))*+: (?=\S+ \S)"
)

_QUOTED = r"""(?:`[^`]*+`|(?<!\w)'[^']*+'(?!\w)|"[^"]*+"|‘[^’]*+’)"""
_THING = (
    r"(?:package|project|workspace|member|crate|dependency|environment|profile|target|branch|user|container|service"
    r"|database|table|column|bucket|variable|function|directory|folder|script|task|job|app|group|image|volume|node)"
)
# package `glaze`   |   project glaze_2 has   |   environment staging is; but not "package metadata is"
_NAME_OF_THING = re.compile(
    rf"""(?P<thing>\b(?i:{_THING})(?:\ named?|\ called)?\ )(?!\W?[A-Z][A-Z\d_]++\b)
    (?: {_QUOTED}
      | (?!(?:name|metadata|version|path|root|file|directory|index|list|config\w*|type|id|manager|cache|{_THING})\b)
        (?P<word> (?=[a-z]*+[-_\dA-Z])\w[\w-]*+
                | [a-z]++(?<!s)(?<!ion)(?<!ing)(?<!ment)
                  (?=[:,]|$|\ (?:\w+s|did|not|already|could|can|cannot|must|failed|in|v?<n>)(?!\w)) ))""",
    re.VERBOSE,
)
_FILE_NAME = re.compile(
    r"(?<![\w./<-])(?:[\w.-]*+[/\\])*+[\w-]++\."
    r"(?:pyi?|ipynb|rs|go|[cm]?[jt]sx?|c|cc|cpp|h|java|rb|txt|csv|md)\b(?![./])"
)
_LINK = re.compile(r"(?P<site>\w++://[^\s/]++)/[^\s`'\")]*+")
# What the tool refuses is its own vocabulary, and says which problem this is: "unknown field `peak`"
_REFUSES_A_WORD = re.compile(
    r"(?i)unknown|unrecogni[sz]ed|unsupported|invalid|expected|recogni[sz]ed|\bno\b|not found|missing|removed"
    r"|deprecated|undefined|unresolved|(?:cannot|can't|not) find|required"
)
# Not an option, a placeholder, a link, or a constant such as `KILN_HOME` or `E501`
_QUOTED_NAME = re.compile(rf"(?![`'\"‘](?:-|<|\w+://|[A-Z][A-Z\d_]++\W)){_QUOTED}")
# fn fire   |   let mut kiln   |   class Kiln
_DECLARED = re.compile(
    r"\b(?:fn|def|func|function|let(?: mut)?|var|const|class|struct|enum|trait|mod|type) ([^\W_]\w*) ?[(<{:=;]"
)
# The arguments after a subcommand: "$ kiln fire monday"
_COMMAND = re.compile(r"^[$❯%] [\w./-]++ [a-z][\w-]*+ (.+)", re.MULTILINE)
_WORD = re.compile(r"(?<![\w<-])\w[\w-]*+")


def diagnostic_crash(text: str, rules: FrameRules, end_of_log: int) -> Crash | None:
    """The first printed error that identifies a problem. The tool's own failure outranks its verdict on an example.

    `end_of_log` is where the end of a long log starts. What stands there outranks what was printed along the way.
    """
    diagnostics = [each for each in diagnostics_in(text) if not _is_a_lint(each)]
    if not diagnostics:
        return None
    if end_of_log:
        diagnostics.reverse()
    diagnostics.sort(key=lambda each: (each.start < end_of_log, not each.is_internal, len(each.messages) == 1))
    chosen = _chosen_names(text)
    example = None
    for diagnostic in diagnostics[:MOST_DIAGNOSTICS]:
        if _is_about_example(diagnostic, rules):
            example = example or _crash(diagnostic, list(_example_parts(diagnostic, chosen)), in_reporters_code=True)
        elif crash := _crash(diagnostic, list(_failure_parts(diagnostic, chosen)), in_reporters_code=False):
            return crash
    return example


def _is_a_lint(diagnostic: Diagnostic) -> bool:
    """A checker's finding is its normal output. The same words stand for any number of problems."""
    is_checked = diagnostic.place and (diagnostic.place.file or "").endswith(_CHECKED_SOURCE)
    is_finding = is_checked or _RULE_NAME.fullmatch(diagnostic.code or "") or _FINDING.match(diagnostic.messages[0])
    return bool(is_finding) and not diagnostic.is_failure


def _is_about_example(diagnostic: Diagnostic, rules: FrameRules) -> bool:
    if diagnostic.is_failure:
        return False
    return is_example_file(diagnostic.place, rules) if diagnostic.place else diagnostic.is_misuse


def _crash(diagnostic: Diagnostic, parts: list[Part], *, in_reporters_code: bool) -> Crash | None:
    shape = next((part.value for part in parts if part.name == "message"), None)
    if shape is None:
        return None
    place = None if diagnostic.is_failure else diagnostic.place
    outer, *causes = diagnostic.messages
    trace = Trace("output", diagnostic.code, outer, (place,) if place else ())
    cause = Trace("output", None, causes[-1], (), "cause") if causes else None
    return Crash(trace, cause, place, None, shape, (), tuple(parts), in_reporters_code)


def _failure_parts(diagnostic: Diagnostic, chosen: frozenset[str]) -> Iterator[Part]:
    """The innermost cause, and as many of the errors around it as it takes to say what failed."""
    links = [link for message in diagnostic.messages for link in _unwrapped(message)]
    is_compiler_error = diagnostic.place or diagnostic.code or _ABOUT_CODE.search(diagnostic.messages[0])
    # The names in a compiler's error are mostly a library's, and say which problem this is.
    keeps_names = is_compiler_error and not diagnostic.is_failure
    shapes: list[str] = []
    words: set[str] = set()
    is_identified = False
    while links and not is_identified:
        first_line, _, later_lines = links.pop().partition("\n")
        error = Error("", first_line, first_line, "printed", later_lines)
        if not error.is_wrapper:
            shapes.append(error.shape if keeps_names else _without_names(error.shape, chosen))
            words |= set() if error.is_environmental else specific_words(shapes[-1])
            has_context = diagnostic.is_failure or diagnostic.place or len(shapes) > 1
            is_identified = error.is_telling or bool(has_context and len(words) >= FEWEST_WORDS_OF_A_FAILURE)
    is_placed = diagnostic.place and not diagnostic.is_failure
    if not (is_identified or (is_placed and shapes)):
        return
    yield Part("message", shapes[0], True, "the innermost cause; numbers, paths and the user's own names are masked")
    for shape in list(dict.fromkeys(shapes))[1:]:
        yield Part("operation", shape, True, "the cause alone does not say what failed")
    if is_placed and diagnostic.place:
        file = file_key(portable_path(diagnostic.place.file or ""), with_folder=False)
        yield Part("culprit", file, True, "the file that does not compile")
        yield from _label(diagnostic, frozenset())
    for link in links:
        yield Part("wrapper", link.partition("\n")[0], False, "it only passes on the error inside it")


def _example_parts(diagnostic: Diagnostic, chosen: frozenset[str]) -> Iterator[Part]:
    """A tool says the same of many unrelated programs, so the line that it refused counts too."""
    shape, source = shape_of(diagnostic.messages[-1]), _without_declared(mask(diagnostic.source), chosen)
    if not is_wrapper("", shape) and specific_words(source):
        yield Part("message", _without_declared(shape, chosen), True, "the reporter's own names are masked")
        yield Part("refused line", source, True, "a tool says the same of many unrelated programs")
        yield from _label(diagnostic, chosen)


def _label(diagnostic: Diagnostic, chosen: frozenset[str]) -> Iterator[Part]:
    if label := _without_declared(mask(diagnostic.label), chosen):
        yield Part("label", label, True, "what the compiler found there")


def _unwrapped(message: str) -> Iterator[str]:
    start = 0
    while wrapper := _INLINE_WRAPPER.match(message, start):
        yield wrapper[0].removesuffix(": ")
        start = wrapper.end()
    yield message[start:]


def _chosen_names(text: str) -> frozenset[str]:
    """The names that the reporter's code declares, and those that they gave a command."""
    arguments = (word for line in _COMMAND.findall(text) for word in line.partition(" -")[0].split())
    return frozenset(_DECLARED.findall(text)) | {word for word in arguments if specific_words(word)}


def _without_declared(shape: str, chosen: frozenset[str]) -> str:
    """In a message, a declared name that is an everyday word too counts as the word."""
    return _WORD.sub(lambda word: "<name>" if word[0] in chosen and word[0] not in FILLER else word[0], shape)


def _without_names(shape: str, chosen: frozenset[str]) -> str:
    """Mask the names that the user chose, unless little else is left to tell the error by."""
    shape = _FILE_NAME.sub("<path>", _LINK.sub(r"\g<site>", shape))
    masked = _NAME_OF_THING.sub(lambda name: name[0] if _is_plain(name["word"]) else f"{name['thing']}<name>", shape)
    if not _REFUSES_A_WORD.search(shape):
        masked = _QUOTED_NAME.sub("<name>", masked)
    masked = _without_declared(masked, chosen)
    return masked if len(specific_words(masked)) >= FEWEST_WORDS_OF_A_FAILURE else shape


def _is_plain(word: str | None) -> bool:
    return word is not None and word.isalpha() and len(word) > 1 and not specific_words(word)
