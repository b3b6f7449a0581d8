"""The made-up sample tracker's new issues, by what each one is."""

from functools import cache

from bot.cli.demo.samples import PATH, sample
from bot.config import RepoConfig
from bot.issues.conversion import as_issue
from bot.models.label_totals import as_figures
from classifier.model import Model, train
from classifier.text.references import Project

__all__ = ["PATH"]

TRACKER = sample("tracker")
_ARRIVALS = {record.number: record for record in sample("arrivals")}

SOLVED_CRASH, ITS_ORIGINAL, ITS_FIX = _ARRIVALS[519], 124, "tidepool cache reindex --force"
CHINESE_CRASH = _ARRIVALS[522]
CRASH_FIXED_IN_LATER_VERSION = _ARRIVALS[525]
CRASH_BACK_AFTER_FIX = _ARRIVALS[530]
OPEN_CRASH, OPEN_ORIGINAL = _ARRIVALS[532], 233
NEW_CRASH = _ARRIVALS[541]
LOOK_ALIKE = _ARRIVALS[544]
VAGUE = _ARRIVALS[548]
CRASH_IN_FAQ = _ARRIVALS[557]
SCREENSHOT = _ARRIVALS[559]


@cache
def trained_model():
    """Trained once for the whole run."""
    return train(Project(PATH), [as_issue(record) for record in TRACKER]).to_bytes()


@cache
def model_figures():
    return as_figures(Model.from_bytes(trained_model()).labels, RepoConfig().label_policy, None) | {"promoted": True}
