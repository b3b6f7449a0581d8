"""Issues, comments and labels on their way into the store.

The aliases cover dejabug's own files, GitHub's REST API and those shaped like it, and `gh issue list --json`.
"""

import re
from collections.abc import Collection
from datetime import UTC, datetime
from typing import Annotated, Any, Self

from pydantic import (
    AfterValidator,
    AliasChoices,
    AliasPath,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationError,
    ValidationInfo,
    model_validator,
)

from bot.base.text import TYPE_PREFIX
from bot.issues.dates import DIGITS_ONLY, read_date
from classifier.patterns import matches_any

# Opens each of the bot's comments, so that it knows them again and never learns from them.
MARKER = "<!-- dejabug -->"
# Opens those that it posts in a maintainer's name, beside its one standing comment.
SIGNED_MARKER = "<!-- dejabug: signed -->"
LARGEST_NUMBER = 2**31 - 1
# GitLab allows the longest texts, about a million characters, and the longest label names, 255.
LONGEST_TEXT = 4_000_000
LONGEST_NAME = 500
MAY_BE_EMPTY = ("title", "body", "mirrored_by")
# NUL and half a surrogate pair are legal in JSON, but databases refuse them.
UNSTORABLE = re.compile("[\x00\ud800-\udfff]")
# Created by: user-17        *Created by: @user-17*        **Created by:** user-17
CREATED_BY = re.compile(
    r"\s{0,20}[*_]{0,2}Created by[:：][*_]{0,2}[ \t]{0,4}@?([^\s*]{1,80}?)[*_]{0,2}[ \t]{0,20}(?:\r?\n|\Z)", re.I
)
BOT_LOGINS = ("*[bot]", "*-bot", "*_bot", "*-robot")


def split_reporter(text: str) -> tuple[str | None, str]:
    """Returns the author that a mirror names on the first line, if there is one, and the text without that line."""
    line = CREATED_BY.match(text)
    return (line[1], text[line.end() :].lstrip("\r\n")) if line else (None, text)


def author_of(account: str | None, claimed_author: str, mirror_accounts: Collection[str] | None) -> str | None:
    """Anyone can type a "Created by:" line, so it counts only from an account that the config names as a mirror."""
    is_mirror = account and account.casefold() in map(str.casefold, mirror_accounts or ())
    return claimed_author if is_mirror else account or None


def _storable(value: Any) -> Any:
    return UNSTORABLE.sub("\ufffd", value) if isinstance(value, str) else value


def _named(value: Any) -> Any:
    """Takes the name of a user or a label, which comes bare or inside an object."""
    if isinstance(value, dict):
        value = next((value[key] for key in ("login", "username", "title", "name") if value.get(key)), None)
    return _storable(value)


def _spelled_date(value: Any, info: ValidationInfo) -> Any:
    is_spelled = isinstance(value, str) or (isinstance(value, int) and DIGITS_ONLY.fullmatch(str(value)))
    return read_date(str(value), info.context) if is_spelled else value


def _utc(moment: datetime) -> datetime | None:
    # gh prints the year 1 for "never".
    if not 1 < moment.year < 9999:
        return None
    # Webhooks may lack an API's milliseconds, and would then look older than they are.
    moment = moment.replace(microsecond=0)
    return moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)


def _reaction_count(value: Any) -> Any:
    """Counts the approving reactions."""
    if isinstance(value, dict):
        return sum(count for kind in ("+1", "heart", "hooray", "rocket") if isinstance(count := value.get(kind), int))
    if isinstance(value, list):
        groups = [_ReactionGroup.model_validate(group) for group in value]
        return sum(group.count for group in groups if group.content in ("THUMBS_UP", "HEART", "HOORAY", "ROCKET"))
    return value


def _open_or_closed(state: str) -> str:
    return "closed" if state.strip().lower() == "closed" else "open"


def _several(value: Any) -> Any:
    names = map(_named, value if isinstance(value, list) else [value])
    return [name for name in names if isinstance(name, str) and 0 < len(name) <= LONGEST_NAME]


def _hiding_reason(value: Any) -> Any:
    return value.get("reason") or "spam" if isinstance(value, dict) else value


def either(*names: str | AliasPath, default: Any = None) -> Any:
    return Field(default=default, validation_alias=AliasChoices(*names))


Text = Annotated[str, Field(max_length=LONGEST_TEXT), BeforeValidator(_storable)]
# Names and ids are keys in the database.
Key = Annotated[str, Field(max_length=LONGEST_NAME), BeforeValidator(_storable)]
Name = Annotated[str, Field(max_length=LONGEST_NAME), BeforeValidator(_named)]
Login = Annotated[str | None, BeforeValidator(_named)]
Moment = Annotated[datetime, BeforeValidator(_spelled_date), AfterValidator(_utc)]
Number = Annotated[int, Field(ge=0, le=LARGEST_NUMBER)]


class _ReactionGroup(BaseModel):
    content: str = ""
    count: int = either(AliasPath("users", "totalCount"), default=0)


