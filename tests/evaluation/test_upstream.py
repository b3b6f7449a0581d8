from bot.config import RepoConfig
from bot.evaluation.upstream import upstream_advice
from classifier.issues import Issue


def crashes_in(*packages):
    frame = '  File "/usr/lib/python3.12/site-packages/{}/io.py", line 3, in read'
    bodies = (f"Traceback (most recent call last):\n{frame.format(name)}\nKeyError: 'a'" for name in packages)
    return [Issue(number, "It fails", body) for number, body in enumerate(bodies, 1)]


def test_it_names_other_packages_that_crash_often_and_are_not_searched_yet():
    issues = crashes_in(*["widgets"] * 9, *["gears"] * 6, *["springs"] * 5, "bolts")
    assert "gears (6), springs (5)." in upstream_advice(issues, "hub:acme/widgets", RepoConfig())
    searched = RepoConfig(upstream=["hub:acme/gears", "hub:acme/springs"])
    assert upstream_advice(issues, "hub:acme/widgets", searched) is None
