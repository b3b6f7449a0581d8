"""The kinds of value that settings take, and the base of every section."""

import re
from pathlib import Path
from typing import Annotated, Any

from croniter import croniter
from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, ValidationInfo, model_validator

from classifier.settings import Bars

NIGHTLY = "0 3 * * *"
NAMED_SCHEDULES = {"nightly": NIGHTLY, "weekly": "0 3 * * 0"}


def _shaped(pattern: str, advice: str) -> AfterValidator:
    # The value stays out of the message: it may be a secret, pasted in the wrong place.
    def check(value: str) -> str:
        if not re.fullmatch(pattern, value):
            raise ValueError(advice)
        return value

    return AfterValidator(check)


def _beside_config(path: Path, info: ValidationInfo) -> Path:
    return Path((info.context or {}).get("folder", "."), path.expanduser())


def _listed(value: Any) -> Any:
    return [value] if isinstance(value, str) else value


def on_or_off(when_on: tuple[str, ...]) -> BeforeValidator:
    """Lets a list be switched as a whole."""
    return BeforeValidator(lambda value: (when_on if value else ()) if isinstance(value, bool) else value)


def _confidence_or_switch(value: Any) -> Any:
    """Off is a bar that only a certainty would pass."""
    if isinstance(value, bool) or value in ("on", "off"):
        return Bars().related if value in (True, "on") else 1
    if not (isinstance(value, int | float) and 0 <= value <= 1):
        raise ValueError("should be on, off, or a confidence from 0 to 1, such as 0.5")
    return value or Bars().related


def _cron_or_none(value: Any) -> str | None:
    # YAML reads a bare `off` as false.
    if value is False or value in ("off", "never"):
        return None
    cron = NAMED_SCHEDULES.get(str(value), str(value))
    if not croniter.is_valid(cron, strict=True):
        raise ValueError('should be nightly, weekly, off, or a cron line in UTC such as "0 3 * * *"')
    return cron


ModelName = Annotated[str, BeforeValidator(lambda value: "off" if value is False else value)]
Schedule = Annotated[str | None, BeforeValidator(_cron_or_none)]
LeastConfidence = Annotated[float, BeforeValidator(_confidence_or_switch)]
Patterns = Annotated[tuple[str, ...], BeforeValidator(_listed)]
PatternsOrSwitch = Annotated[Patterns, on_or_off(("*",))]
ForgeName = Annotated[str, _shaped(r"[A-Za-z0-9_.-]+", "may hold only letters, digits, '.', '_' and '-'")]
RepoName = Annotated[
    str, _shaped(r"[A-Za-z0-9_.-]+:[\w.-]+(/[\w.-]+)+", "should read FORGE:OWNER/NAME, as in github:octo/widgets")
]
# Only the last part may be a wildcard, as a forge lists repositories by their owner.
RepoPattern = Annotated[
    str,
    _shaped(
        r"[A-Za-z0-9_.-]+:([\w.-]+/)+[\w.*-]+",
        "should read FORGE:OWNER/NAME, as in github:octo/widgets or github:octo/*",
    ),
]
RepoPatterns = Annotated[tuple[RepoPattern, ...], BeforeValidator(_listed)]
Listed = BeforeValidator(_listed)
VariableName = Annotated[
    str,
    _shaped(
        r"(?!gh[pousr]_|github_pat_)[A-Za-z_][A-Za-z0-9_]*",
        "should be the name of an environment variable, such as GITHUB_TOKEN, and not the secret itself",
    ),
]
Url = Annotated[str, _shaped(r"https?://[^\s/]+\S*", "should be an address that starts with https:// or http://")]
RelativePath = Annotated[Path, AfterValidator(_beside_config)]


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, coerce_numbers_to_str=True)

    @model_validator(mode="before")
    @classmethod
    def _empty_means_default(cls, value: Any) -> Any:
        if isinstance(value, dict):
            return {key: item for key, item in value.items() if item is not None or key not in cls.model_fields}
        return {} if value is None else value
