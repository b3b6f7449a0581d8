"""A chat service's address and secrets, and its errors, whose messages hold neither."""

import os

from bot.base.errors import UserError
from bot.base.logs import keep_out_of_logs


class ChatError(UserError):
    """Trying again will not help, or might send the message twice."""


class ChatBusyError(ChatError):
    """The message was not taken, and can be sent again."""

    def __init__(self, message: str, wait_seconds: float = 0) -> None:
        super().__init__(message)
        self.wait_seconds = wait_seconds


def secret_in(variable: str) -> str:
    if not (value := os.environ.get(variable, "").strip()):
        raise ChatError(f"{variable} is not set")
    keep_out_of_logs(value)
    return value
