"""Fills a repository's templates with an answer."""

from copy import copy
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, get_args

from jinja2 import FileSystemLoader, StrictUndefined
from jinja2.sandbox import SandboxedEnvironment

from bot.base.errors import UserError
from bot.base.repo_names import forge_of
from bot.comment.language import language_of
from bot.comment.quoting import code, plain
from bot.comment.references import issue_reference, pull_request_reference
from bot.comment.template_values import sample_answers, template_values
from bot.config import Config, RepoConfig
from bot.config.answers import load_answers
from classifier.answer import Answer
from classifier.issues import Change, Issue
from classifier.report import Report
from classifier.traces import Reading, read

BUILT_IN_TEMPLATES = Path(__file__).parent / "templates"
LANGUAGES = ("en", "zh")
ReplyPart = Literal["related", "docs", "signature"]


@dataclass(frozen=True)
class ClosingReason:
    """Why an issue is closed: as a duplicate of `original`, or as fixed, with whatever is known of the fix."""

    as_duplicate: bool = False
    original: Issue | None = None
    change: Change | None = None
    release: str | None = None
    is_unreleased: bool = False


class Composer:
    """Raises `UserError` when it is made, if the answers file or a template is faulty."""

    def __init__(self, repo: str, config: RepoConfig, *, reads_reactions: bool = True) -> None:
        self.repo, self.config, self._reads_reactions = repo, config, reads_reactions
        self._set_answers = load_answers(config.answers)
        loader = FileSystemLoader(list(filter(None, (config.templates, BUILT_IN_TEMPLATES))), encoding="utf-8-sig")
        self._templates = SandboxedEnvironment(
            loader=loader, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
        )
        if config.templates:
            self._check_templates(config.templates)

    @classmethod
    def of(cls, config: Config, repo: str) -> "Composer":
        forge = config.forges.get(forge_of(repo))
        return cls(repo, config.repo(repo), reads_reactions=not (forge and forge.kind == "gitcode"))

    def with_settings(self, config: RepoConfig) -> "Composer":
        """Return a composer for settings that have changed since, without reading the files again."""
        changed = copy(self)
        changed.config = config
        return changed

    def compose(self, issue: Issue, said: Answer, *, with_footer: bool = True) -> str:
        """Word all that is shown in the answer. The text is empty where a custom template has nothing to say."""
        text, footer = self._parts(self._language(issue, said.reading), said)
        return f"{text}\n\n{footer}".strip() if text and with_footer else text

    def question(self, issue: Issue, answer: Answer) -> str:
        """Word what maintainers may well ask for, as a draft of their reply. It is empty if there is nothing."""
        draft = Answer(answer.reading, asks=answer.unsure_asks)
        return self._parts(self._language(issue), draft)[0] if draft.asks else ""

    def withdrawal(self, issue: Issue, reading: Reading) -> str:
        """Word the note that replaces a comment which no longer holds."""
        return "\n\n".join(self._parts(self._language(issue, reading), Answer(reading))).strip()

    def closing(self, issue: Issue, reason: ClosingReason, maintainer: str) -> str:
        """Word the comment that tells the reporter why their issue is closed, and how to object."""
        return self._closing(self._language(issue), reason, maintainer)

    def reply(self, issue: Issue, part: ReplyPart, maintainer: str, reference: str = "") -> str:
        """Word a maintainer's pointer to a related issue or to the docs, or the line that signs their reply."""
        values = {"part": part, "maintainer": code(maintainer), "reference": reference}
        return self._render(f"{self._language(issue)}.reply.md.j2", values)

    def set_answer(self, report: Report) -> str | None:
        """Find the reply that the answers file gives to the report's error."""
        issue, reading = report.issue, report.reading
        errors = (
            filter(None, (reading.crash.trace, reading.crash.root_cause)) if reading.crash else reading.named_errors
        )
        fitting = (answer for error in errors for answer in self._set_answers if answer.fits(error.type, error.message))
        # Many a program prints its errors with no type, so a message alone is looked for in the whole report.
        text = " ".join(f"{issue.title} {report.text}".split()) if self._set_answers else ""
        anywhere = (answer for answer in self._set_answers if not answer.type and answer.fits(None, text))
        answer = next(fitting, None) or next(anywhere, None)
        return ((self._language(issue, reading) == "zh" and answer.reply_zh) or answer.reply) if answer else None

    def _language(self, issue: Issue, reading: Reading | None = None) -> str:
        reading = reading or read(issue.body, self.config.frame_rules, issue.title)
        return language_of(issue.title, reading.prose) if self.config.language == "auto" else self.config.language

    def _parts(self, language: str, said: Answer) -> tuple[str, str]:
        values = template_values(said, self.repo)
        has_findings = said.named_matches or said.reply or said.change or said.fix or said.named_labels
        # An answer with no findings reads as a withdrawal. The docs and the question have templates of their own.
        parts = {"docs.": said.section, "": has_findings or not (said.section or said.asks), "question.": said.asks}
        order = ("", "docs.", "question.") if said.change or said.duplicate else ("docs.", "", "question.")
        rendered = (self._render(f"{language}.{part}md.j2", values) for part in order if parts[part])
        text = "\n\n".join(filter(None, rendered))
        if text and values["attachment"] and (has_findings or said.section or said.asks):
            text = f"{text}\n\n{self._render(f'{language}.attachment.md.j2', values)}".strip()
        footer = self._render(f"{language}.footer.md.j2", values | {"reads_reactions": self._reads_reactions})
        return text, footer

    def _closing(self, language: str, reason: ClosingReason, maintainer: str) -> str:
        """It gives numbers and no titles, so nothing in it has to be purged when one of them is deleted."""
        original, change = reason.original, reason.change
        values = {
            "as_duplicate": reason.as_duplicate,
            "original": original and issue_reference(original, self.repo, self.repo),
            "original_closed": bool(original and original.is_closed),
            "change": change and pull_request_reference(change, self.repo, self.repo),
            "release": reason.release and plain(reason.release),
            "unreleased": reason.is_unreleased,
            "maintainer": code(maintainer),
        }
        return self._render(f"{language}.closing.md.j2", values)

    def _render(self, template: str, values: dict[str, Any]) -> str:
        try:
            return self._templates.get_template(template).render(values).strip()
        except Exception as error:  # A template's expressions can raise anything.
            line = f", line {error.lineno}" if hasattr(error, "lineno") else ""
            raise UserError(f"The template {template} of {self.repo}{line}: {error}") from None

    def _check_templates(self, folder: Path) -> None:
        if not any((folder / built_in.name).is_file() for built_in in BUILT_IN_TEMPLATES.iterdir()):
            raise UserError(f"The 'templates' folder of {self.repo}, {folder}, has no en.md.j2 or zh.md.j2.")
        for language in LANGUAGES:
            for sample in sample_answers(self.repo):
                self._parts(language, sample)
            for as_duplicate in (False, True):
                self._closing(language, ClosingReason(as_duplicate, Issue(1, "")), "maintainer-1")
            for part in get_args(ReplyPart):
                self._render(f"{language}.reply.md.j2", {"part": part, "maintainer": "maintainer-1", "reference": "#1"})
