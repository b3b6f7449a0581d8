"""A page of a forge's list, parsed item by item so that one invalid item does not lose the others."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from bot.forges.connection import SHAPE_ERRORS
from bot.issues.records import LARGEST_NUMBER

Item = TypeVar("Item")
# Returns None for an item that is not wanted, such as a pull request.
Parse = Callable[[Any], Item | None]


@dataclass(frozen=True)
class InvalidItem:
    # That of the issue, or of the comment's issue. None if it cannot be read either.
    number: int | None
    error: Exception


@dataclass(frozen=True)
class Page(Generic[Item]):
    items: list[Item]
    invalid: list[InvalidItem]
    # Opaque, and still good after a restart. None on the last page.
    next_cursor: str | None


def parse_page(listed: Any, parse: Parse[Item], number_of: Callable[[Any], Any], next_cursor: str | None) -> Page[Item]:
    page = Page[Item]([], [], next_cursor)
    for entry in require_list(listed):
        try:
            if (item := parse(entry)) is not None:
                page.items.append(item)
        except SHAPE_ERRORS as error:
            page.invalid.append(InvalidItem(_issue_number(entry, number_of), error))
    return page


def valid_items(listed: Any, parse: Parse[Item]) -> list[Item]:
    """Parses a thread or a list of labels, and leaves out what is invalid."""
    return parse_page(listed, parse, lambda entry: None, None).items


def require_list(listed: Any) -> list[Any]:
    if not isinstance(listed, list):
        raise TypeError("it is not a list")
    return listed


def _issue_number(entry: Any, number_of: Callable[[Any], Any]) -> int | None:
    try:
        number = int(number_of(entry))
    except SHAPE_ERRORS:
        return None
    return number if 0 <= number <= LARGEST_NUMBER else None
