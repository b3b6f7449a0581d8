"""Decides whether there is anything to say, and fills the template with text that is already safe."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

from jinja2 import FileSystemLoader, StrictUndefined, TemplateError
from jinja2.sandbox import SandboxedEnvironment

from bot.base.errors import UserError
from bot.comment.language import language_of
from bot.comment.quoting import block_quote, code, plain, quote_answer
from bot.comment.redaction import hidden_parts
from bot.comment.references import change_reference, issue_reference
from bot.config import RepoConfig
from bot.config.answers import load_answers
from bot.config.schema import LabelMode
from classifier.answers import Fix, Match, Standing
from classifier.issues import Issue
from classifier.labels import is_workflow, kind_of
from classifier.triage import Triage

BUILT_IN_TEMPLATES = Path(__file__).parent / "templates"
LANGUAGES = ("en", "zh")
# A longer fix is linked, not cut: half a code block misleads. GitCode is safe up to 16 KB.
LONGEST_QUOTE_BYTES = 8000
MOST_WORDS = 4
# In bytes, which treats English and Chinese about alike. "not working" is no evidence for any label.
SHORTEST_TO_LABEL = 40


@dataclass(frozen=True)
class Draft:
    markdown: str
    # The repository and number of each match.
    names: tuple[tuple[str, int], ...] = ()
    quotes: Fix | None = None


@dataclass(frozen=True)
class Steering:
    """What maintainers have set in the dashboard or by command, as far as it bears on one comment."""

    label_switches: Mapping[str, LabelMode] = field(default_factory=dict)
    pinned: str | None = None
    first_match_confirmed: bool = False


class Composer:
    def __init__(self, repo: str, config: RepoConfig) -> None:
        self._repo, self._config = repo, config
        self._set_answers = load_answers(config.answers)
        folders = [BUILT_IN_TEMPLATES]
        if config.templates:
            if not any((config.templates / f"{language}.md.j2").is_file() for language in LANGUAGES):
                raise UserError(f"The 'templates' folder of {repo}, {config.templates}, has no en.md.j2 or zh.md.j2.")
            folders.insert(0, config.templates)
        loader = FileSystemLoader(folders, encoding="utf-8-sig")
        self._templates = SandboxedEnvironment(
            loader=loader, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
        )
        for language in LANGUAGES:
            self._render(language)

    def compose(self, issue: Issue, triage: Triage, steering: Steering | None = None) -> Draft | None:
        steering, language = steering or Steering(), self._language(issue, triage)
        matches = [match for match in triage.duplicates if match.verdict]
        answer = steering.pinned or self._set_answer(triage, language)
        mode_of = partial(self._config.labels.mode_of, switches=steering.label_switches)
        labels = [label.name for label in triage.labels if label.shown and mode_of(label.name) == "suggest"]
        if not matches and not answer:
            labels = self._worth_a_comment(labels, issue, steering)
            if not labels:
                return None
        fix = next((fix for fix in triage.fixes if fix.shown), None) if matches and not answer else None
        described = [self._describe_match(match, issue) for match in matches]
        has_duplicate = bool(matches) and matches[0].verdict == "duplicate"
        standing = triage.standing if has_duplicate else None
        if fix and fix.fixed_in and standing and standing.kind == "regression" and standing.reporter_version:
            # It would say "upgrade" to someone who has.
            fix = None
        markdown = self._render(
            language,
            answer=answer and quote_answer(answer),
            confirmed=steering.first_match_confirmed,
            duplicate=described[0] if has_duplicate else None,
            related=described[has_duplicate:],
            standing=standing and self._describe_standing(standing, matches[0].issue),
            fix=fix and self._describe_fix(fix),
            labels=[code(name) for name in labels],
        )
        names = tuple((match.repo, match.issue.number) for match in matches)
        return Draft(markdown, names, fix) if markdown else None

    def withdrawal(self, issue: Issue, triage: Triage) -> Draft:
        """Replaces a posted comment that no longer holds."""
        return Draft(self._render(self._language(issue, triage)))

    def _set_answer(self, triage: Triage, language: str) -> str | None:
        crash = triage.reading.crash
        errors = filter(None, (crash.trace, crash.root_cause)) if crash else triage.reading.bare_errors
        fitting = (answer for error in errors for answer in self._set_answers if answer.fits(error.type, error.message))
        answer = next(fitting, None)
        return None if answer is None else (language == "zh" and answer.reply_zh) or answer.reply

    def _worth_a_comment(self, labels: list[str], issue: Issue, steering: Steering) -> list[str]:
        settings = self._config.labels
        applies_labels = settings.apply or "apply" in steering.label_switches.values()
        if (
            applies_labels
            or not settings.comment_alone
            or len(f"{issue.title}{issue.body}".encode()) < SHORTEST_TO_LABEL
        ):
            return []
        policy = self._config.label_policy
        kinds_present = {kind_of(name, policy) for name in issue.labels if not is_workflow(name)}
        return [name for name in labels if kind_of(name, policy) not in kinds_present]

    def _language(self, issue: Issue, triage: Triage) -> str:
        chosen = self._config.language
        return language_of(issue.title, triage.reading.prose) if chosen == "auto" else chosen

    def _describe_match(self, match: Match, issue: Issue) -> dict[str, Any]:
        evidence = match.evidence
        file = evidence.file and re.split(r"[\\/]", evidence.file)[-1]
        words = [word for word in evidence.words if word.casefold() not in (evidence.exception or "").casefold()]
        # Out of its sentence, a password looks like any other rare word.
        secrets = hidden_parts(f"{issue.title}\n{issue.body}") if words else []
        words = [word for word in words if not any(word in secret for secret in secrets)]
        return {
            "reference": issue_reference(match.issue, match.repo, self._repo),
            "title": plain(match.issue.title),
            "closed": match.issue.is_closed,
            "times_reported": match.times_reported,
            "same_crash": evidence.same_crash,
            "exception": code(evidence.exception or ""),
            "function": code(evidence.function or ""),
            "file": code(file or ""),
            "error_line": code(evidence.error_line or ""),
            "words": [code(word) for word in words[:MOST_WORDS]],
        }

    def _describe_standing(self, standing: Standing, original: Issue) -> dict[str, Any]:
        return {
            "kind": standing.kind,
            "fixed_by": [change_reference(c, original) for c in standing.fixed_in if c.kind != "version"],
            "fixed_in": [change_reference(c, original) for c in standing.fixed_in if c.kind == "version"],
            "reporter_version": standing.reporter_version and code(standing.reporter_version),
        }

    def _describe_fix(self, fix: Fix) -> dict[str, Any]:
        quote = block_quote(fix.source.text, trusted=fix.source.by_maintainer)
        return {
            "reference": issue_reference(fix.thread, fix.repo, self._repo, fix.source.link),
            "confirmed_by": fix.confirmed_by,
            "quote": quote if len(quote.encode()) <= LONGEST_QUOTE_BYTES else "",
        }

    def _render(self, language: str, **values: Any) -> str:
        nothing: dict[str, Any] = {"duplicate": None, "related": [], "standing": None, "fix": None, "labels": []}
        nothing |= {"answer": None, "confirmed": False}
        try:
            return self._templates.get_template(f"{language}.md.j2").render(nothing | values).strip()
        except (TemplateError, UnicodeDecodeError) as error:
            line = f", line {error.lineno}" if hasattr(error, "lineno") else ""
            raise UserError(f"The template {language}.md.j2 of {self._repo}{line}: {error}") from None
