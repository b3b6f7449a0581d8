"""`search`, `import --docs` and `mcp`, with no config and no forge."""

import asyncio
import json
import os
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from bot.cli.demo.samples import DATA
from tests.support.marks import on_sqlite
from tests.support.samples import CRASH_IN_FAQ, ITS_FIX, ITS_ORIGINAL, SOLVED_CRASH
from tests.support.stores import store_sample

pytestmark = on_sqlite
PROXIES = "# 代理 Proxies\r\n\r\nName the corporate gateway in `TIDEPOOL_GATEWAY`.\r\n"


@pytest.fixture(autouse=True)
def sample(workspace):
    store_sample(workspace, "sample")


def results(dejabug, *arguments, **options):
    printed = dejabug("search", *arguments, "--repo", "sample", "--json", **options).stdout
    return [json.loads(line) for line in printed.splitlines()]


def test_search_lists_the_nearest_and_marks_the_weak(dejabug):
    dejabug("import", "--repo", "sample", "--changes", DATA / "sample-changes.jsonl")

    first, *others = results(dejabug, "-", input=SOLVED_CRASH.body)
    shown = dejabug("search", SOLVED_CRASH.body, "--repo", "sample").stdout

    assert (first["kind"], first["number"], first["state"], first["weak"]) == ("issue", ITS_ORIGINAL, "closed", False)
    assert (len(others), others[-1]["weak"]) == (9, True)
    assert shown.startswith(f"#{ITS_ORIGINAL} {first['title']}\n  closed issue; ")
    assert ITS_FIX in shown
    assert shown.count("(weak)") == sum(it["weak"] for it in others)
    filtered = results(dejabug, "cache", "size", "--state", "open", "--label", "bug")
    assert {(it["state"], "bug" in it["labels"]) for it in filtered} == {("open", True)}
    assert {it["kind"] for it in results(dejabug, "cache", "--kind", "change")} == {"change"}
    assert "no WORDS" in dejabug("search", " ", "--repo", "sample", status=2).stderr


def test_a_folder_of_docs_is_searched_at_once_and_importing_it_again_updates_it(dejabug, tmp_path):
    def store(status=0):
        return dejabug("import", "--repo", "sample", "--docs", tmp_path / "site", status=status)

    (guide := tmp_path / "site" / "guide").mkdir(parents=True)
    assert "holds no file that ends in .md" in store(status=1).stderr
    (guide / "FAQ.md").write_text((DATA / "sample-faq.md").read_text("utf-8"), "utf-8")
    (guide / "._FAQ.md").write_bytes(b"\0\5\26\7\xff")
    (guide / "proxies.md").write_bytes(PROXIES.encode("utf-8-sig"))

    assert "Read 2 docs pages into sample; 2 new or changed" in store().stdout
    page = results(dejabug, "corporate gateway")[0]
    assert (page["kind"], page["number"], page["title"]) == ("page", None, "guide/proxies.md › 代理 Proxies")
    report = f"{CRASH_IN_FAQ.title}\n{CRASH_IN_FAQ.body}"
    assert 'separator=";"' in dejabug("triage", "-", "--repo", "sample", input=report).stdout

    (guide / "proxies.md").write_bytes(PROXIES.encode("utf-16"))
    assert "; 0 new or changed" in store().stdout
    (guide / "proxies.md").unlink()
    store()
    assert results(dejabug, "corporate gateway", "--kind", "page") == []


def test_mcp_names_its_extra(dejabug, monkeypatch):
    monkeypatch.setitem(sys.modules, "bot.cli.mcp_server", None)

    assert "uv tool install '.[mcp]'" in dejabug("mcp", status=1).stderr


@pytest.mark.slow
def test_an_agent_searches_triages_and_reads_through_the_sdks_client(dejabug, tmp_path):
    mcp = pytest.importorskip("mcp", reason="needs the extra: pip install -e '.[mcp]'")
    dejabug("export", tmp_path / "before.jsonl")

    async def talk():
        server = mcp.StdioServerParameters(command=sys.executable, args=["-m", "bot", "mcp"], env=dict(os.environ))
        async with mcp.Client(server) as client:

            async def call(tool, **arguments):
                result = await client.call_tool(tool, arguments)
                return result.content[0].text if result.is_error else result.structured_content

            tools = (await client.list_tools()).tools
            assert {it.name: it.annotations.read_only_hint for it in tools} == dict.fromkeys(
                ("search", "triage", "read_problem"), True
            )
            found = (await call("search", query=SOLVED_CRASH.body, state="closed", kinds=["issue"]))["results"]
            assert (found[0]["number"], found[0]["weak"], found[-1]["weak"]) == (ITS_ORIGINAL, False, True)
            assert ITS_FIX in (await call("triage", title=SOLVED_CRASH.title, body=SOLVED_CRASH.body))["comment"]
            problem = await call("read_problem", number=ITS_ORIGINAL, repo="sample")
            assert ITS_FIX in problem["fix"]["text"]
            assert ITS_FIX in problem["comments"][1]["body"]
            assert problem["reports"][0] == ITS_ORIGINAL
            assert "has no issue or pull request 9999" in await call("read_problem", number=9999)
            assert "stored: sample" in await call("search", query="cache", repo="other")
            assert "needs a `title`" in await call("triage")

    # Playwright may have left an event loop running in this thread.
    with ThreadPoolExecutor(1) as thread:
        thread.submit(asyncio.run, talk()).result()

    dejabug("export", tmp_path / "after.jsonl")
    assert (tmp_path / "after.jsonl").read_text() == (tmp_path / "before.jsonl").read_text()
