"""Syncs and trains on all but a tracker's last issues, sends those as signed webhooks, and prints the comments.

python -m benchmarks.end_to_end TRACKER.jsonl.gz --forge github
"""

import argparse
import subprocess

from benchmarks.staging import staging
from bot.issues.files import read_issues
from bot.issues.records import MARKER
from bot.store import suggestions
from tests.support.bot import REPO
from tests.support.forges import FAKES
from tests.support.process import serving, wait_for


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tracker")
    parser.add_argument("--forge", choices=FAKES, default="github")
    parser.add_argument("--last", type=int, default=50)
    arguments = parser.parse_args()
    records = read_issues(arguments.tracker)
    history, arrivals = records[: -arguments.last], records[-arguments.last :]
    with staging(arguments.forge, history, {}) as stage:
        sync_seconds, train_seconds = stage.run("sync"), stage.run("train")
        repo, tracker = stage.workspace.repo(REPO), stage.forge.tracker

        def outcome(number: int) -> str | None:
            if thread := tracker.thread(number):
                (comment,) = thread
                return comment.body
            with stage.workspace.database.reading() as db:
                last = suggestions.find(db, repo, number)
            return last.silence if last and not last.backlog else None

        silent = 0
        with serving(stage.workspace.environment, stderr=subprocess.DEVNULL, stdout=subprocess.DEVNULL) as service:
            for record in arrivals:
                stage.opening(record).send(f"{service.url}/webhooks/forge").raise_for_status()
                said = wait_for(lambda number=record.number: outcome(number))
                silent += not said.startswith(MARKER)
                truth = f"labels {record.labels}, duplicate of {record.duplicate_of}"
                print(f"=== #{record.number} {record.title} ({truth})\n{said.removeprefix(MARKER).strip()}\n")
    print(f"Synced {len(history):,} issues in {sync_seconds:.0f} s, and trained in {train_seconds:.0f} s.")
    print(f"{silent} of {len(arrivals)} new issues got silence.")


if __name__ == "__main__":
    main()
