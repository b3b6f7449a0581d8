"""Registers a GitHub App from a manifest: a description that the browser posts to GitHub, which answers with a code."""

from dataclasses import dataclass, field
from typing import Any
from urllib.parse import quote

from bot.forges.connection import ForgeConnection, checking_reply
from bot.forges.github.transport import Token, Transport
from bot.forges.github.webhooks import EVENTS

# Without "members", an organisation's private members look like outsiders.
PERMISSIONS = {"issues": "write"} | dict.fromkeys(
    ("metadata", "pull_requests", "contents", "discussions", "members"), "read"
)


@dataclass(frozen=True)
class NewApp:
    id: str
    owner: str
    install_url: str
    client_id: str
    private_key: str = field(repr=False)
    client_secret: str = field(repr=False)
    webhook_secret: str | None = field(repr=False)


def registration_url(site: str, organisation: str, state: str) -> str:
    owner = f"/organizations/{quote(organisation, safe='')}" if organisation else ""
    return f"{site}{owner}/settings/apps/new?state={state}"


def manifest(name: str, home: str, webhook_url: str | None, **urls: Any) -> dict[str, Any]:
    """GitHub refuses a webhook that it cannot reach, even an inactive one, and events with no webhook."""
    webhook = {"hook_attributes": {"url": webhook_url}, "default_events": EVENTS} if webhook_url else {}
    fixed = {"public": False, "setup_on_update": True, "default_permissions": PERMISSIONS}
    return {"name": name, "url": home} | fixed | webhook | urls


@checking_reply()
def convert(connection: ForgeConnection, code: str) -> NewApp:
    """A code works once, within an hour."""
    path = f"/app-manifests/{quote(code, safe='')}/conversions"
    _, app = Transport(connection).request(Token(None, account=None), "POST", path)
    install_url = f"{app['html_url']}/installations/new"
    secrets = app["pem"], app["client_secret"], app["webhook_secret"]
    return NewApp(str(app["id"]), app["owner"]["login"], install_url, app["client_id"], *secrets)
