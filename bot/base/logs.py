"""Logging: plain lines for people, or JSON lines for machines. Both carry the delivery id, and neither a secret."""

import json
import logging
import os
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from datetime import UTC, datetime

HIDDEN = "[hidden]"
SHORTEST_SECRET = 6
_fields: ContextVar[dict[str, object] | None] = ContextVar("log_fields", default=None)
_secrets: set[str] = set()


def set_up_logging() -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(_Formatter(as_json=os.environ.get("DEJABUG_LOG_FORMAT") == "json"))
    logging.basicConfig(handlers=[handler])
    logging.getLogger("bot").setLevel(logging.INFO)


def keep_out_of_logs(*secrets: str | None) -> None:
    _secrets.update(secret for secret in secrets if secret and len(secret) >= SHORTEST_SECRET)


def scrubbed(text: str) -> str:
    """For text that may echo a secret, such as a forge's error message."""
    for secret in _secrets:
        text = text.replace(secret, HIDDEN)
    return text


@contextmanager
def logging_about(**fields: object) -> Iterator[None]:
    """Adds the fields to every line that is logged inside."""
    token = _fields.set((_fields.get() or {}) | {name: value for name, value in fields.items() if value is not None})
    try:
        yield
    finally:
        _fields.reset(token)


class _Formatter(logging.Formatter):
    def __init__(self, *, as_json: bool) -> None:
        super().__init__()
        self._as_json = as_json

    def format(self, record: logging.LogRecord) -> str:
        time = datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds")
        message, fields = scrubbed(super().format(record)), _fields.get() or {}
        if self._as_json:
            return json.dumps({"time": time, "level": record.levelname.lower(), "message": message, **fields})
        details = "".join(f" {name}={json.dumps(value)}" for name, value in fields.items())
        return f"{time[:19]}Z {record.levelname} {message}{details}"
