"""Routes for those who run the service: is it up, is it ready, and how is it doing."""

from flask import Blueprint, Response, g
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from sqlalchemy.exc import DBAPIError

from bot.store import operations
from bot.web.metrics import Metrics
from bot.worker.context import Context
from bot.worker.heartbeat import DEAD_AFTER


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
