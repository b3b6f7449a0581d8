"""An answer as it is stored for the inbox. It holds no text of other issues, which may be deleted later."""

from collections.abc import Collection
from dataclasses import asdict
from typing import Any

from bot.triage.as_json import findings_json
from bot.triage.triager import Answer


def stored_findings(answer: Answer, had_labels: Collection[str]) -> dict[str, Any]:
    """The JSON of `triage`, less its traces and comment, with the evidence added."""
    triage = answer.triage
    found = findings_json(triage)
    for entry, label in zip(found["labels"], triage.labels, strict=True):
        entry["seen_on"] = list(label.seen_on)
    for entry, match in zip(found["duplicates"], triage.duplicates, strict=True):
        entry |= {"evidence": asdict(match.evidence)} if match.verdict else {}
    for entry, fix in zip(found["fixes"], triage.fixes, strict=True):
        entry |= {"comment_id": fix.source.id, "confirmed_by": fix.confirmed_by}
    standing = triage.standing and triage.standing.kind
    return found | {
        "standing": standing,
        "pinned": answer.steering.pinned is not None,
        "had_labels": sorted(had_labels),
    }
