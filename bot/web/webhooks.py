"""POST /webhooks/FORGE: verify, store, queue, acknowledge."""

import hashlib
import logging
from typing import Any

from flask import Blueprint, request
from pydantic import ValidationError
from sqlalchemy.exc import DBAPIError

from bot.base.errors import UserError
from bot.base.logs import logging_about
from bot.base.repo_names import forge_of
from bot.forges.kinds import KINDS, secret_of
from bot.issues.records import describe
from bot.worker.context import Context
from bot.worker.intake import Intake

log = logging.getLogger(__name__)
LONGEST_DELIVERY_ID = 200


def webhook_routes(context: Context) -> Blueprint:
    routes = Blueprint("webhooks", __name__)
    secrets, intake = _secrets(context), Intake(context)

    @routes.post("/webhooks/<forge>")
    def receive(forge: str) -> tuple[dict[str, str], int]:
        if forge not in secrets:
            return {"error": "no such forge takes webhooks here"}, 404
        webhooks = KINDS[context.config.forges[forge].kind].webhooks
        headers: Any = request.headers
        body = request.get_data()
        if not webhooks.is_authentic(headers, body, secrets[forge]):
            return {"error": "the signature is missing or wrong"}, 401
        try:
            event = webhooks.parse(headers, body)
        except ValueError as error:
            return {"error": f"malformed body: {describe(error) if isinstance(error, ValidationError) else error}"}, 400
        if event is None:
            return {"status": "ignored: not an event that dejabug uses"}, 200
        delivery = (webhooks.delivery_id(headers) or hashlib.sha256(body).hexdigest())[:LONGEST_DELIVERY_ID]
        with logging_about(delivery=delivery):
            outcome = intake.take(forge, delivery, event)
            log.info("Webhook %s: %s.", event.kind, outcome)
        return {"status": outcome}, 202 if outcome == "stored" else 200

    @routes.errorhandler(DBAPIError)
    def not_stored(error: DBAPIError) -> tuple[dict[str, str], int]:
        log.error("A webhook could not be stored, and was refused: %s", error.orig)
        return {"error": "the event could not be stored; send it again"}, 503

    return routes


def _secrets(context: Context) -> dict[str, str]:
    """A forge that is polled, or only read for upstream fixes, needs no secret, and then has no route."""
    config = context.config
    read_only = {forge_of(repo) for repo in config.synced_repos} - {forge_of(repo) for repo in config.repos}
    secrets = {}
    for name, forge in config.forges.items():
        if secret := secret_of(forge):
            secrets[name] = secret
        elif name not in read_only and not forge.poll_seconds:
            raise UserError(
                f"The forge '{name}' has no webhook secret, so anyone could pose as it. "
                f"Set {forge.secret_variable} to the secret that you gave the webhook."
            )
    return secrets
