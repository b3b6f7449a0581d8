"""Counts by month."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import UTC, datetime

from dateutil.relativedelta import relativedelta
from sqlalchemy import Connection

from bot.store.listings import overview
from bot.store.repos import Repo


@dataclass(frozen=True)
class Months:
    last: datetime
    count: int

    @classmethod
    def newest(cls, db: Connection, repo: Repo, now: datetime, count: int) -> "Months":
        """Returns the months up to the newest issue, so that a quiet tracker still shows its past."""
        end = min(overview.newest_filing(db, repo) or now, now)
        return cls(datetime(max(end.year, 1970), end.month, 1, tzinfo=UTC), count)

    @property
    def first(self) -> datetime:
        return self.last - relativedelta(months=self.count - 1)

    def tally(self, moments: Iterable[datetime | None]) -> list[int]:
        counts = [0] * self.count
        for moment in filter(None, moments):
            age = (self.last.year - moment.year) * 12 + self.last.month - moment.month
            if 0 <= age < self.count:
                counts[-1 - age] += 1
        return counts
