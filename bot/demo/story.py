"""A made-up day on the sample tracker, which fills the dashboard. All of it goes through webhooks and `Maintainer`."""

from bot.demo.stage import REPO, Stage, sample
from bot.feedback.maintainer import Maintainer
from classifier.traces import read

LEAD, HELPER = "maintainer-1", "maintainer-2"
REPEATED_CRASH, ITS_ORIGINAL = 522, 7
REQUEST, NEW_CRASH, TYPO = 537, 541, 554
# The new crash spreads: each entry is another report of it.
MORE_REPORTS = (
    {"number": 558, "title": "混合两个数据集时报 ValueError", "author": "user-343"},
    {"number": 560, "title": "Crash when blending three corpora", "author": "user-344"},
)
PINNED_ANSWER = """For now, `interleave()` needs weights that add up to exactly 1. Rescale them first:

```python
weights = [weight / sum(weights) for weight in weights]
```"""


def play(stage: Stage) -> None:
    """Files the arrivals that are not filed yet, and has the maintainers respond."""
    arrivals = {record.number: record for record in sample("arrivals")}
    for record in arrivals.values():
        if record.number not in stage.forge.tracker.issues:
            stage.file_issue(record)

    stage.close_as_duplicate(REPEATED_CRASH, ITS_ORIGINAL, LEAD)
    stage.add_label(TYPO, "documentation", HELPER)
    stage.comment(REQUEST, HELPER, "/dejabug label enhancement")

    lead, crash = Maintainer(stage.context, stage.context.repo(REPO), LEAD), arrivals[NEW_CRASH]
    lead.accept_label(NEW_CRASH, "bug")
    lead.pin(read(crash.body).fingerprint or "", NEW_CRASH, PINNED_ANSWER)
    lead.switch_label("bug", "apply")
    for report in MORE_REPORTS:
        stage.file_issue(crash.model_copy(update=report | {"body": crash.body.partition("\n")[2]}))
    lead.retrain()
