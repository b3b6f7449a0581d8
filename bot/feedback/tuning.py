"""A maintainer switches a label, retrains, or chooses the live model."""

from bot.config.schema import LabelMode
from bot.feedback.maintainer import Maintainer
from bot.models.retrain import roll_back
from bot.models.training_requests import request_training
from bot.store import labels


def switch_label(by: Maintainer, name: str, mode: LabelMode) -> None:
    with by.audited(None, f"switched the label {name} to {mode}") as db:
        labels.switch(db, by.repo, name, mode)


def start_training(by: Maintainer) -> None:
    request_training(by.database, by.queue, by.repo, by.now)
    with by.audited(None, "started a training"):
        pass


def make_live(by: Maintainer, version: int) -> None:
    roll_back(by.database, by.repo, by.config, version)
    with by.audited(None, f"made model {version} live"):
        pass
