"""Pick the crash that a text is about, from all the traces in it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import takewhile

from classifier.settings import FrameRules
from classifier.traces.frames import reaches_installed_library
from classifier.traces.model import Trace
from classifier.traces.wrappers import is_wrapper


@dataclass(frozen=True, slots=True)
class Incident:
    """The traces of one crash."""

    final: Trace
    root_cause: Trace | None
    # The exceptions that a group holds
    members: tuple[Trace, ...] = ()
    # Stacks that the messages hold
    details: tuple[Trace, ...] = ()


def main_incident(traces: Sequence[Trace], rules: FrameRules, title: str, at_end: Sequence[Trace]) -> Incident:
    """Group the traces into crashes, and pick the one that ranks highest. Of equals, the first is taken.

    `at_end` are the traces in the last lines of a long log. The program outlived those before them.
    """
    linked: list[list[Trace]] = []
    for trace in traces:
        if trace.link and linked:
            linked[-1].append(trace)
        else:
            linked.append([trace])
    if len(linked) == 1:
        return _incident(linked[0])
    last = set(map(id, at_end))
    return max(map(_incident, linked), key=lambda it: _rank(it, rules, title, is_at_end=id(it.final) in last))


def _incident(traces: list[Trace]) -> Incident:
    if any(trace.link == "thread" for trace in traces):
        # With no thread marked as the one that crashed, Python's main thread is the last.
        idle = traces[-1] if traces[0].language == "python" else traces[0]
        return Incident(next((trace for trace in traces if not trace.is_bystander), idle), None)
    chain = [traces[0], *(trace for trace in traces[1:] if trace.link in ("effect", "cause"))]
    final = next((trace for trace in reversed(chain) if trace.link == "effect"), chain[0])
    causes = list(takewhile(lambda trace: trace.link == "cause", chain[1:]))
    members = tuple(trace for trace in traces[1:] if trace.link == "member" and "Group" not in (trace.type or ""))
    details = tuple(trace for trace in traces[1:] if trace.link == "detail")
    root_cause = members[0] if members else causes[-1] if causes else chain[0]
    return Incident(final, None if root_cause is final else root_cause, members, details)


def _rank(incident: Incident, rules: FrameRules, title: str, *, is_at_end: bool) -> tuple[bool, ...]:
    final = incident.final
    is_aftermath = all(is_wrapper(trace.type, trace.message) for trace in (final, incident.root_cause) if trace)
    # A crash that never leaves the reporter's own code is seldom the one that they came to report.
    is_shared = reaches_installed_library(final, rules)
    names = [trace.type.rpartition(".")[2] for trace in (final, incident.root_cause) if trace and trace.type]
    in_title = not set(re.findall(r"[A-Z][a-z]*[A-Z]\w+", title, re.ASCII)).isdisjoint(names)
    is_described = bool(final.type or final.message)
    return (
        not final.is_bystander,
        is_described,
        not is_aftermath,
        in_title,
        final.is_in_report_fields,
        bool(final.frames),
        is_at_end,
        is_shared,
    )
