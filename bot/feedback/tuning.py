"""A maintainer switches a label, sets how sure the bot must be, retrains, or chooses the live model."""

from bot.config.schema import LabelMode
from bot.feedback.maintainer import Maintainer
from bot.models.orders import request_training, roll_back
from bot.store import labels, repo_settings
from classifier.settings import Bars


def switch_label(by: Maintainer, name: str, mode: LabelMode) -> None:
    with by.changing_answers(f"switched the label {name} to {mode}") as db:
        labels.switch(db, by.repo, name, mode)


def set_precision_target(by: Maintainer, target: float | None) -> None:
    """Sets the target that labels' thresholds are derived from. With None, the config's counts again."""
    wording = "the config's" if target is None else f"{target:.0%}"
    with by.changing_answers(f"set the precision target to {wording}") as db:
        repo_settings.set_precision_target(db, by.repo, target)


def set_bars(by: Maintainer, bars: Bars | None) -> None:
    """Sets how sure the bot must be of a match. With None, the config's count again."""
    wording = (
        "the config's" if bars is None else f"{bars.related:.0%} for related and {bars.duplicate:.0%} for duplicate"
    )
    with by.changing_answers(f"set the bars for matches to {wording}") as db:
        repo_settings.set_bars(db, by.repo, bars)


def start_training(by: Maintainer) -> None:
    request_training(by.database, by.queue, by.repo, by.now)
    with by.audited(None, "started a training"):
        pass


def make_live(by: Maintainer, version: int) -> None:
    with by.changing_answers(f"made model {version} live") as db:
        roll_back(db, by.repo, by.config, version, by.now)
