"""The settings that an evaluation speaks for."""

from collections import Counter
from collections.abc import Iterable, Sequence

from bot.evaluation.cases import Case, Evaluation
from bot.evaluation.report import Section, Table, percent, share
from classifier.evaluation import Judgement

BARS = (0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9)
# Of the matches that the history settles, this share must be confirmed. Fewer than this many settle nothing.
RELATED_TARGET, DUPLICATE_TARGET, FEWEST_SETTLED = 0.7, 0.8, 10


def recommendation(evaluation: Evaluation, cases: Sequence[Case]) -> Section:
    config = evaluation.config
    by_bar = {bar: _judged(case.best_match for case in cases if case.confidence > bar) for bar in BARS}
    rows = [
        (
            f"{bar:.0%}",
            percent(it.total(), len(cases) or 1),
            *(f"{it[name]:,}" for name in ("confirmed", "contradicted", "unknown")),
            _right(it),
        )
        for bar, it in by_bar.items()
    ]
    related = next((bar for bar, it in by_bar.items() if _reaches(it, RELATED_TARGET)), None)
    calls = _judged(case.claims.get("duplicate") for case in cases)
    is_too_bold = _settled(calls) >= FEWEST_SETTLED and not _reaches(calls, DUPLICATE_TARGET)
    duplicate = round((1 + config.duplicate) / 2, 2) if is_too_bold else config.duplicate
    if related is not None:
        # Most matches that the history says nothing of are needless, so it cannot vouch for a much lower bar.
        related = max(related, min(config.related, BARS[2]))
        settings, why = (
            f"mode: comment, related: {related}",
            f"At that bar, {_right(by_bar.get(related) or by_bar[BARS[2]])} of the settled matches are confirmed.",
        )
    elif _settled(by_bar[BARS[0]]) < FEWEST_SETTLED:
        settings, why = (
            f"mode: approve, related: {config.related}",
            "The history settles too few matches to trust the bot unwatched.",
        )
    else:
        settings, why = (
            "mode: approve, related: 0.8",
            f"At no bar are {RELATED_TARGET:.0%} of {FEWEST_SETTLED} or more settled matches confirmed.",
        )
    notes = [f"Recommended: {settings}, duplicate: {duplicate}. {why}"]
    if is_too_bold:
        notes[0] += (
            f' Only {_right(calls)} of the settled calls of "duplicate" are confirmed, so that bar should be higher.'
        )
    return Section(
        "Which settings to use",
        "The setting 'related' is how likely a match must be to be worth linking before the bot names it. This is "
        "what each bar would have given for each issue's best match.",
        Table(("Bar", "Issues", "Confirmed", "Contradicted", "Unknown", "Right, where settled"), rows),
        notes,
    )


def _judged(judgements: Iterable[Judgement | None]) -> Counter[str]:
    return Counter(filter(None, judgements))


def _settled(counts: Counter[str]) -> int:
    return counts["confirmed"] + counts["contradicted"]


def _right(counts: Counter[str]) -> str:
    return share(counts["confirmed"], _settled(counts))


def _reaches(counts: Counter[str], target: float) -> bool:
    return _settled(counts) >= FEWEST_SETTLED and counts["confirmed"] >= target * _settled(counts)
