"""Pull requests and releases from files, through the store and through a replay."""

import json

from tests.support.samples import ITS_ORIGINAL, SOLVED_CRASH, TRACKER


def test_the_store_and_a_replay_both_advise_the_upgrade(environment, dejabug, tmp_path):
    def written(name, rows):
        (tmp_path / name).write_text("".join(json.dumps(row) + "\n" for row in rows), "utf-8")
        return tmp_path / name

    history = [record.model_dump(mode="json") for record in TRACKER]
    new = {"number": 9001, "title": SOLVED_CRASH.title, "created_at": "2025-11-05T00:00:00Z"}
    new["body"] = f"gizmo==70.0.0\n\n{SOLVED_CRASH.body}"
    pull = {"number": 9000, "title": "Mend", "body": f"Fixes #{ITS_ORIGINAL}", "merged_at": "2025-11-02T00:00:00Z"}
    tags = [
        {"name": "v70.0.0", "published_at": "2025-11-01T00:00:00Z", "changes": [1]},
        {"name": "v70.0.1", "published_at": "2025-11-03T00:00:00Z", "changes": [9000]},
    ]
    options = "--repo", "gizmo", "--changes", written("pulls", [pull]), "--releases", written("tags", tags)

    assert "1 pull request into gizmo; 1 new" in dejabug("import", written("past", history), *options).stdout
    assert "2 releases into gizmo; 0 new" in dejabug("import", *options).stdout
    dejabug("train")
    live = dejabug("triage", written("new.jsonl", [new]), "--repo", "gizmo", "--json")
    replayed = dejabug("replay", written("all", [*history, new]), "--from", "9001", "--json", *options)

    for answer in (json.loads(live.stdout), json.loads(replayed.stdout)):
        assert (answer["standing"], answer["changes"][0]["number"]) == ("outdated", 9000)
        assert "fixed in `70.0.1`, and you run `70.0.0`" in answer["comment"]
