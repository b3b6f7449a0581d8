"""Reads a chat service's address or secret from the environment."""

import os

from bot.base.logs import keep_out_of_logs
from bot.chat.errors import ChatError


def secret_in(variable: str) -> str:
    if not (value := os.environ.get(variable, "").strip()):
        raise ChatError(f"{variable} is not set")
    keep_out_of_logs(value)
    return value
