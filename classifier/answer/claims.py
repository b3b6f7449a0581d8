"""Which leads may be named in public, and what may be claimed of them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from datetime import timedelta
from functools import cached_property

from classifier.answer.leads import Lead
from classifier.answer.model import Known, Match
from classifier.fixes.model import Fix, Standing
from classifier.fixes.resolution import Resolution, resolve
from classifier.fixes.sources import Case
from classifier.matching.evidence import Evidence
from classifier.matching.mirrors import is_copy
from classifier.report import Report
from classifier.settings import Bars
from classifier.text.terms import tokens
from classifier.traces.errors import specific_words

MOST_NAMED = 3
MOST_SENDERS_READ = 2
# A further match is named only with this share of the best one's confidence.
BESIDE_THE_BEST = 0.9
# A question that was asked often has several answers, which share the probability. So they count together.
ANSWERS_FROM, BESIDE_THE_BEST_ANSWER, ANSWERS_TOGETHER = 0.2, 0.5, 0.55
# Most reporters have a fix that is this old, whatever version they give.
LONG_AGO = timedelta(days=180)
# The share of the remaining doubt that must be gone too, for a bolder claim.
BOLDER = 0.25
# With fewer specific words, two reports may be worded alike and still be about different things.
LEAST_DETAIL = 4
LETTERS_READ = 2000
# A related issue's fix is quoted when it and the match are, together, at least this likely to be right.
QUOTED_FROM = 0.45


@dataclass(frozen=True, slots=True)
class Claim:
    """A lead as the comment would give it."""

    match: Match
    resolution: Resolution = field(default_factory=Resolution)
    sameness: float = 0
    known_to_reporter: bool = False


@dataclass(frozen=True)
class Judge:
    report: Report
    bars: Bars
    known: Known
    # Gives the case of a lead's repository, with the home repository's docs and pinned reply.
    case_in: Callable[[Lead], Case]

    def claims(self, leads: Sequence[Lead]) -> list[Claim]:
        """A claim for each lead, the duplicate first. Of several that are the same problem, the solved one is that."""
        least = self._least_confidence(leads[:MOST_NAMED])
        claims = [self._claim(lead, least) if place < MOST_NAMED else unnamed(lead) for place, lead in enumerate(leads)]
        same = [claim for claim in claims if claim.match.verdict == "duplicate"]
        original = max(same, key=lambda it: (it.match.is_confirmed, _is_solved(it.resolution)), default=None)
        others = (_as_related(claim) if claim.match.verdict else claim for claim in claims if claim is not original)
        return [original, *others] if original else list(others)

    def change_alone(self, leads: Sequence[Lead]) -> tuple[Resolution, str] | None:
        """The pull request that fixes the report with no earlier report between, and the error that both show."""
        for lead in leads[:1]:
            issue, ranked = self.report.issue, lead.ranked
            is_known = lead.is_cited or (issue.author and lead.outline.author == issue.author)
            if (
                is_known
                or ranked.sameness < self.bars.duplicate
                or ranked.key in lead.tracker.changes.closing([issue.number])
            ):
                continue
            resolution = resolve(replace(self.case_in(lead), change=ranked.key))
            error = lead.matching.shared_error(ranked, lead.outline)
            if error and resolution.change and ranked.sameness >= self._bar_for(resolution.standing):
                return resolution, error
        return None

    def _least_confidence(self, leads: Sequence[Lead]) -> float:
        """What a lead must exceed to be named, given the best of them."""
        chances = [lead.ranked.confidence for lead in leads]
        if not (leads and leads[0].matching.query.is_question):
            return max(self.bars.related, BESIDE_THE_BEST * max(chances, default=0))
        least = max(ANSWERS_FROM, BESIDE_THE_BEST_ANSWER * chances[0])
        return least if sum(it for it in chances if it > least) >= ANSWERS_TOGETHER else 1

    def _claim(self, lead: Lead, least: float) -> Claim:
        ranked, is_question = lead.ranked, lead.matching.query.is_question
        is_confirmed = lead.key == self.known.confirmed
        sameness = 1 if self._is_sent_twice(lead) else ranked.sameness
        is_sure = sameness >= self.bars.duplicate
        if is_question:
            is_likely = ranked.confidence > least and self._detail > 0
            is_likely = is_likely and (ranked.same_crash or lead.matching.shares_subject(lead.reports + lead.senders))
        else:
            is_likely = is_sure or ranked.confidence > least
        if not is_confirmed and (not is_likely or self.known.confirmed or self._was_split_from(lead)):
            return unnamed(lead)
        if not is_confirmed and (lead.is_cited or self._is_their_own(lead, is_sure=is_sure)):
            return replace(unnamed(lead), known_to_reporter=True)
        senders = [number for number in lead.senders if number not in lead.reports][:MOST_SENDERS_READ]
        if not (problem := lead.tracker.problem(lead.reports, [ranked.closest], senders)):
            return unnamed(lead)
        others = [it for it in problem.threads[1:] if it.number == ranked.closest] + list(problem.sent_here.values())
        evidence, found_in = lead.matching.evidence(ranked, problem.root, others)
        # A question in other words may share nothing to the letter with its answer, but a pasted trace must.
        needs_reason = not is_confirmed and (not is_question or self.report.reading.crash)
        if needs_reason and not (evidence.gives_a_reason or (is_question and evidence.same_crash)):
            return unnamed(lead)
        resolution = resolve(replace(self.case_in(lead), problem=problem))
        if not is_confirmed and resolution.change and resolution.change.number in lead.matching.query.cited:
            return replace(unnamed(lead), known_to_reporter=True)
        may_be_same = self._detail >= LEAST_DETAIL and not (self.report.is_tracking or self.report.is_split_off)
        may_be_same = may_be_same and not _is_sibling(self.report.title, problem.root.title)
        is_same = is_confirmed or (may_be_same and sameness >= self._bar_for(resolution.standing))
        match = Match(
            lead.tracker.repo,
            problem.root,
            ranked.confidence,
            "duplicate" if is_same else "related",
            Evidence() if is_confirmed else evidence,
            evidence_in=None if found_in is problem.root or is_confirmed else found_in,
            was_sent_here=found_in.number in senders,
            times_reported=len(lead.reports),
            standing=resolution.standing,
            is_confirmed=is_confirmed,
        )
        return Claim(match, resolution, sameness)

    def _bar_for(self, standing: Standing | None) -> float:
        """A bug that outlives its fix is rarer than a look-alike, so saying that takes more."""
        filed = self.report.issue.created_at
        is_old = (
            standing
            and standing.kind == "fixed"
            and standing.fixed_at
            and filed
            and filed - standing.fixed_at > LONG_AGO
        )
        is_bold = is_old or (standing and standing.kind == "regression")
        return self.bars.duplicate + (BOLDER * (1 - self.bars.duplicate) if is_bold else 0)

    @cached_property
    def _detail(self) -> int:
        return len(specific_words(f"{self.report.title} {self.report.text[:LETTERS_READ]}"))

    def _is_sent_twice(self, lead: Lead) -> bool:
        issue, root = self.report.issue, lead.outline
        return bool(issue.author) and root.author == issue.author and not root.is_closed and is_copy(issue, root)

    def _is_their_own(self, lead: Lead, *, is_sure: bool) -> bool:
        """They filed a report of it, and have not just filed that twice. Whoever closed theirs files anew knowingly."""
        issue, root = self.report.issue, lead.outline
        is_repeat = is_sure or tokens(issue.title.casefold()) == tokens(root.title.casefold())
        is_filed_twice = root.author == issue.author and not root.is_closed and is_repeat
        return lead.matching.is_by_reporter(lead.reports) and not is_filed_twice

    def _was_split_from(self, lead: Lead) -> bool:
        placed = lead.tracker.placed
        ours = placed.get(self.report.reading.fingerprint or "")
        return ours is not None and placed.get(lead.matching.fingerprint_of(lead.outline.number), ours) != ours


def advice_from_related(claim: Claim, *, is_question: bool) -> Fix | None:
    """What worked in a related issue is worth a try. Its release and its reasons are another problem's."""
    advice = claim.resolution.advice
    if not (advice and advice.source == "thread" and advice.text):
        return None
    is_tip = not (advice.is_explanation or advice.is_announcement)
    # Whoever asks in chat wants to read what the likeliest answer says.
    return advice if is_question or (is_tip and claim.sameness * advice.confidence >= QUOTED_FROM) else None


def unnamed(lead: Lead) -> Claim:
    return Claim(Match(lead.tracker.repo, lead.outline, lead.ranked.confidence))


def _as_related(claim: Claim) -> Claim:
    """Of another problem, only what became of it is told, and nothing of the reporter's version."""
    standing = claim.match.standing
    if standing and standing.kind in ("outdated", "regression"):
        standing = replace(standing, kind="fixed")
    return replace(claim, match=replace(claim.match, verdict="related", standing=standing))


def _is_sibling(title: str, other: str) -> bool:
    """Whether both name one task for different parts, as "iOS: add a flag" and "Android: add a flag" do."""
    (part, _, task), (other_part, _, other_task) = (it.casefold().partition(": ") for it in (title, other))
    return bool(task) and tokens(part) != tokens(other_part) and tokens(task) == tokens(other_task)


def _is_solved(resolution: Resolution) -> bool:
    is_outdated = resolution.standing and resolution.standing.kind == "outdated"
    return bool(is_outdated or (resolution.advice and resolution.advice.confirmed_by))
