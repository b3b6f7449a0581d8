"""Reads the issues that a command is given, where one may be only a screenshot or an archive of logs."""

from pathlib import Path

from bot.attachments.reading import read_attachment
from bot.base.clock import Clock
from bot.base.errors import UserError
from bot.issues.files import read_issues
from bot.issues.lines import LARGEST_ATTACHMENT, NoTextError, shown_name
from bot.issues.records import IssueRecord
from bot.issues.text_report import NO_NUMBER
from classifier.issues import Attachment


def issues_or_attachment(name: str) -> tuple[list[IssueRecord], tuple[Attachment, ...]]:
    """An image or a zip file counts as one empty issue, to which it is attached."""
    try:
        return read_issues(name, text_too=True), ()
    except NoTextError as error:
        if not name.lower().endswith((".xlsx", ".ods")):
            return [IssueRecord(number=NO_NUMBER, title="")], (_attachment(name, error.content),)
        raise


def attached_file(name: str) -> Attachment:
    with Path(name).open("rb") as file:
        return _attachment(name, file.read(LARGEST_ATTACHMENT + 1))


def _attachment(name: str, content: bytes) -> Attachment:
    try:
        return read_attachment(Path(name).name, content, Clock())
    except UserError as error:
        raise UserError(f"{shown_name(name)} was not read, as {error}.") from None
