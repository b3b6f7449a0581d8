import json

import pytest

from bot.base.errors import UserError
from bot.issues.project_files import read_changes, read_releases
from bot.issues.project_records import ChangeRecord, PageRecord, ReleaseRecord
from bot.store import changes, pages, releases, repos
from classifier.issues import Page

MAY, JUNE = "2024-05-01T00:00:00Z", "2024-06-01T00:00:00Z"


def test_a_pull_request_keeps_what_a_later_source_does_not_say_and_an_older_one_undoes_nothing(workspace):
    repo = workspace.repo("octo/widgets")
    opened = ChangeRecord(number=8, title="Guard", body="Fixes #7", updated_at=MAY, files=["a.py"], closes=[5])
    merged = ChangeRecord(number=8, title="Guard", body="Fixes #6", updated_at=JUNE, merged_at=JUNE)
    with workspace.database.writing() as db:
        assert [changes.save(db, repo, [r]) for r in (opened, merged, opened, merged)] == [{8}, {8}, set(), set()]
        (change,) = changes.everything(db, repo)
        assert (change.closes, change.files, change.merged_at) == ((5, 6), ("a.py",), merged.merged_at)


def test_a_loaded_model_can_ask_which_pull_requests_have_changed(workspace):
    first, second = (ChangeRecord(number=number, title="Guard") for number in (8, 9))
    with workspace.database.writing() as db:
        changes.save(db, repo := repos.ensure(db, "octo/widgets"), [first, second])
        seen = repos.by_id(db, repo.id).revision
        changes.save(db, repo, [first, second.model_copy(update={"body": "Fixes #7"})])

        assert changes.changed_since(db, repo, seen) == [9]


def test_a_release_keeps_its_changes_until_it_is_a_draft_again(workspace):
    repo = workspace.repo("octo/widgets")
    with workspace.database.writing() as db:
        releases.save(db, repo, [ReleaseRecord(name="v1.0", changes=[8]), ReleaseRecord(name="v1.1")])
        before = releases.checksum(db, repo)
        assert releases.save(db, repo, [ReleaseRecord(name="v1.0", notes="First", changes=None)]) == {"v1.0"}
        assert [(r.changes, r.notes) for r in releases.everything(db, repo)] == [((8,), "First"), ((), "")]
        assert releases.with_unknown_changes(db, repo) == {"v1.1"}
        assert releases.checksum(db, repo) != before

        releases.save(db, repo, [ReleaseRecord(name="v1.0", is_draft=True)])
        assert [release.name for release in releases.everything(db, repo)] == ["v1.1"]


def test_pages_are_saved_once_and_removed(workspace):
    repo, faq = workspace.repo("octo/widgets"), PageRecord(path="FAQ.md", text="# Why?", sha="abc")
    with workspace.database.writing() as db:
        assert [pages.save(db, repo, [faq]), pages.save(db, repo, [faq])] == [{"FAQ.md"}, set()]
        assert (pages.everything(db, repo), pages.hashes(db, repo)) == ([Page("FAQ.md", "# Why?")], {"FAQ.md": "abc"})
        pages.remove(db, repo, ["FAQ.md"])
        assert pages.everything(db, repo) == []


def test_the_json_of_gh_is_read(tmp_path):
    home = "https://github.com/octo/widgets"
    linked = [{"number": 7, "url": f"{home}/issues/7"}, {"number": 3, "url": f"{home}-docs/issues/3"}]
    pull = {"number": 8, "title": "Guard", "author": {"login": "u2"}, "state": "MERGED", "mergedAt": MAY}
    pull |= {"url": f"{home}/pull/8", "files": [{"path": "a.py", "additions": 1}], "closingIssuesReferences": linked}
    tags = [{"name": "Spring", "tagName": "v2.0", "publishedAt": MAY}, {"tagName": "v3", "isDraft": True}]
    (tmp_path / "pulls").write_text(json.dumps([pull]))
    (tmp_path / "tags").write_text(json.dumps(tags))

    (change,), (release,) = read_changes(str(tmp_path / "pulls")), read_releases(str(tmp_path / "tags"))

    assert (change.author, change.files, change.closes, change.merged_at.month) == ("u2", ["a.py"], [7], 5)
    assert (release.name, release.changes) == ("v2.0", None)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("8\tGuard\tbranch\tMERGED\n", "is not JSON. `gh pr list"),
        ('{"number": 8, "title": "Guard", "state": "MERGED"}', "line 1: nothing says whether and when it was merged"),
        ('\n{"title": "Guard"}', "line 2: 'number' is missing"),
        ("[3]", "should be a JSON object"),
    ],
)
def test_a_faulty_file_of_pull_requests_is_refused_with_its_cause(tmp_path, text, cause):
    (tmp_path / "pulls").write_text(text)
    with pytest.raises(UserError, match=cause):
        read_changes(str(tmp_path / "pulls"))
