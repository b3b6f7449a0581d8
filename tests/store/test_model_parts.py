from random import Random

from bot.store import model_parts, models


def test_parts_come_back_whole_and_go_only_when_no_model_has_claimed_them_for_long(workspace, clock):
    database, repo = workspace.database, workspace.repo("one")
    content = Random(0).randbytes(2 * model_parts.PART_BYTES + 1)
    claimed, abandoned = (model_parts.write(database, content, clock) for _ in range(2))
    described = {"format": "", "issue_count": 0, "trained_at": clock.now(), "summary": "", "figures": {}, "recipe": {}}
    with database.writing() as db:
        models.add(db, repo, promote=True, content_key=claimed, **described)
    clock.advance(hours=2)
    under_way = model_parts.write(database, content, clock)

    model_parts.prune(database, clock)

    with database.reading() as db:
        assert [model_parts.read(db, key) == content for key in (claimed, under_way)] == [True, True]
        assert model_parts.read(db, abandoned) == b""
