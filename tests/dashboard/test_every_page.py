import re
from xml.etree import ElementTree

from sqlalchemy import event

from bot.store import issues
from tests.dashboard.visitor import PAGES, answer_backlog, crash_of
from tests.support.bot import REPO
from tests.support.marks import on_github, on_sqlite
from tests.support.samples import ITS_FIX, ITS_ORIGINAL, SOLVED_CRASH, VAGUE

pytestmark = on_github
DETAILS = ("/label?name=area:cache", f"/crashes/{crash_of(SOLVED_CRASH)}", "/labels.csv", "/activity.csv")
ROW = re.compile(r'<article|<tr|<li|^"', re.M)


def test_the_number_of_queries_does_not_grow_with_the_rows(bot, visitor):
    queries = []
    event.listen(bot.database.engine, "before_cursor_execute", lambda *_: queries.append(1))

    def cost(path):
        """Rows and queries, once the model has caught up."""
        visitor.html(path)
        queries.clear()
        return len(ROW.findall(visitor.html(path))), len(queries)

    def add_rows():
        for issue in (bot.file(SOLVED_CRASH), bot.file(VAGUE)):
            visitor.decide("accept-label", {"number": issue.number}, label="question")

    add_rows()
    growing = ("/", "/?kind=fixes", "/activity", "/activity?view=feedback", "/activity.csv", DETAILS[1])
    few = {path: cost(path) for path in growing} | {"/labels": cost("/labels?q=cache")}
    few["/crashes"] = cost("/crashes?view=open")
    for _ in range(3):
        add_rows()
    answer_backlog(bot)

    for path, (few_rows, few_queries) in few.items():
        rows, asked = cost(path)
        assert rows > few_rows, path
        assert 0 < asked <= few_queries, path


def test_withheld_issues_show_nowhere(bot, forge, visitor):
    issue = bot.file(SOLVED_CRASH, title="A title to forget")
    visitor.decide("accept-label", {"number": issue.number}, label="question")
    secrets = (issue.title, "classify_birds", forge.tracker.issues[ITS_ORIGINAL].title, "written by 1.x")
    bystander = bot.file(SOLVED_CRASH, body=SOLVED_CRASH.body.replace("classify_birds", "other"))

    def leaked():
        everything = " ".join(visitor.text(path) for path in (*PAGES, *DETAILS))
        return [secret for secret in secrets if secret in everything]

    assert len(leaked()) >= 3
    # No job runs, so nothing has been answered again.
    with bot.database.writing() as db:
        issues.withhold(db, bot.repo, issue.number, "confidential")
        issues.withhold(db, bot.repo, ITS_ORIGINAL, "deleted")

    assert leaked() == []
    assert visitor.inbox() == [bystander.number]


def test_repositories_are_kept_apart_and_a_new_one_explains_itself(bot, visitor):
    issue = bot.file(SOLVED_CRASH)
    bot.start(repos={REPO: {}, "forge:example/young": {}})

    texts = {path: visitor.text(path, repo="forge:example/young") for path in PAGES if "scope" not in path}

    assert not any(issue.title in text or ITS_FIX in text for text in texts.values())
    assert "Reading the history" in texts["/"]
    assert all("No model yet" in texts[path] for path in ("/labels", "/crashes", "/models"))
    assert "has no issue" in visitor.do("/inbox?repo=example/young", do="done", issue=f'{{"number": {issue.number}}}')


def test_odd_arguments_never_crash_a_page(bot, visitor):
    number = bot.file(SOLVED_CRASH).number
    odd = ("", "-1", "9" * 30, "\0", "'; --", "²", "长" * 300)
    for value in odd:
        arguments = dict.fromkeys(
            ("page", "q", "kind", "label", "view", "precision", "name", "counts", "last", "sort", "list"), value
        )
        for path in ("/", "/labels", "/label", "/crashes", "/activity", "/charts/months.svg"):
            assert visitor.request("GET", path, params=arguments).status_code < 500, (path, value)
        for more in ({"number": value}, dict.fromkeys(("pick", "how", "saved", "q", "back"), value)):
            assert visitor.request("GET", "/reply", params={"number": number} | more).status_code < 500, value
        assert visitor.request("GET", "/", params={"repo": value}).status_code < 500
        fields = dict.fromkeys(("issue", "id", "version", "name", "fingerprint", "reply", "back"), value)
        for path, verb in (
            ("/inbox", "accept"),
            ("/activity", "approve"),
            ("/crashes/pin", "pin"),
            ("/replies", "save"),
        ):
            assert visitor.post(path, do=verb, **fields).status_code < 500, (path, value)
        fields |= dict.fromkeys(
            ("precision", "number", "report", "edit", "seen", "text", "closes", "replies_digest"), value
        )
        for path in ("/reply", "/models/live", "/labels/switch", "/labels/target", "/crashes/merge", "/crashes/undo"):
            assert visitor.post(path, mode="off", **fields).status_code < 500, (path, value)


@on_sqlite
def test_charts_draw_their_numbers(visitor):
    def words_in(path):
        return {text.strip() for text in ElementTree.fromstring(visitor.html(f"/charts/{path}")).itertext()}

    assert {"Mar 2026", "Jan 2026", "300"} <= words_in("months.svg?counts=0-310-7&last=2026-03")
    assert {"Precision", "Coverage", "90%"} <= words_in("targets.svg?targets=80-90&precisions=85-0&coverages=40-0")
    assert visitor.html("/charts/sparkline.svg?counts=0-0") != visitor.html("/charts/sparkline.svg?counts=0-5")
    assert visitor.request("GET", "/charts/targets.svg?targets=1&precisions=1-2&coverages=1").status_code == 400
