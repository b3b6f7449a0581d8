"""Routes for those who run the service: is it up, is it ready, and how is it doing.

The metrics are read from the database, so any process reports for all.
"""

from collections.abc import Iterator
from datetime import datetime, timedelta

import numpy as np
from flask import Blueprint, Response, g
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.registry import Collector
from sqlalchemy.exc import DBAPIError

from bot.store import models, operations, repos, syncs
from bot.web.access.viewer import Viewer
from bot.worker.context import Context
from bot.worker.heartbeat import DEAD_AFTER

RECENT = timedelta(hours=1)
QUANTILES = (0.5, 0.9, 0.99)


def monitoring_routes(context: Context) -> Blueprint:
    routes = Blueprint("monitoring", __name__)

    @routes.get("/healthz")
    def health() -> dict[str, str]:
        return {"status": "ok"}

    @routes.get("/readyz")
    def readiness() -> tuple[dict[str, str], int]:
        try:
            with context.database.reading() as db:
                beats = operations.last_seen(db).values()
        except DBAPIError:
            return {"status": "the database cannot be reached"}, 503
        if not any(context.clock.now() - seen < DEAD_AFTER for seen in beats):
            return {"status": "no worker is running"}, 503
        return {"status": "ready"}, 200

    @routes.get("/metrics")
    def metrics() -> Response:
        return Response(generate_latest(Metrics(context, g.viewer)), content_type=CONTENT_TYPE_LATEST)

    return routes


class Metrics(Collector):
    def __init__(self, context: Context, viewer: Viewer) -> None:
        self._context, self._viewer = context, viewer

    def collect(self) -> Iterator[Metric]:
        now = self._context.clock.now()

        def age(moment: datetime | None) -> float:
            return (now - moment).total_seconds() if moment else 0

        def gauge(name: str, meaning: str, *labels: str) -> GaugeMetricFamily:
            return GaugeMetricFamily(f"dejabug_{name}", meaning, labels=labels)

        queue_age = gauge("queue_age_seconds", "How long the oldest unfinished work has waited.", "repo", "queue")
        delay = gauge("time_to_comment_seconds", "From webhook to comment, over the last hour.", "repo", "quantile")
        model_age = gauge("model_age_seconds", "Time since the live model was trained.", "repo")
        sync_age = gauge("sync_age_seconds", "Time since the last complete sync.", "repo")
        failures = gauge("sync_failures", "Syncs that have failed in a row.", "repo")
        left = gauge("quota_remaining", "Requests left until the forge renews them.", "forge", "account", "resource")
        limit = gauge("quota_limit", "Requests that the forge allows in all.", "forge", "account", "resource")
        workers = gauge("workers", "Processes that take jobs.")
        errors = CounterMetricFamily("dejabug_forge_errors", "Failed writes and syncs.", labels=("forge", "kind"))
        with self._context.database.reading() as db:
            synced = self._context.config.synced_repos
            for repo in (it for it in repos.everything(db) if it.name in synced and self._viewer.may_see(it)):
                for queue, oldest in operations.oldest_waiting(db, repo).items():
                    queue_age.add_metric([repo.name, queue], age(oldest))
                seconds = operations.seconds_to_comment(db, repo, now - RECENT)
                for quantile in QUANTILES if seconds else ():
                    delay.add_metric([repo.name, str(quantile)], float(np.quantile(seconds, quantile)))
                if model := models.live(db, repo):
                    model_age.add_metric([repo.name], age(model.trained_at))
                failures.add_metric([repo.name], syncs.status(db, repo).failures)
                if repo.synced_at:
                    sync_age.add_metric([repo.name], age(repo.synced_at))
            workers.add_metric([], sum(now - seen < DEAD_AFTER for seen in operations.last_seen(db).values()))
            for forge, kind, total in operations.forge_error_totals(db) if self._viewer.sees_everything else ():
                errors.add_metric([forge, kind], total)
            for forge in self._context.config.forges if self._viewer.sees_everything else ():
                for quota in operations.quotas(db, now, forge):
                    left.add_metric([forge, quota.account, quota.resource], quota.remaining)
                    limit.add_metric([forge, quota.account, quota.resource], quota.limit)
        yield from (queue_age, delay, model_age, sync_age, failures, left, limit, workers, errors)
