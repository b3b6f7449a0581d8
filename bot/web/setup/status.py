"""Shows how far each repository has been read, the quota left, and what the bot would say on the newest issues."""

from contextlib import suppress
from dataclasses import dataclass

from flask import Blueprint, g, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue
from sqlalchemy import Connection

from bot.base.quota import Quota
from bot.decision import Decision
from bot.models.retrain import usable_model
from bot.store import discussions, operations, syncs, threads, trainings
from bot.store.repos import Repo
from bot.store.syncs import SyncStatus
from bot.store.trainings import Training
from bot.triage.triager import NoModelError
from bot.web.dashboard.visits import Visit, visible_repos, visit_to
from bot.worker.context import Context
from classifier.issues import Issue

ISSUES_SHOWN = 20


@dataclass(frozen=True)
class Standing:
    repo: Repo
    issue_count: int
    sync: SyncStatus
    training: Training | None
    has_model: bool

    @property
    def is_busy(self) -> bool:
        is_read = self.repo.synced_at and not self.sync.total
        return not (self.sync.failures or (is_read and self.has_model and not self.training))


def status_routes(context: Context) -> Blueprint:
    routes = Blueprint("status", __name__, url_prefix="/status")

    @routes.get("")
    def page() -> ResponseReturnValue:
        if not (context.config.repos or context.environment.config_path.exists()):
            return redirect(url_for("connecting.page"), 303)
        now, forges = context.clock.now(), context.config.forges if g.viewer.sees_everything else ()
        with context.database.reading() as db:
            standings = [_standing(db, context, repo) for repo in visible_repos().values()]
            quotas = [(forge, quota) for forge in forges for quota in operations.quotas(db, now, forge)]
        return render_template(
            "status.html", standings=standings, quotas=quotas, now=now, is_starting=not context.config.repos
        )

    @routes.app_template_global()
    def scarcest_quota(visit: Visit) -> Quota | None:
        with context.database.reading() as db:
            quotas = operations.quotas_for(db, visit.now, visit.repo) if visit.viewer.sees_everything else []
        return min(quotas, key=lambda it: it.remaining / (it.limit or 1), default=None)

    @routes.get("/installed")
    def after_installing() -> ResponseReturnValue:
        """GitHub sends the browser here when the app's repositories have been chosen."""
        for forge in context.config.forges if g.viewer.sees_everything else ():
            context.queue.enqueue("discover", forge)
        return redirect(url_for(".page"), 303)

    @routes.get("/answers")
    def answers() -> str:
        """A part of the page, which its script fetches once there is a model. Nothing is stored or posted."""
        visit = g.visit = visit_to(request.args.get("repo"))
        decided: list[tuple[Issue, Decision]] = []
        with suppress(NoModelError):
            decided = [(it, context.triager.preview(visit.repo, it, hidden=visit.hidden)) for it in _newest(visit)]
        return render_template("answers.html", repo=visit.repo, mode=visit.config.mode, decided=decided)

    return routes


def _standing(db: Connection, context: Context, repo: Repo) -> Standing:
    last = trainings.latest(db, repo)
    under_way = last if last and (last.is_under_way(context.clock.now()) or last.state == "failed") else None
    model = usable_model(context.database, repo, context.config.repo(repo.name))
    return Standing(repo, threads.count(db, repo), syncs.status(db, repo), under_way, model is not None)


def _newest(visit: Visit) -> list[Issue]:
    """Without their labels, which most got only later."""
    with visit.context.database.reading() as db:
        elsewhere = discussions.numbers(db, visit.repo)
        newest = threads.newest(db, visit.repo, ISSUES_SHOWN + len(elsewhere))
    return [issue for issue in reversed(newest) if issue.number not in elsewhere][:ISSUES_SHOWN]
