"""Labels: how well each is suggested, and whether it should be."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Literal

from flask import Blueprint, Response, abort, request
from flask.typing import ResponseReturnValue
from pydantic import BaseModel, Field
from sqlalchemy import Connection

from bot.base.errors import UserError
from bot.config.schema import LabelMode
from bot.feedback import relabelling, tuning
from bot.issues.records import Key, Number
from bot.models.label_totals import TARGETS, LabelTotals
from bot.store import actions, issue_labels, labels, repo_settings, threads
from bot.store.listings import overview
from bot.store.repos import Repo
from bot.web.dashboard.formatting import color_class
from bot.web.dashboard.forms import read_form
from bot.web.dashboard.notices import Undo
from bot.web.dashboard.paging import Paging
from bot.web.dashboard.spreadsheet import csv_download
from bot.web.dashboard.view_models.trends import Months
from bot.web.dashboard.visits import Visit, current_visit, go_back, render_page
from classifier.labels import insight_into, telling_words
from classifier.labels.insights import Suspect

routes = Blueprint("labels", __name__)
PAGE_SIZE = 30
DOUBTS_A_PAGE = 10


class Switch(BaseModel):
    name: Key = Field(min_length=1)
    mode: LabelMode


class Target(BaseModel):
    # None returns to the config's.
    precision: float | None = Field(None, gt=0, lt=1)


class Review(BaseModel):
    name: Key
    number: Number
    do: Literal["add", "remove", "dismiss"]
    undo: bool = False


@routes.get("/labels")
def page() -> str:
    visit, search = current_visit(), request.args.get("q", "").strip().casefold()
    target = _target(visit)
    reports = visit.label_reports(target)
    with visit.context.database.reading() as db:
        colors, switches = overview.label_colors(db, visit.repo), labels.switches(db, visit.repo)
        matching = [report for report in reports if search in report.name.casefold()]
        matching.sort(key=lambda report: report.threshold is None)
        paging = Paging.requested(len(matching), PAGE_SIZE)
        months, filed = Months.newest(db, visit.repo, visit.now, 12), defaultdict(list)
        for name, moment in overview.label_filings(db, visit.repo, [r.name for r in paging.of(matching)], months.first):
            filed[name].append(moment)
        outcomes = overview.outcomes_by_label(db, visit.repo)
        is_target_stored = repo_settings.precision_target(db, visit.repo) is not None
    in_use = [report for report in reports if switches.get(report.name) != "off"]
    return render_page(
        "labels.html",
        rows=[(report, months.tally(filed[report.name])) for report in paging.of(matching)],
        paging=paging,
        overall=LabelTotals.summed(in_use, target),
        is_target_stored=is_target_stored,
        known=len(reports),
        has_examples=any(report.examples for report in reports),
        target=target,
        targets=_targets(visit),
        colors=colors,
        switches=switches,
        outcomes=outcomes,
    )


@routes.get("/label")
def detail() -> str:
    visit, name = current_visit(), request.args.get("name", "")
    own = {
        target: report for target in _targets(visit) for report in visit.label_reports(target) if report.name == name
    }
    if not own:
        abort(404, "There is no such label.")
    repo, insight = visit.repo, insight_into(visit.label_model, name)
    view = "dismissed" if request.args.get("view") == "dismissed" else ""
    with visit.context.database.reading() as db:
        months = Months.newest(db, repo, visit.now, 24)
        volume = months.tally(moment for _, moment in overview.label_filings(db, repo, [name], months.first))
        colors, switches = overview.label_colors(db, repo), labels.switches(db, repo)
        outcomes = overview.outcomes_by_label(db, repo)[name]
        doubts = _doubts(db, repo, name, insight.suspects)
        paging = Paging.requested(len(doubts[view]), DOUBTS_A_PAGE)
        shown = [suspect.number for suspect in paging.of(doubts[view])]
        issues, progress = threads.by_number(db, repo, {*insight.examples, *shown}), actions.progress(db, repo, shown)
    return render_page(
        "label.html",
        report=own[_target(visit)],
        target=_target(visit),
        by_target=own,
        months=months,
        volume=volume,
        words=telling_words(
            visit.label_model, name, (issues[number] for number in insight.examples if number in issues)
        ),
        confusions=[
            (other, count) for other, count in insight.confused_with if other in (visit.label_thresholds or ())
        ],
        suspects=[(suspect, issues[suspect.number]) for suspect in paging.of(doubts[view]) if suspect.number in issues],
        view=view,
        counts={key: len(listed) for key, listed in doubts.items()},
        paging=paging,
        progress=progress,
        colors=colors,
        switches=switches,
        outcomes=outcomes,
    )


@routes.post("/labels/switch")
def switch() -> ResponseReturnValue:
    visit, form = current_visit(), read_form(Switch)
    if form.mode == "apply" and (reason := _why_never_applied(visit, form.name)):
        raise UserError(f"The bot cannot apply {form.name}, as it does not suggest it: {reason}.")
    with visit.context.database.reading() as db:
        before = visit.config.labels.mode_of(form.name, labels.switches(db, visit.repo))
    tuning.switch_label(visit.maintainer, form.name, form.mode)
    can_return = before != "apply" or not _why_never_applied(visit, form.name)
    undo = Undo("labels.switch", {"name": form.name, "mode": before}) if can_return else None
    return go_back(f"Switched {form.name} to {form.mode}.", undo=undo)


@routes.post("/labels/target")
def set_target() -> ResponseReturnValue:
    visit, target = current_visit(), read_form(Target).precision
    with visit.context.database.reading() as db:
        before, switches = repo_settings.precision_target(db, visit.repo), labels.switches(db, visit.repo)
    tuning.set_precision_target(visit.maintainer, target)
    undo = Undo("labels.set_target", {"precision": str(before)} if before else {})
    target = visit.context.settings(visit.repo).labels.precision
    reports = visit.label_reports(target) if visit.label_thresholds else []
    idle = [
        it.name for it in reports if it.threshold is None and visit.config.labels.mode_of(it.name, switches) == "apply"
    ]
    warning = f" Set to Apply, but not proved precise enough to be applied: {', '.join(idle)}." if idle else ""
    return go_back(f"The precision target is {target:.0%}.{warning}", undo=undo)


@routes.post("/label/review")
def review() -> ResponseReturnValue:
    """Corrects or dismisses an issue that looks mislabelled."""
    by, form = current_visit().maintainer, read_form(Review)
    if form.do == "dismiss":
        relabelling.dismiss(by, form.number, form.name, dismissed=not form.undo)
    else:
        should_have = (form.do == "add") != form.undo
        relabelling.correct(by, form.number, form.name, should_have=should_have)
    if form.undo:
        return go_back(f"{'Restored the doubt about' if form.do == 'dismiss' else 'Undid that for'} #{form.number}.")
    outcome = {"add": "The label will be added to", "remove": "The label will be removed from", "dismiss": "Dismissed"}
    return go_back(f"{outcome[form.do]} #{form.number}.", undo=Undo("labels.review", form.model_dump() | {"undo": 1}))


@routes.get("/labels.csv")
def export() -> Response:
    visit = current_visit()
    with visit.context.database.reading() as db:
        switches = labels.switches(db, visit.repo)
    figures = ("examples", "threshold", "precision", "coverage", "held_out", "shown", "right", "reason")
    rows = (
        (report.name, visit.config.labels.mode_of(report.name, switches), *(getattr(report, key) for key in figures))
        for report in visit.label_reports(_target(visit))
    )
    return csv_download("labels", ("label", "mode", *figures), rows)


@routes.get("/label-colors.css")
def colors_css() -> Response:
    visit = current_visit()
    with visit.context.database.reading() as db:
        classes = set(map(color_class, overview.label_colors(db, visit.repo).values())) - {""}
    rules = (f".{name}{{--label:#{name.removeprefix('c-')}}}" for name in sorted(classes))
    return Response("\n".join(rules), mimetype="text/css")


def _doubts(db: Connection, repo: Repo, name: str, suspects: Sequence[Suspect]) -> dict[str, list[Suspect]]:
    """Sorts them by view. Left out are issues that were deleted or mended since the training, or are being mended."""
    numbers, dismissed = [suspect.number for suspect in suspects], labels.dismissed(db, repo, name)
    visible, carried = overview.headlines(db, repo, numbers), issue_labels.with_owed(db, repo, numbers)
    doubts: dict[str, list[Suspect]] = {"": [], "dismissed": []}
    for suspect in (suspect for suspect in suspects if suspect.number in visible):
        label = carried[suspect.number].get(name)
        if suspect.has_label == bool(label and label.state != "removing"):
            doubts["dismissed" if suspect.number in dismissed else ""].append(suspect)
    return doubts


def _why_never_applied(visit: Visit, name: str) -> str | None:
    return {report.name: report.reason for report in visit.label_reports()}.get(name, "the forge has no such label")


def _targets(visit: Visit) -> list[float]:
    return sorted({*TARGETS, visit.config.labels.precision, _target(visit)})


def _target(visit: Visit) -> float:
    """Returns the target that is previewed, or else the current one."""
    asked = request.args.get("precision", 0.0, float)
    return asked if 0 < asked < 1 else visit.config.labels.precision
