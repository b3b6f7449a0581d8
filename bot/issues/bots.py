"""Recognises a bot account by its login."""

from classifier.patterns import matches_any

BOT_LOGINS = ("*[bot]", "*-bot", "*_bot", "*-robot")


def is_bot_login(login: str | None) -> bool:
    return matches_any(login or "", BOT_LOGINS)
