"""The answer to one issue. The comment, the JSON and the dashboard are all derived from it."""

from dataclasses import dataclass

from classifier.answers import Fix, Match, Triage


@dataclass(frozen=True, slots=True)
class Answer(Triage):
    """A triage, with what maintainers have said applied to it."""

    # The reply that was pinned to the crash, or else the one from the answers file.
    reply: str | None = None
    is_pinned: bool = False
    # Whether a maintainer confirmed the first match.
    is_confirmed: bool = False
    # Every label that the issue had, or had lost, when it was answered.
    had_labels: tuple[str, ...] = ()

    @classmethod
    def of(cls, found: Triage) -> "Answer":
        return cls(found.reading, found.labels, found.duplicates, found.fixes, found.standing)

    @property
    def shown_labels(self) -> list[str]:
        return [label.name for label in self.labels if label.shown]

    @property
    def likely_matches(self) -> list[Match]:
        return [match for match in self.duplicates if match.verdict]

    @property
    def duplicate(self) -> Match | None:
        """The original of the issue. Only the first likely match can be that."""
        return next((match for match in self.likely_matches[:1] if match.verdict == "duplicate"), None)

    @property
    def fix(self) -> Fix | None:
        return next((fix for fix in self.fixes if fix.shown), None)
