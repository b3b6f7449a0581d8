"""The job queue, as those who add to it see it."""

from datetime import datetime
from typing import Literal, Protocol

Job = Literal[
    "events", "actions", "refresh", "train", "embed", "citations", "discover", "poll", "attachments", "old_attachments"
]


class Queue(Protocol):
    def enqueue(self, job: Job, repo: str, due_at: datetime | None = None) -> None:
        """Queues a job for now, or for `due_at`. A repository's jobs of one kind run one at a time."""
