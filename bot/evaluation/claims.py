"""How often each kind of claim was right, in a replay and in the comments of the running bot."""

from collections import Counter
from collections.abc import Mapping, Sequence

from sqlalchemy import Connection

from bot.evaluation.report import Table, share
from bot.store import suggestions
from bot.store.listings import inbox
from bot.store.repos import Repo
from bot.triage.history import known_from
from classifier.evaluation import CLAIMS, JUDGEMENTS, Claim, Judgement, judge_claims
from classifier.matching.hindsight import Hindsight
from classifier.model import Model

MOST_LIVE_COMMENTS = 500
CLAIM_NAMES: dict[Claim, str] = {
    "duplicate": "Called it a duplicate",
    "related": "Linked related issues",
    "fixed": "Said that it has a fix",
    "regression": "Called it a regression",
}
MEANINGS = (
    "Confirmed: people later tied the two together, by a link either way, a duplicate mark or one closing pull "
    "request. Contradicted: they sent the reporter somewhere else, or gave a supposed duplicate a fix of its own. "
    "Unknown: they did neither, so it is a needless comment or a right one that nobody linked."
)


def claims_table(judged: Sequence[Mapping[Claim, Judgement]]) -> Table:
    rows = []
    for claim in CLAIMS:
        counts = Counter(claims[claim] for claims in judged if claim in claims)
        right = share(counts["confirmed"], counts["confirmed"] + counts["contradicted"])
        rows.append((CLAIM_NAMES[claim], f"{counts.total():,}", *(f"{counts[it]:,}" for it in JUDGEMENTS), right))
    return Table(("When it", "Times", *map(str.capitalize, JUDGEMENTS), "Right, where settled"), rows)


def live_claims(db: Connection, repo: Repo, model: Model) -> list[dict[Claim, Judgement]]:
    """Judge the newest answers that led to a comment, posted or not. What people rejected is contradicted."""
    hindsight, answers = Hindsight(model.issues, model.changes), suggestions.with_comments(db, repo, MOST_LIVE_COMMENTS)
    given = inbox.feedback_on(db, repo, answers)
    judged: list[dict[Claim, Judgement]] = []
    for number, answer in answers.items():
        # An original that only a maintainer found is no claim of the bot's.
        is_theirs = (
            answer.duplicate
            and answer.duplicate.is_confirmed
            and "missed" in (outcome for (kind, _), outcome in given[number].items() if kind == "duplicate")
        )
        if number in model.issues.rows and not is_theirs:
            known, claims = known_from(given[number]), judge_claims(number, answer, repo.name, hindsight)
            is_rejected = known.rejected_by or any(it.key in known.rejected for it in answer.named_matches[:1])
            judged.append(dict.fromkeys(claims, "contradicted") if is_rejected else claims)
    return list(filter(None, judged))
