"""A repository's settings as they stand: its config, with what has changed in the dashboard and on the forge."""

from collections.abc import Sequence
from dataclasses import asdict

from sqlalchemy import Connection, bindparam, delete, insert, select

from bot.config import RepoConfig
from bot.store import label_renames
from bot.store.label_renames import Rename
from bot.store.repos import Repo
from bot.store.tables import match_bars, precision_targets
from classifier.patterns import matches_any
from classifier.settings import Bars

# Built once, as every triage runs it.
_TARGET = select(precision_targets.c.target).filter_by(repo_id=bindparam("repo"))
_BARS = select(*match_bars.c["related", "duplicate"]).filter_by(repo_id=bindparam("repo"))


def current(db: Connection, repo: Repo, configured: RepoConfig) -> RepoConfig:
    """Applies the stored precision target and bars, and makes label patterns follow the labels' renames."""
    target, renames = precision_target(db, repo), label_renames.since(db, repo, 0)
    if chosen := bars(db, repo):
        configured = configured.model_copy(update=asdict(chosen))
    if target is None and not renames:
        return configured
    labels, skip = configured.labels, configured.skip
    changes = {name: _with_new_names(getattr(labels, name), renames) for name in ("allow", "deny", "apply")}
    families = tuple(_with_new_names(family, renames) for family in labels.families)
    labels = labels.model_copy(update={**changes, "families": families, "precision": target or labels.precision})
    skip = skip.model_copy(update={"labels": _with_new_names(skip.labels, renames)})
    return configured.model_copy(update={"labels": labels, "skip": skip})


def precision_target(db: Connection, repo: Repo) -> float | None:
    """Returns the target that was set in the dashboard, if any."""
    target: float | None = db.scalar(_TARGET, {"repo": repo.id})
    return target


def set_precision_target(db: Connection, repo: Repo, target: float | None) -> None:
    """Stores the target. With None, the config's counts again."""
    db.execute(delete(precision_targets).filter_by(repo_id=repo.id))
    if target is not None:
        db.execute(insert(precision_targets).values(repo_id=repo.id, target=target))


def bars(db: Connection, repo: Repo) -> Bars | None:
    """Returns the bars that were set in the dashboard, if any."""
    row = db.execute(_BARS, {"repo": repo.id}).first()
    return Bars(*row) if row else None


def set_bars(db: Connection, repo: Repo, chosen: Bars | None) -> None:
    """Stores the bars. With None, the config's count again."""
    db.execute(delete(match_bars).filter_by(repo_id=repo.id))
    if chosen:
        db.execute(insert(match_bars).values(repo_id=repo.id, **asdict(chosen)))


def _with_new_names(patterns: tuple[str, ...], renames: Sequence[Rename]) -> tuple[str, ...]:
    """A former name that another label has taken since stands for that label."""
    today: dict[str, str] = {}
    for old, new in renames:
        today = {former: new if name == old else name for former, name in today.items()} | {old: new}
    followed = (
        name for former, name in today.items() if former not in today.values() and matches_any(former, patterns)
    )
    # As a pattern, a name with a star in it would match other labels too.
    return (*patterns, *(name.replace("*", "?") for name in dict.fromkeys(followed) if not matches_any(name, patterns)))
