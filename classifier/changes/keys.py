"""The keys of an inverted index of pull requests. A description is read once, when it is stored."""

import hashlib
from typing import Literal, NamedTuple

from classifier.changes.links import backported_by, mentioned_in, reverted_by
from classifier.project import Change
from classifier.traces import FINGERPRINT_VERSION, Reading, read
from classifier.traces.messages import message_shape, shape_of

# Raise the first number whenever some pull request gets other keys.
KEYS_FORMAT = f"1.{FINGERPRINT_VERSION}"

Relation = Literal["closes", "mentions", "reverts", "backports"]


class Error(NamedTuple):
    type: str
    # The message's first sentence, masked.
    shape: str
    # The type and the message's first line, as they were written.
    line: str


def link_key(relation: Relation, number: int) -> str:
    return f"{relation}:{number}"


def crash_key(fingerprint: str) -> str:
    return f"crash:{fingerprint}"


def error_key(exception: str, shape: str) -> str:
    text = f"{exception.rpartition('.')[2]} {''.join(filter(str.isalnum, shape)).lower()}"
    return f"error:{hashlib.sha256(text.encode(errors='replace')).hexdigest()[:16]}"


def errors_in(reading: Reading) -> list[Error]:
    """List the main crash's exception, its root cause, and the errors that are named with no frames."""
    traces = filter(None, (reading.crash.trace, reading.crash.root_cause)) if reading.crash else ()
    named = [(trace.type or "", message_shape(trace), trace.message or "") for trace in traces]
    named += [(error.type, shape_of(error.message), error.message) for error in reading.bare_errors]
    return [Error(kind, shape, f"{kind}: {text.splitlines()[0]}") for kind, shape, text in named if kind and shape]


def keys_of(change: Change, repo_path: str) -> set[str]:
    text = (change.title, change.body, repo_path)
    links: dict[Relation, list[int]] = {
        "closes": list(change.closes),
        "mentions": [number for number in mentioned_in(*text) if number not in change.closes],
        "reverts": reverted_by(*text),
        "backports": backported_by(*text),
    }
    reading = read(change.body, title=change.title)
    keys = {link_key(relation, number) for relation, numbers in links.items() for number in numbers}
    keys |= {error_key(error.type, error.shape) for error in errors_in(reading)}
    return keys | {crash_key(reading.fingerprint)} if reading.fingerprint else keys
