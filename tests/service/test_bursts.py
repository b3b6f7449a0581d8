"""Many webhooks at once."""

from concurrent.futures import ThreadPoolExecutor

from sqlalchemy import func, select

from bot.store import tables
from tests.support.marks import on_github
from tests.support.samples import SOLVED_CRASH


@on_github
def test_each_of_many_at_once_is_stored_once_and_gets_its_own_answer(bot, forge):
    bot.start(trained=False)
    issue = forge.tracker.add_issue(SOLVED_CRASH)
    ours = [forge.issue_webhook("edited", issue, issue.author) for _ in range(30)]
    forge.tracker.path, forge.tracker.id = "someone/else", 7
    sent = [copy for delivery in ours for copy in (delivery, delivery, forge.issue_webhook("edited", issue, "x"))]

    with ThreadPoolExecutor(12) as pool:
        said = list(pool.map(lambda delivery: delivery.send(bot.webhook_url).json()["status"], sent))

    for first, second, stranger in zip(said[::3], said[1::3], said[2::3], strict=True):
        assert {first, second} == {"stored", "already stored"}
        assert stranger.startswith("ignored")
    with bot.database.reading() as db:
        assert db.scalar(select(func.count()).select_from(tables.events)) == len(ours)
