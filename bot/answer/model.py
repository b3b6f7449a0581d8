"""The answer to one issue. The comment, the JSON and the dashboard are all derived from it."""

from dataclasses import dataclass, fields

from classifier.answers import Fix, FixingChange, Match, Triage
from classifier.conversation import Ask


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
    # What the comment asks the reporter for.
    asks: tuple[Ask, ...] = ()

    @classmethod
    def of(cls, found: Triage) -> "Answer":
        return cls(*(getattr(found, field.name) for field in fields(Triage)))

    @property
    def says_more_than_labels(self) -> bool:
        return bool(self.likely_matches or self.reply or self.change or self.section)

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
    def change(self) -> FixingChange | None:
        """The pull request that the comment names as the fix."""
        return next((change for change in self.changes if change.shown), None)

    @property
    def likely_change(self) -> FixingChange | None:
        """The pull request that `standing` comes from. It is not shown if the reporter knows of it."""
        return next((change for change in self.changes if change.is_likely), None)

    @property
    def fix(self) -> Fix | None:
        return next((fix for fix in self.fixes if fix.shown), None)
