from bot.comment import Composer
from bot.config import RepoConfig
from classifier.issues import Issue
from classifier.traces import read


def test_a_set_answer_needs_no_exception_type(tmp_path):
    (tmp_path / "answers.yaml").write_text("- message: licence server is unreachable\n  reply: Connect to the VPN.")
    composer = Composer("hub:acme/widgets", RepoConfig(answers=tmp_path / "answers.yaml"))
    bodies = ("It prints: Licence server\nis unreachable (code 4)", "The licence server is slow")
    assert [composer.set_answer(Issue(1, "No start", it), read(it)) for it in bodies] == ["Connect to the VPN.", None]
