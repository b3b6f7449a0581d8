"""The state folder is private, is made only on purpose, and an export never leaves half a file."""

import pytest

from bot.cli.commands import export
from bot.cli.workspace import Workspace

CONFIG = "forges: {github: {kind: github}}\nrepos:\n  github:example/widgets: {%s}\n"


def mode(path):
    return path.stat().st_mode & 0o777


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """The working folder, with no variable that names another."""
    monkeypatch.delenv("DEJABUG_HOME")
    monkeypatch.delenv("DEJABUG_CONFIG")
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.mark.parametrize(
    "command",
    ["tokens add someone", "tokens list", "tokens revoke someone", "export", "train", "evaluate --repo a", "models"],
)
def test_a_command_in_the_wrong_folder_makes_no_database(dejabug, folder, command):
    dejabug(*command.split(), status=0 if command == "models" else 1)

    assert list(folder.iterdir()) == []


def test_a_token_can_be_made_beside_the_config_before_the_first_start(dejabug, folder):
    (folder / "config.yaml").write_text(CONFIG % "")

    dejabug("tokens", "add", "someone")

    assert "someone" in dejabug("tokens").stdout


def test_the_state_is_private(folder):
    home, workspace = folder / ".dejabug", Workspace()
    workspace.repo("widgets")
    assert (mode(home), {mode(file) for file in home.iterdir()}) == (0o700, {0o600})
    assert (home / "dejabug.sqlite-wal").exists()
    workspace.database.close()


def test_a_folder_with_other_files_keeps_its_permissions(dejabug, folder, monkeypatch):
    (folder / "notes.txt").touch(0o644)
    folder.chmod(0o755)
    monkeypatch.setenv("DEJABUG_HOME", str(folder))

    dejabug("migrate")

    assert (mode(folder), mode(folder / "dejabug.sqlite")) == (0o755, 0o600)


@pytest.mark.parametrize(
    ("setting", "file", "content", "message"),
    [
        ("answers: answers.yaml", "answers.yaml", "- type: KeyError\n  repyl: Upgrade.\n", "Did you mean 'reply'"),
        ("templates: .", "en.md.j2", "{% if %}", "en.md.j2"),
    ],
)
def test_migrate_refuses_what_would_stop_the_service(dejabug, folder, setting, file, content, message):
    (folder / "config.yaml").write_text(CONFIG % setting)
    (folder / file).write_text(content)

    assert message in dejabug("migrate", status=1).stderr
    assert not (folder / ".dejabug").exists()


def test_an_export_that_fails_keeps_the_last_one(dejabug, tmp_path, monkeypatch):
    dejabug("import", "-", "--repo", "widgets", input='{"number": 1, "title": "t"}')
    (backups := tmp_path / "backups").mkdir()
    dejabug("export", backups / "last")
    whole = (backups / "last").read_bytes()

    def fill_the_disk(database, out):
        out.write("half")
        raise OSError("No space left on device")

    monkeypatch.setattr(export, "write_backup", fill_the_disk)

    dejabug("export", backups / "last", status=1)

    assert [(file.read_bytes(), mode(file)) for file in backups.iterdir()] == [(whole, 0o600)]
