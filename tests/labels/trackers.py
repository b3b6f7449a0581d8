"""Made-up trackers in which each label has words of its own."""

import random
from datetime import UTC, datetime, timedelta

from classifier.issues import Issue
from classifier.labels import train_labels
from classifier.settings import LabelPolicy

START = datetime(2024, 1, 1, tzinfo=UTC)
DEFAULT = LabelPolicy()
WORDS = {
    "bug": ["crash", "broken", "segfault", "freezes"],
    "feature": ["wish", "proposal", "support", "idea"],
    "area:audio": ["speaker", "volume", "microphone", "waveform"],
    "area:images": ["pixel", "thumbnail", "jpeg", "palette"],
    "缺陷": ["程序崩溃", "运行报错", "突然闪退", "界面卡死"],
    "文档": ["教程过时", "说明缺失", "示例太少", "翻译有误"],
}
FILLER = ["today", "project", "machine", "folder", "window", "version", "team", "server", "laptop", "script"]
KINDS, AREAS = ("bug", "feature"), ("area:audio", "area:images")


def issue_about(*topics, number=9000, labels=()):
    rng = random.Random(number)
    words = [word for topic in topics for word in rng.sample(WORDS[topic], 3)] + rng.sample(FILLER, 3)
    rng.shuffle(words)
    filed = START + timedelta(days=number)
    return Issue(number, " ".join(words[:4]), " ".join(words), created_at=filed, labels=tuple(labels))


def tracker(count=240, choices=(KINDS, AREAS), labelling=lambda topics, rng: topics):
    """Each issue is about one topic from each of the `choices`, and `labelling` says which labels it got."""
    rng = random.Random(0)
    topics = [[rng.choice(choice) for choice in choices] for _ in range(count)]
    return [issue_about(*about, number=n, labels=labelling(about, rng)) for n, about in enumerate(topics, 1)]


def trained(issues, policy=DEFAULT):
    return train_labels(issues, lambda issue: [], policy)


def shown(model, issue, policy=DEFAULT, existing=None):
    return {label.name for label in model.suggest(issue, [], policy, existing) if label.shown}


def reports(model, policy=DEFAULT):
    return {report.name: report for report in model.report(policy)}
