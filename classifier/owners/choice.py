"""Picks an issue's likely owner."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from classifier.answer import Answer
from classifier.owners.codeowners import CodeOwners, Rule
from classifier.patterns import matches_any
from classifier.text.versions import project_names
from classifier.traces import Reading


@dataclass(frozen=True, slots=True)
class Owner:
    # Logins, and teams as ORGANISATION/TEAM.
    names: tuple[str, ...]
    reason: Literal["file", "label", "fix"]
    # The rule of CODEOWNERS, the label, or the number of the fix.
    detail: str

    @property
    def person(self) -> str | None:
        """A team cannot be assigned."""
        return next((name for name in self.names if "/" not in name), None)


def likely_owner(
    repo: str, found: Answer, labels: Collection[str], code_owners: CodeOwners, by_label: Mapping[str, Sequence[str]]
) -> Owner | None:
    """A rule for the crashing file comes first, and one for every file last."""
    rule = _rule_for_crash(repo, found.reading, code_owners)
    of_file = Owner(rule.owners, "file", rule.pattern) if rule and rule.owners else None
    if rule and of_file and not rule.covers_everything:
        return of_file
    for pattern, names in by_label.items():
        if names and (label := next((it for it in labels if matches_any(it, [pattern])), None)):
            return Owner(tuple(name.lstrip("@") for name in names), "label", label)
    return _fixer(repo, found) or of_file


def _rule_for_crash(repo: str, reading: Reading, code_owners: CodeOwners) -> Rule | None:
    """The project's innermost file counts, as a dependency's is in nobody's care here."""
    if not (crash := reading.crash):
        return None
    # scikit-learn is installed as sklearn, which its CODEOWNERS then names.
    names = project_names(repo) | (code_owners.folders & {(crash.package or "").lower()})
    files = [frame.file for frame in reversed(crash.trace.frames) if frame.file]
    own = [file for file in files if names & set(_folders_in_package(file))]
    culprit = crash.culprit.file if crash.culprit and not crash.package else None
    file = own[0] if own else culprit
    return code_owners.rule_for(file, names) if file else None


def _folders_in_package(file: str) -> list[str]:
    """A virtual environment is often in the project's folder, or named after it."""
    return file.lower().replace("\\", "/").rpartition("-packages/")[2].rpartition("node_modules/")[2].split("/")[:-1]


def _fixer(repo: str, found: Answer) -> Owner | None:
    for fix in (it for it in (found.change, found.fix) if it and it.repo == repo):
        is_trusted = fix.change.is_vouched_for if fix.change else fix.by_maintainer
        if is_trusted and fix.author and not fix.author.endswith("[bot]"):
            return Owner((fix.author,), "fix", str(fix.number))
    return None
