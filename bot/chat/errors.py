"""What can go wrong with a chat service. No message holds the channel's address, which is a secret."""

from bot.base.errors import UserError


class ChatError(UserError):
    """Trying again will not help, or might send the message twice."""


class ChatBusyError(ChatError):
    """The message was not taken, and can be sent again."""

    def __init__(self, message: str, wait_seconds: float = 0) -> None:
        super().__init__(message)
        self.wait_seconds = wait_seconds
