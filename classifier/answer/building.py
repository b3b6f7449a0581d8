"""Takes one issue from its text to its answer."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from classifier.answer import leads
from classifier.answer.claims import Claim, Judge, advice_from_related, unnamed
from classifier.answer.leads import MOST_CHANGES, Lead
from classifier.answer.model import Answer, Known, Silence
from classifier.answer.shortlist import shortlist
from classifier.fixes.model import Fix, Problem
from classifier.fixes.resolution import Resolution, resolve
from classifier.fixes.sources import Case, from_changes
from classifier.issues import Issue
from classifier.labels import LabelSuggestion, is_workflow, kind_of
from classifier.matching.matches import Matching
from classifier.model import DEFAULTS
from classifier.report import Report
from classifier.report.attachments import quotable_error
from classifier.report.gaps import Ask, has_picture, is_untouched_template, missing_from
from classifier.settings import LabelPolicy, Settings
from classifier.tracker import Tracker

# In bytes, which treats English and Chinese about alike. "not working" is no evidence for any label.
SHORTEST_TO_LABEL = 40
NOTHING_KNOWN = Known()


def answer(
    issue: Issue, trackers: Sequence[Tracker], settings: Settings = DEFAULTS, known: Known = NOTHING_KNOWN
) -> Answer:
    """Answer an issue of the first tracker, from what was there before it. A question has no number or title."""
    home = trackers[0]
    report = Report(issue, home.project, settings.frames)

    searched = [(tracker, leads.search(report, tracker, settings.encoder)) for tracker in trackers]
    matching = searched[0][1]
    problems, changes = leads.problems(searched, known), leads.changes(searched, known)
    labels = () if matching.query.is_question else _labels(issue, home, matching, settings.labels, known)

    pinned_reply = known.pinned_reply(report)

    def case_in(tracker: Tracker) -> Case:
        return replace(tracker.case(report), docs=home.docs, pinned_reply=pinned_reply, rejected=known.rejected)

    may_speak = bool(known.confirmed or not known.rejected_by)
    judge = Judge(report, settings.bars, known, lambda lead: case_in(lead.tracker))
    claims = judge.claims(problems) if may_speak else [unnamed(lead) for lead in problems]
    lead = next((claim for claim in claims if claim.match.verdict), None)
    same = lead.resolution if lead and lead.match.verdict == "duplicate" else None
    resolution, shared_error = (same or resolve(case_in(home)) if may_speak else Resolution()), None
    if may_speak and not (same and same.has_outcome) and (alone := judge.change_alone(changes)):
        resolution, shared_error = alone
    advice = resolution.advice or (advice_from_related(lead, is_question=matching.query.is_question) if lead else None)

    may_ask = may_speak and known.may_ask and not matching.query.is_question
    asks, unsure_asks = _asks(home, matching, labels, resolution, lead, settings.labels) if may_ask else ((), ())
    is_alone = not (lead or resolution.change or advice or asks)
    named_labels, why_not = _labels_to_name(issue, labels, settings.labels, known, is_alone=is_alone)
    return Answer(
        reading=report.reading,
        version=report.version,
        labels=labels,
        had_labels=tuple(sorted(known.decided_labels)),
        matches=tuple(claim.match for claim in claims),
        changes=_likely_changes(resolution.change, problems, changes, judge),
        fixes=_suggested_fixes(advice, claims),
        shortlist=shortlist([*problems, *changes], home, matching),
        attachment=report.attachment.name if report.attachment else None,
        is_from_image=bool(report.attachment and report.attachment.is_image),
        attached_error=_attached_error(report, lead),
        standing=resolution.standing,
        change=resolution.change,
        shared_error=shared_error,
        advice=advice,
        named_labels=named_labels if may_speak else (),
        asks=asks,
        unsure_asks=unsure_asks,
        silence=_silence(claims, known, why_not) if not may_speak or (is_alone and not named_labels) else None,
    )


def _attached_error(report: Report, lead: Claim | None) -> str | None:
    shared = " ".join(filter(None, (lead.match.evidence.exception, lead.match.evidence.error_line))) if lead else ""
    return quotable_error(report.attachment, report.reading, shared) if report.attachment else None


def _labels(
    issue: Issue, home: Tracker, matching: Matching, policy: LabelPolicy, known: Known
) -> tuple[LabelSuggestion, ...]:
    labels = home.model.labels.suggest(issue, home.model.neighbours(matching.search), policy, known.labels)
    return tuple(
        replace(
            label,
            shown=label.shown and known.label_mode(label.name) != "off",
            is_switched_off=label.shown and known.label_mode(label.name) == "off",
        )
        for label in labels
        if label.name not in known.decided_labels
    )


def _labels_to_name(
    issue: Issue, labels: Sequence[LabelSuggestion], policy: LabelPolicy, known: Known, *, is_alone: bool
) -> tuple[tuple[str, ...], Silence | None]:
    """The labels that the comment gives, and if it gives none of those that are sure enough, why not."""
    suggested = [label for label in labels if label.shown and known.label_mode(label.name) == "suggest"]
    if not suggested:
        is_applied, is_off = any(it.shown for it in labels), any(it.is_switched_off for it in labels)
        return (), Silence.LABELS_APPLIED if is_applied else Silence.LABELS_SWITCHED_OFF if is_off else None
    if policy.comment_alone == "always":
        return tuple(label.name for label in suggested), None
    if is_alone and not policy.comment_alone:
        return (), Silence.LABELS_SETTING
    if is_alone and len(f"{issue.title}{issue.body}".encode(errors="replace")) < SHORTEST_TO_LABEL:
        return (), Silence.TOO_SHORT
    kinds_present = {kind_of(name, policy) for name in issue.labels if not is_workflow(name)}
    fresh = (it for it in suggested if not it.is_implied and kind_of(it.name, policy) not in kinds_present)
    return tuple(label.name for label in fresh if label.deserves_comment or not is_alone), Silence.OBVIOUS_LABELS


def _asks(
    home: Tracker,
    matching: Matching,
    labels: Sequence[LabelSuggestion],
    resolution: Resolution,
    lead: Claim | None,
    policy: LabelPolicy,
) -> tuple[tuple[Ask, ...], tuple[Ask, ...]]:
    """What to ask in public, and what to offer the maintainer. Of a known problem, only the version is of use."""
    report, standing, change = matching.query.report, resolution.standing, resolution.change
    likely_labels = [label.name for label in labels[:1] if label.shown]
    if is_untouched_template(report, matching.query.profile.own_lines):
        return ("description",), ()
    if change and change.repo == report.project.repo and change.release and standing and standing.kind == "fixed":
        return ("version",) if "version" in missing_from(report, likely_labels, version_decides=True) else (), ()
    if change or resolution.advice or (lead and lead.match.verdict == "duplicate") or report.issue.is_closed:
        return (), ()
    missing = missing_from(report, likely_labels, version_decides=False)
    # Unless an error was sent and cannot be read, the project's history knows best whether more is wanted.
    if not home.model.questions or "trace_end" in missing or ("error_text" in missing and has_picture(report)):
        return missing, ()
    sure, unsure = home.model.questions.suggest(report, likely_labels, policy.precision)
    return sure, () if sure else tuple(dict.fromkeys([*missing, *unsure]))


def _likely_changes(
    named: Fix | None, problems: Sequence[Lead], changes: Sequence[Lead], judge: Judge
) -> tuple[Fix, ...]:
    """The pull requests of the likeliest problems, each as likely as its problem, and those like the report."""

    def found() -> Iterator[Fix]:
        for lead in (it for it in (*problems[:MOST_CHANGES], *changes) if it.tracker.model.changes.rows):
            if lead.ranked.kind == "issue":
                case = replace(judge.case_in(lead), problem=Problem([lead.outline], lead.reports))
            else:
                case = replace(judge.case_in(lead), change=lead.ranked.key)
            for fix in filter(case.allows, from_changes(case)):
                yield replace(fix, confidence=fix.confidence * lead.ranked.sameness)

    ordered = sorted(found(), key=lambda fix: -fix.confidence)
    best = {(fix.repo, fix.number): fix for fix in reversed(ordered)}
    first = [replace(named, confidence=best.pop((named.repo, named.number), named).confidence)] if named else []
    return (*first, *sorted(best.values(), key=lambda fix: -fix.confidence))[:MOST_CHANGES]


def _suggested_fixes(advice: Fix | None, claims: Sequence[Claim]) -> tuple[Fix, ...]:
    """What the threads of the named matches suggest, each as likely as both it and its match."""
    found = [
        (fix, claim.match.confidence) for claim in claims for fix in claim.resolution.fixes if fix.position is not None
    ]
    if advice and advice.change:
        found.append((advice, 1))
    found.sort(key=lambda pair: (pair[0] is not advice, -pair[0].confidence * pair[1]))
    return tuple(replace(fix, confidence=fix.confidence * of_match) for fix, of_match in found)


def _silence(claims: Sequence[Claim], known: Known, of_labels: Silence | None) -> Silence:
    if known.rejected_by == "reporter":
        return Silence.DISPUTED
    if known.rejected_by or known.rejected_matches:
        return Silence.REJECTED
    if any(claim.known_to_reporter for claim in claims):
        return Silence.KNOWN_TO_REPORTER
    return of_labels or Silence.NOTHING_LIKELY
