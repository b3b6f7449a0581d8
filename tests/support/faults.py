"""Records a stand-in forge's requests, and makes chosen ones fail."""

import re
from dataclasses import dataclass, field

from flask import request


@dataclass
class Fault:
    pattern: str
    status: int
    times: int
    skip: int
    after_storing: bool
    headers: dict = field(default_factory=dict)


class Faults:
    def __init__(self, forge):
        self.forge, self.requests, self._planned = forge, [], []
        forge.app.before_request(self._before)
        forge.app.after_request(self._after)

    def fail(self, pattern, status, *, times=1, skip=0, after_storing=False, headers=None):
        """`pattern` is searched in "VERB /path", as GitHub would have it."""
        self._planned.append(Fault(pattern, status, times, skip, after_storing, headers or {}))

    def answer_instead(self, pattern, view):
        self.forge.app.before_request_funcs[None].append(lambda: view() if re.search(pattern, self._line()) else None)

    def clear(self):
        self._planned.clear()

    def count(self, pattern):
        return sum(bool(re.search(pattern, line)) for line in self.requests)

    def _line(self):
        line = f"{request.method} {request.path}"
        for pattern, replacement in getattr(self.forge, "in_githubs_terms", ()):
            line = re.sub(pattern, replacement, line)
        return line

    def _before(self):
        self.requests.append(self._line())
        return self._strike(after_storing=False)

    def _after(self, reply):
        return (reply.status_code < 300 and self._strike(after_storing=True)) or reply

    def _strike(self, after_storing):
        for fault in self._planned:
            applies = fault.after_storing == after_storing and re.search(fault.pattern, self._line())
            if applies and fault.skip:
                fault.skip -= 1
            elif applies and fault.times:
                fault.times -= 1
                reply = self.forge.error(fault.status, "planned fault")
                reply.headers.update(fault.headers)
                return reply
        return None
