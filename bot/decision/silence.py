"""The reasons for posting no comment. Each completes "No comment, as ..."."""

from enum import StrEnum


class Silence(StrEnum):
    # The issue is left alone.
    PAUSED = "the repository is paused"
    BACKLOG = "it was filed before the bot could answer"
    CLOSED = "the issue is closed"
    BY_BOT = "a bot filed it"
    SKIPPED_AUTHOR = "its author is on the skip list"
    SKIPPED_LABEL = "one of its labels is on the skip list"
    SKIPPED_TITLE = "its title is on the skip list"

    # There may be something to say, but no comment may be posted.
    DELETED = "a person deleted the bot's comment"
    DISCARDED = "a maintainer discarded the bot's comment"

    # There is nothing to say.
    ASKED_ALREADY = "it has asked once, and found nothing in the reply"
    REJECTED = "a maintainer rejected what it found"
    KNOWN_TO_REPORTER = "the reporter has linked or filed its match"
    RELATED_SETTING = "its matches are less likely than the setting 'related' asks for"
    LABELS_APPLIED = "it found only labels, which are applied and not suggested"
    LABELS_SWITCHED_OFF = "it found only labels that are switched off"
    LABELS_SETTING = "it found only labels, and 'labels.comment_alone' is off"
    TOO_SHORT = "it found only labels, and the issue is too short to go by"
    NO_NEWS = "it found only labels, and they would tell the reporter nothing new"
    EMPTY_TEMPLATE = "the repository's own template gave no text"
    NOTHING_LIKELY = "no past issue is like it, and no label is sure enough"
