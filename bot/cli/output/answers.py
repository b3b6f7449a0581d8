"""An answer, for a person at a terminal."""

from collections.abc import Sequence
from textwrap import indent

from rich.console import Console
from rich.table import Table

from bot.base.repo_names import path_of
from bot.base.text import printable
from bot.cli.output.traces import show_reading
from bot.decision import Decision
from classifier.answer import Answer
from classifier.answer.nearest import Found

MATCHES_LISTED = 5
KINDS = {"issue": "issue", "change": "pull request", "page": "docs"}


def show_decision(console: Console, repo: str, decision: Decision) -> None:
    answer = decision.answer
    if answer.reading.crash:
        show_reading(console, answer.reading)
    if answer.matches:
        table = Table("Nearest", "Title", "Confidence", "Verdict", box=None, pad_edge=False)
        for match in answer.matches[:MATCHES_LISTED]:
            name = _name(match.repo, match.issue.number, repo)
            table.add_row(name, printable(match.issue.title), f"{match.confidence:.0%}", match.verdict or "")
        console.print(table, "")
    if answer.labels:
        cells = (f"{label.name} {label.confidence:.0%}{' (suggested)' * label.shown}" for label in answer.labels)
        console.print(printable("Labels: " + ", ".join(cells)), "")
    show_comment(console, decision.comment, decision.silence)


def show_comment(console: Console, comment: str | None, silence: str | None) -> None:
    if comment:
        console.print("The bot would comment:\n", style="bold")
        console.print(printable(comment), soft_wrap=True)
    else:
        console.print(f"The bot would stay silent, as {silence}.", style="bold")
    console.print()


def show_search_result(console: Console, repo: str, answer: Answer) -> None:
    for match in answer.named_matches:
        issue = match.issue
        console.print(printable(f"{_name(match.repo, issue.number, repo)} {issue.title}", "bold"), soft_wrap=True)
        shared = ", ".join(match.evidence.quoted)
        facts = (issue.state, f"{match.confidence:.0%} likely", shared and f"shares {shared}", issue.url)
        console.print(printable("  " + "; ".join(filter(None, facts))), soft_wrap=True)
    if fixing := answer.change:
        state = f"released in {fixing.release}" if fixing.release else "merged" if fixing.is_merged else "open"
        name = _name(fixing.repo, fixing.number, repo)
        console.print(printable(f"The fix is {name} {fixing.title} ({state})", "bold"), soft_wrap=True)
    if section := answer.section:
        console.print(printable(f"\nFrom {section.key}, {section.title}:", "bold"))
        console.print(printable(section.text), soft_wrap=True)
    if answer.reply:
        console.print("\nThe maintainers' answer to this error:", style="bold")
        console.print(printable(answer.reply.text), soft_wrap=True)
    elif fix := answer.fix:
        lead = "What worked" if fix.confirmed_by else "What was suggested"
        console.print(f"\n{lead} in {_name(fix.repo, fix.number, repo)}:", style="bold")
        console.print(printable(fix.text or "Nobody has confirmed it, so it is not repeated here."), soft_wrap=True)
    elif not answer.says_more_than_labels:
        console.print("Nothing found: no past issue is likely enough.")
    console.print()


def show_found(console: Console, repo: str, found: Sequence[Found]) -> None:
    for it in found:
        listed, change, advice = it.listed, it.resolution.change, it.resolution.advice
        name = f"{_name(listed.repo, listed.number, repo)} " if listed.number else ""
        console.print(printable(f"{name}{listed.title}", "dim" if it.is_weak else "bold"), soft_wrap=True)
        facts = [f"{it.state or ''} {KINDS[listed.kind]}".strip(), f"{listed.confidence:.0%}{' (weak)' * it.is_weak}"]
        facts.append(", ".join(it.labels))
        if change and listed.kind == "issue":
            facts.append(f"{'fixed by' if change.is_merged else 'a fix is proposed in'} #{change.number}")
        facts += [f"released in {it.release}" if it.release else "", listed.url or ""]
        console.print(printable("  " + "; ".join(filter(None, facts))), soft_wrap=True)
        if not it.is_weak and (text := advice.text if advice else it.excerpt):
            console.print(printable(indent(text, "  > ", lambda _: True)), soft_wrap=True)
    if not found:
        console.print("Nothing shares a word with it, or nothing passes the filters.")


def _name(repo: str, number: int | None, home: str) -> str:
    return f"{'' if repo == home else path_of(repo)}#{number}"
