"""A maintainer merges groups of crashes, or splits a trace off one. Each returns the id that `undo` takes."""

from collections.abc import Collection

from bot.base.errors import UserError
from bot.crashes import index
from bot.feedback.maintainer import Maintainer
from bot.store import crashes


def merge(by: Maintainer, fingerprints: Collection[str]) -> int:
    index.catch_up(by.database, by.repo, by.config.frame_rules)
    with by.changing_answers(f"merged the crashes {', '.join(it[:8] for it in fingerprints)}") as db:
        groups = {tuple(crashes.group_of(db, by.repo, fingerprint)) for fingerprint in fingerprints}
        if not all(crashes.entries_showing(db, by.repo, group) for group in groups):
            raise UserError("No issue shows one of those crashes any more.")
        if len(groups) < 2:
            raise UserError("Those are one crash already." if len(fingerprints) > 1 else "Select two crashes or more.")
        edit = crashes.place(db, by.repo, [[fingerprint for group in groups for fingerprint in group]])
        index.regroup(db, by.repo)
    return edit


def split(by: Maintainer, fingerprint: str) -> int:
    index.catch_up(by.database, by.repo, by.config.frame_rules)
    with by.changing_answers(f"split the crash {fingerprint[:8]} off its group") as db:
        rest = set(crashes.group_of(db, by.repo, fingerprint)) - {fingerprint}
        if not rest:
            raise UserError("That crash stands alone already.")
        edit = crashes.place(db, by.repo, [[fingerprint], rest])
        index.regroup(db, by.repo)
    return edit


def undo(by: Maintainer, edit: int) -> None:
    with by.changing_answers("undid a merge or a split of crashes") as db:
        if not crashes.clear_placements(db, by.repo, edit=edit):
            raise UserError("That can no longer be undone.")
        index.regroup(db, by.repo)
