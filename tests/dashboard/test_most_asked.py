from uuid import uuid4

from bot.store import issues
from tests.dashboard.visitor import new_token, text_of
from tests.support.forges import MAINTAINER
from tests.support.marks import on_github, on_sqlite
from tests.support.samples import OPEN_ORIGINAL, VAGUE

pytestmark = [on_github, on_sqlite]
GUIDE = "example.org/docs/cache"


def send(bot, *replies, author=MAINTAINER):
    """Files an issue for each reply."""
    senders = [bot.people.open(VAGUE, title=f"Sent with reply {place}") for place in range(len(replies))]
    for issue, reply in zip(senders, replies, strict=True):
        bot.people.comment(issue, author, reply)
    bot.work()
    return senders


def rows(visitor, view="recent", **arguments):
    visitor.sign_in(new_token(visitor.bot, uuid4().hex))
    table = visitor.html("/most-asked", view=view, **arguments).partition("</table>")[0]
    return [text_of(row) for row in table.partition("<tbody>")[2].split("<tr>")[1:]]


def test_it_counts_each_reporter_once_for_a_whole_problem_or_page_and_shows_the_trend(bot, visitor, clock):
    clock.advance(days=400)
    send(bot, *[f"See https://{GUIDE}"] * 3)
    clock.advance(days=100)
    (repeat,) = send(bot, f"See #{OPEN_ORIGINAL}, and again #{OPEN_ORIGINAL}.")
    bot.people.close(repeat, duplicate_of=OPEN_ORIGINAL)
    send(bot, f"See #{repeat.number}", f"See #{OPEN_ORIGINAL}", f"https://{GUIDE}#size", f"https://{GUIDE}/#place")

    problem, page = rows(visitor)

    assert problem.startswith(f"#{OPEN_ORIGINAL}") and problem.endswith("3 Up from 0")
    assert page.startswith(GUIDE) and page.endswith("2 Down from 3")
    assert rows(visitor, kind="page") == [page]
    assert rows(visitor, kind="page", view="all")[0].endswith(" 5")


def test_a_strangers_link_and_a_withheld_issue_are_left_out(bot, visitor, clock):
    clock.advance(days=400)
    send(bot, *[f"See https://{GUIDE} and #{OPEN_ORIGINAL}"] * 2, author="stranger")
    assert [row.split()[0] for row in rows(visitor)] == [f"#{OPEN_ORIGINAL}"]

    with bot.database.writing() as db:
        issues.withhold(db, bot.repo, OPEN_ORIGINAL, "confidential")

    assert "Nothing was asked twice" in visitor.text("/most-asked", view="recent")