class Record(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    @model_validator(mode="before")
    @classmethod
    def _blank_means_missing(cls, value: Any) -> Any:
        if not isinstance(value, dict):
            return value
        return {key: item for key, item in value.items() if item is not None and (item != "" or key in MAY_BE_EMPTY)}


class Post(Record):
    body: Text = ""
    author: Login = either("author", "user")
    author_association: Text | None = either("author_association", "authorAssociation")
    created_at: Moment | None = either("created_at", "createdAt")
    updated_at: Moment | None = either("updated_at", "updatedAt")
    url: Text | None = either("html_url", "url")
    # Of a post in another's name: the account that posted it, and the name on its "Created by:" line.
    mirrored_by: Text | None = None
    claimed_author: Text | None = None

    @model_validator(mode="after")
    def _take_the_claim_out(self) -> Self:
        claimed, body = split_reporter(self.body)
        if claimed and self.mirrored_by is None:
            self.claimed_author, self.mirrored_by, self.body = claimed, self.author or "", body
        if self.mirrored_by is not None:
            self.author_association = None
        return self

    def credited(self, mirror_accounts: Collection[str] | None) -> Self:
        """Returns the post with the author that it names, if one of these accounts posted it."""
        if self.claimed_author is None:
            return self
        return self.model_copy(update={"author": author_of(self.mirrored_by, self.claimed_author, mirror_accounts)})


class CommentRecord(Post):
    id: Key | None = None
    issue: Number | None = None
    reactions: Annotated[Number, BeforeValidator(_reaction_count)] = either("reactions", "reactionGroups", default=0)

    # Why a maintainer hid it on GitHub. `gh` gives an empty reason for a comment that is not hidden.
    hidden_as: Annotated[Key | None, BeforeValidator(_hiding_reason)] = either(
        "hidden_as", "minimized", "minimizedReason"
    )

    @model_validator(mode="after")
    def _blank_spam(self) -> Self:
        if self.is_spam:
            self.body, self.reactions = "", 0
        return self

    @model_validator(mode="after")
    def _settle_identity(self) -> Self:
        # gh gives GraphQL ids; the id that webhooks use is in the address.
        if self.url and "#issuecomment-" in self.url:
            self.id = self.url.rpartition("-")[2]
        return self

    @property
    def is_spam(self) -> bool:
        """Hiding a comment as resolved or off-topic is only tidying. The bot's own is kept, or it would post again."""
        return (self.hidden_as or "").lower() in ("spam", "abuse") and not self.has_marker

    @property
    def has_marker(self) -> bool:
        return self.body.lstrip().startswith((MARKER, SIGNED_MARKER))

    @property
    def is_standing(self) -> bool:
        """Whether it is marked as the bot's one standing comment, and is no mirror's copy of one."""
        return self.body.lstrip().startswith(MARKER) and self.mirrored_by is None


class IssueRecord(Post):
    """`labels` and `comments` are None where the source does not say, and what is stored then stays."""

    number: Number
    title: Text
    state: Annotated[str, AfterValidator(_open_or_closed)] = "open"
    state_reason: Annotated[Text, AfterValidator(str.lower)] | None = either("state_reason", "stateReason")
    closed_at: Moment | None = either("closed_at", "closedAt", "finished_at")
    duplicate_of: Number | None = None
    labels: list[Name] | None = None
    assignees: Annotated[list[Name], BeforeValidator(_several)] = either("assignees", "assignee", default=[])
    # REST gives a count under this name.
    comments: Annotated[list[CommentRecord] | None, BeforeValidator(lambda v: None if isinstance(v, int) else v)] = None
    by_bot: Annotated[bool, BeforeValidator(lambda v: v in (True, "Bot"))] = either(
        "by_bot", AliasPath("user", "type"), AliasPath("author", "is_bot"), default=False
    )
    confidential: bool = False

    @model_validator(mode="before")
    @classmethod
    def _type_as_label(cls, value: Any) -> Any:
        """REST calls it "type" and gh "issueType". GitLab's "type" is a plain word, and means something else."""
        kind = isinstance(value, dict) and (value.get("type") or value.get("issueType"))
        if isinstance(kind, dict) and isinstance(kind.get("name"), str) and isinstance(value.get("labels"), list):
            return value | {"labels": [*value["labels"], TYPE_PREFIX + kind["name"]]}
        return value

    @model_validator(mode="after")
    def _settle_privacy_and_author(self) -> Self:
        # A mirror's account is often a bot, but the reporter is not.
        if self.mirrored_by is not None:
            self.by_bot = False
        if self.confidential:
            self.title, self.body, self.author, self.labels, self.comments = "", "", None, None, None
        return self


class LabelRecord(Record):
    id: Key | None = None
    name: Key
    color: Annotated[Text, AfterValidator(lambda color: color.removeprefix("#"))] | None = None


def describe(error: ValidationError) -> str:
    """Words a record's first fault for an error message."""
    problem = error.errors()[0]
    field = ".".join(map(str, problem["loc"]))
    if problem["type"] == "missing":
        return f"'{field}' is missing"
    if problem["type"] in ("string_too_long", "too_long"):
        return f"'{field}' is longer than {problem['ctx']['max_length']:,} characters, which is the limit"
    if problem["type"] == "json_invalid":
        return problem["msg"]
    if problem["type"] == "model_type":
        return f"'{field}' should be a JSON object" if field else "this should be a JSON object"
    advice = problem["msg"].removeprefix("Input ").removeprefix("Value error, ")
    return f"'{field}' is {repr(problem['input'])[:60]}, but {advice}"


def is_bot_login(login: str | None) -> bool:
    return matches_any(login or "", BOT_LOGINS)
