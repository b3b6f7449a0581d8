"""Faults that the person at the keyboard can mend. They are shown as one message, with no traceback."""

from collections.abc import Iterable
from difflib import get_close_matches


class UserError(Exception):
    pass


def did_you_mean(word: str, choices: Iterable[str]) -> str:
    nearest = get_close_matches(word, list(choices), n=1, cutoff=0)
    return f" Did you mean '{nearest[0]}'?" if nearest else ""


def missing_extra(what: str, extra: str) -> UserError:
    """dejabug is in no package index, so its name alone would install nothing, or a stranger's package."""
    return UserError(
        f"{what} needs the extra '{extra}'. In a clone of dejabug, run `uv tool install '.[{extra}]'`, "
        "naming the other extras that you use too."
    )
