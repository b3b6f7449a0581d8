"""A made-up day on the sample tracker, which fills the dashboard. All of it goes through webhooks and `Maintainer`."""

from bot.cli.demo.samples import sample
from bot.cli.demo.stage import REPO, Stage
from bot.feedback import pinning, replying, tuning
from bot.feedback.maintainer import Maintainer
from bot.issues.records import IssueRecord
from bot.store.saved_replies import SavedReply
from classifier.traces import read

LEAD, TRIAGER = "maintainer-1", "maintainer-2"
SOLVED_CRASH, OPEN_CRASH = 519, 233
REPEATED_CRASH, ITS_ORIGINAL = 522, 7
REQUEST, NEW_CRASH, TYPO, SCREENSHOT = 537, 541, 554, 559
LOOK_ALIKE, NOT_ITS_ORIGINAL = 544, 351
ANSWERED_IN_FAQ = (557, 562)
FAQ = "https://example.org/tidepool/docs/faq"
ONLY_A_LOG = {"number": 563, "title": "The nightly job failed", "author": "user-346"}
# The new crash spreads.
SECOND_REPORT = {"number": 558, "title": "Crash when blending three corpora", "author": "user-343"}
THIRD_REPORT = {"number": 560, "title": "混合三个数据集时报 ValueError", "author": "user-344"}
PINNED_ANSWER = """For now, `interleave()` needs weights that add up to exactly 1. Rescale them first:

```python
weights = [weight / sum(weights) for weight in weights]
```"""

PLANNED = SavedReply(
    "planned", "Thanks for the idea. We want this too, and a pull request would be welcome.", ["enhancement"]
)
UNCLEAR = SavedReply(
    "unclear", "We cannot tell what went wrong. What did you run, and what did it print?", ["needs-info"]
)
CACHE_LIMIT, VAGUE = 12, 548
# Written by hand often enough to be proposed as a saved reply.
DOCS_GAPS, DOCS_REPLY = (
    (322, 458, 493),
    "You are right that the docs leave this out. We will add it in the next release.",
)


def issue_with_log(stage: Stage) -> IssueRecord:
    """Its error stands only at the end of a long attached log."""
    crash = next(record for record in sample("tracker") if record.number == OPEN_CRASH)
    steps = "".join(f"INFO decoded clip {step} of 4000\n" for step in range(3000))
    link = stage.upload("nightly.log", steps + crash.body.split("```")[1].partition("\n")[2])
    return IssueRecord.model_validate(ONLY_A_LOG | {"body": f"I don't know why. Here is its log: {link}"})


def play(stage: Stage) -> None:
    """Files the arrivals that are not filed yet, and has the maintainers respond."""

    def lead() -> Maintainer:
        return stage.context.maintainer(stage.context.repo(REPO), LEAD)

    arrivals = {record.number: record for record in sample("arrivals")}
    tuning.switch_label(lead(), "area:cli", "apply")
    for record in arrivals.values():
        if record.number not in stage.forge.tracker.issues:
            stage.file_issue(record)

    stage.close_as_duplicate(REPEATED_CRASH, ITS_ORIGINAL, LEAD)
    stage.add_label(TYPO, "documentation", TRIAGER)
    stage.add_label(LOOK_ALIKE, "area:audio", TRIAGER)
    stage.comment(REQUEST, TRIAGER, "/dejabug label area:cache")
    for number in ANSWERED_IN_FAQ:
        stage.comment(number, TRIAGER, f"Please see the FAQ: {FAQ}")

    stage.comment(SCREENSHOT, arrivals[SCREENSHOT].author or "", arrivals[SOLVED_CRASH].body)

    crash = arrivals[NEW_CRASH]
    lead().reject_duplicate(LOOK_ALIKE, NOT_ITS_ORIGINAL)
    lead().accept_label(NEW_CRASH, "bug")
    lead().set_reviewed(NEW_CRASH)
    pinning.pin(lead(), read(crash.body).fingerprint or "", PINNED_ANSWER)
    trace = crash.body.partition("\n")[2]
    second = crash.model_copy(update=SECOND_REPORT | {"body": trace})
    stage.file_issue(second)
    stage.close_as_duplicate(second.number, NEW_CRASH, TRIAGER)
    stage.file_issue(
        crash.model_copy(update=THIRD_REPORT | {"body": f"三个数据源的权重都是 0.33，一运行就报错：\n{trace}"})
    )

    for saved in (PLANNED, UNCLEAR):
        replying.save(lead(), saved)
    replying.reply_with_saved(lead(), CACHE_LIMIT, PLANNED.name)
    stage.comment(VAGUE, TRIAGER, f"/dejabug reply {UNCLEAR.name}")
    for number in DOCS_GAPS:
        stage.comment(number, TRIAGER, DOCS_REPLY)
    tuning.start_training(lead())
