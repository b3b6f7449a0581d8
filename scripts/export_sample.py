"""Writes the backup that stands for the current tables in tests/store/released/: the demo's day, with every table used.

Run it from the checkout's root after adding a migration: python scripts/export_sample.py
Then delete the file before it, unless that format was released.
"""

import gzip
import time
from pathlib import Path

from bot.cli.demo.stage import REPO, Stage, staged
from bot.cli.demo.story import LEAD, play
from bot.feedback import merging, relabelling, tuning
from bot.issues.attachment_links import Link
from bot.store import attachments, backup, crashes, label_renames, migrating, set_aside
from bot.web.access.tokens import add_token
from classifier.settings import Bars

SECONDS_TO_SETTLE = 20


def use_the_other_tables(stage: Stage) -> None:
    context, repo = stage.context, stage.context.repo(REPO)
    lead, now = context.maintainer(repo, LEAD), context.clock.now()
    with context.database.writing() as db:
        label_renames.apply(db, repo, "area:cli", "area:commands")
        set_aside.add(db, repo, "issue", 999, ValueError("made up"), now)
        attachments.add(db, repo, 7, [Link("https://example.com/shot.png", "shot.png", True)], now, is_new=False)
        [row] = attachments.due(db, repo, now, awaited=False, with_images=True, most=1)
        attachments.change(db, row, text="KeyError: 'made up'", doubts=[("made", 1)], tries=1, due_at=None)
        fingerprints = sorted(filter(None, {entry.fingerprint for entry in crashes.entries(db, repo).values()}))
    merging.merge(lead, fingerprints[:2])
    tuning.set_precision_target(lead, 0.85)
    tuning.set_bars(lead, Bars(0.6, 0.8))
    relabelling.dismiss(lead, 7, "bug")
    add_token(context.database, "made-up-reader", now, read_only=True, repos=[REPO])


if __name__ == "__main__":
    with staged(0) as stage:
        play(stage)
        time.sleep(SECONDS_TO_SETTLE)
        use_the_other_tables(stage)
        with stage.context.database.reading() as db:
            path = Path(f"tests/store/released/{migrating.current_revision(db)}.jsonl.gz")
        with gzip.open(path, "xt", encoding="utf-8") as file:
            print(f"Wrote {backup.write_backup(stage.context.database, file):,} rows to {path}.")
