"""Labels: how well each is suggested, and whether it should be."""

from collections import defaultdict
from dataclasses import replace
from typing import get_args

from flask import Blueprint, Response, abort, request
from flask.typing import ResponseReturnValue

from bot.config.schema import LabelMode
from bot.feedback import tuning
from bot.issues.records import LONGEST_NAME
from bot.store import labels, threads
from bot.store.listings import labels as usage
from bot.store.listings import overview
from bot.web.dashboard.formatting import color_class
from bot.web.dashboard.notices import Undo
from bot.web.dashboard.paging import Paging
from bot.web.dashboard.spreadsheet import csv_download
from bot.web.dashboard.view_models.trends import Months
from bot.web.dashboard.visits import Visit, current_visit, go_back, render_page
from classifier.labels import LabelModel, LabelReport, insight_into, telling_words

routes = Blueprint("labels", __name__)
PAGE_SIZE = 30
TARGETS = (0.5, 0.6, 0.7, 0.8, 0.9, 0.95)
MODES: tuple[LabelMode, ...] = get_args(LabelMode)


@routes.get("/labels")
def page() -> str:
    visit, search = current_visit(), request.args.get("q", "").strip().casefold()
    model, target = _label_model(visit), _target(visit)
    with visit.context.database.reading() as db:
        colors, switches = overview.label_colors(db, visit.repo), labels.switches(db, visit.repo)
        reports = [report for report in _reports(visit, model, target) if report.name in colors or not colors]
        matching = [report for report in reports if search in report.name.casefold()]
        matching.sort(key=lambda report: report.threshold is None)
        paging = Paging.requested(len(matching), PAGE_SIZE)
        months, filed = Months.newest(db, visit.repo, visit.now, 12), defaultdict(list)
        for name, moment in usage.filings(db, visit.repo, [r.name for r in paging.of(matching)], months.first):
            filed[name].append(moment)
        outcomes = overview.outcomes_by_label(db, visit.repo)
    in_use = [report for report in reports if switches.get(report.name) != "off"]
    return render_page(
        "labels.html",
        rows=[(report, months.tally(filed[report.name])) for report in paging.of(matching)],
        paging=paging,
        overall=_overall(in_use),
        suggestible=sum(report.threshold is not None for report in in_use),
        known=len(reports),
        target=target,
        targets=_targets(visit),
        colors=colors,
        switches=switches,
        outcomes=outcomes,
    )


@routes.get("/label")
def detail() -> str:
    visit, name = current_visit(), request.args.get("name", "")
    model, repo = _label_model(visit), visit.repo
    by_target = {target: _reports(visit, model, target) for target in _targets(visit)}
    own = {target: report for target, reports in by_target.items() for report in reports if report.name == name}
    if not own:
        abort(404, "The live model has seen no issue with that label.")
    insight = insight_into(model, name)
    with visit.context.database.reading() as db:
        months = Months.newest(db, repo, visit.now, 24)
        volume = months.tally(moment for _, moment in usage.filings(db, repo, [name], months.first))
        issues = threads.by_number(db, repo, {*insight.examples, *(suspect.number for suspect in insight.suspects)})
        colors, switches = overview.label_colors(db, repo), labels.switches(db, repo)
        outcomes = overview.outcomes_by_label(db, repo)[name]
    suspects = [(suspect, issues[suspect.number]) for suspect in insight.suspects if suspect.number in issues]
    return render_page(
        "label.html",
        report=own[visit.config.labels.precision],
        by_target=own,
        months=months,
        volume=volume,
        words=telling_words(model, name, (issues[number] for number in insight.examples if number in issues)),
        confusions=insight.confused_with,
        # Some have been mended since the training.
        suspects=[(suspect, issue) for suspect, issue in suspects if suspect.has_label == (name in issue.labels)],
        colors=colors,
        switches=switches,
        outcomes=outcomes,
    )


@routes.post("/labels/switch")
def switch() -> ResponseReturnValue:
    name, mode = request.form.get("name", ""), next((m for m in MODES if m == request.form.get("mode")), None)
    if mode is None or not 0 < len(name) <= LONGEST_NAME:
        abort(400, "The form is damaged.")
    visit = current_visit()
    with visit.context.database.reading() as db:
        before = visit.config.labels.mode_of(name, labels.switches(db, visit.repo))
    tuning.switch_label(visit.maintainer, name, mode)
    return go_back(f"Switched {name} to {mode}.", undo=Undo("labels.switch", {"name": name, "mode": before}))


@routes.get("/labels.csv")
def export() -> Response:
    visit = current_visit()
    with visit.context.database.reading() as db:
        switches = labels.switches(db, visit.repo)
    figures = ("examples", "threshold", "precision", "coverage", "held_out", "shown", "right", "reason")
    rows = (
        (report.name, visit.config.labels.mode_of(report.name, switches), *(getattr(report, key) for key in figures))
        for report in _reports(visit, _label_model(visit), _target(visit))
    )
    return csv_download("labels", ("label", "mode", *figures), rows)


@routes.get("/label-colors.css")
def colors_css() -> Response:
    visit = current_visit()
    with visit.context.database.reading() as db:
        classes = set(map(color_class, overview.label_colors(db, visit.repo).values())) - {""}
    rules = (f".{name}{{--label:#{name.removeprefix('c-')}}}" for name in sorted(classes))
    return Response("\n".join(rules), mimetype="text/css")


def _label_model(visit: Visit) -> LabelModel:
    """It never changes once trained, so it can be read without holding up triage."""
    with visit.context.triager.model(visit.repo.name) as model:
        return model.labels


def _targets(visit: Visit) -> list[float]:
    return sorted({*TARGETS, visit.config.labels.precision})


def _target(visit: Visit) -> float:
    asked = request.args.get("precision", 0.0, float)
    return asked if 0 < asked < 1 else visit.config.labels.precision


def _reports(visit: Visit, model: LabelModel, target: float) -> tuple[LabelReport, ...]:
    return model.report(replace(visit.config.label_policy, precision=target))


def _overall(reports: list[LabelReport]) -> LabelReport:
    sums = {key: sum(getattr(report, key) for report in reports) for key in ("examples", "held_out", "shown", "right")}
    return LabelReport("", threshold=None, reason=None, **sums)
