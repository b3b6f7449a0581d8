"""Connects a first repository, while there is no config file. `serve` starts anew once this has written one."""

import json
import re
from dataclasses import dataclass, replace
from ipaddress import ip_address
from urllib.parse import urlsplit

from flask import Blueprint, abort, g, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue
from pydantic import ValidationError

from bot.base.errors import UserError
from bot.base.logs import keep_out_of_logs, scrubbed
from bot.config import ForgeConfig
from bot.config.secrets import OAUTH_SECRET, SECRET, TOKEN, save_secrets, write_whole
from bot.config.starter import POLL_SECONDS, starter_config
from bot.forges.addresses import UnknownHostError, api_url_of, parse_address
from bot.forges.connection import ForgeConnection
from bot.forges.errors import BadTokenError, ForgeError, NotFoundError, RefusedError
from bot.forges.github import manifest
from bot.forges.interface import Forge
from bot.forges.kinds import KINDS, connection_to
from bot.forges.oauth import NoLedger
from bot.web.access.tokens import ADMIN, new_secret
from bot.web.guard import HEADERS
from bot.worker.context import Context

MODE = "approve"
# bot.example.org        https://bot.example.org/        http://10.0.0.5:8000
SITE = re.compile(r"(?:(?P<scheme>https?)://)?(?P<host>[a-z0-9.-]+(?::\d{1,5})?)/?", re.I)
ORGANISATION = re.compile(r"(?:.*/)?@?([\w-]+)/?", re.ASCII)
LOCAL_ENDINGS = (".localhost", ".local", ".internal", ".lan")


@dataclass(frozen=True)
class Registration:
    """An app that someone is creating on GitHub."""

    api_url: str | None
    public_url: str | None


def connecting_routes(context: Context) -> Blueprint:
    routes = Blueprint("connecting", __name__, url_prefix="/setup")
    registrations: dict[str, Registration] = {}

    @routes.before_request
    def only_the_operator_and_only_once() -> ResponseReturnValue | None:
        if context.config.repos or context.environment.config_path.exists():
            return redirect(url_for("status.page"), 303)
        if not (g.viewer.name == ADMIN and g.viewer.sees_everything):
            abort(403, "Only the holder of the link that `dejabug serve` printed can set it up.")
        return None

    @routes.get("")
    def page(problem: str | None = None) -> str:
        suggested = request.host_url.rstrip("/") if _is_public(request.host_url) else ""
        return render_template("connecting.html", problem=problem, suggested=suggested)

    @routes.errorhandler(UserError)
    def explain(error: UserError) -> ResponseReturnValue:
        return page(f"{scrubbed(str(error)).rstrip('.')}."), 400

    @routes.post("/github")
    def register_app() -> ResponseReturnValue:
        site, public_url = _site("server") or "https://github.com", _site("public_url")
        if public_url and site == "https://github.com" and not _is_public(public_url):
            raise UserError(f"GitHub cannot reach {public_url}. Leave the public address empty, and the bot will poll")
        organisation = ORGANISATION.fullmatch(typed := request.form.get("organisation", "").strip())
        if typed and not organisation:
            raise UserError("Give the organisation as its name stands in addresses, such as octo-org")
        owner, state, here = organisation[1] if organisation else "", new_secret(), _own_address()
        registrations[state] = Registration(api_url_of("github", *urlsplit(site)[:2]), public_url)
        described = manifest.manifest(
            f"dejabug-{owner or state[:6]}"[:34],
            public_url or here,
            public_url and f"{public_url}/webhooks/github",
            redirect_url=here + url_for(".take_app"),
            setup_url=here + url_for("status.after_installing"),
            callback_urls=[(public_url or here) + url_for("sign_in.from_forge", forge="github")],
        )
        policy = HEADERS["Content-Security-Policy"].replace("form-action 'self'", f"form-action {site}")
        target = manifest.registration_url(site, owner, state)
        body = render_template("to_github.html", target=target, manifest=json.dumps(described))
        return body, {"Content-Security-Policy": policy}

    @routes.get("/github/created")
    def take_app() -> ResponseReturnValue:
        if not (begun := registrations.get(request.args.get("state", ""))):
            raise UserError("That app was not begun here, or the bot has been restarted since. Create it again")
        reached = ForgeConfig(kind="github", api_url=begun.api_url)
        app = manifest.convert(_connection(context, reached, None), request.args.get("code", ""))
        settings = ForgeConfig(
            kind="github",
            api_url=begun.api_url,
            app_id=app.id,
            private_key_env=TOKEN,
            secret_env=SECRET,
            poll_seconds=None if begun.public_url and app.webhook_secret else POLL_SECONDS,
            oauth_client_id=app.client_id,
            oauth_secret_env=OAUTH_SECRET,
        )
        secrets = {TOKEN: app.private_key, SECRET: app.webhook_secret or "", OAUTH_SECRET: app.client_secret}
        _save(context, starter_config(settings, f"{app.owner}/*", MODE, begun.public_url), secrets)
        return redirect(app.install_url, 303)

    @routes.post("/token")
    def take_token() -> ResponseReturnValue:
        token, public_url = request.form.get("token", "").strip(), _site("public_url")
        if not (token and token.isascii() and token.isprintable()):
            raise UserError("That is not a token. Copy it again, with no quotes around it")
        keep_out_of_logs(token)
        settings, path = _forge_and_repository()
        forge = KINDS[settings.kind].client(_connection(context, settings, token))
        path, secrets = _checked(forge, path), {TOKEN: token}
        config, refusal = starter_config(settings, path, MODE, public_url), None
        if public_url:
            secrets[SECRET] = new_secret()
            try:
                forge.add_webhook(path, f"{public_url}/webhooks/{settings.kind}", secrets[SECRET])
            except ForgeError as error:
                refusal = scrubbed(str(error))
        _save(context, config, secrets)
        return render_template("connected.html", path=path, has_webhook=public_url and not refusal, refusal=refusal)

    return routes


def _forge_and_repository() -> tuple[ForgeConfig, str]:
    """It polls even with a webhook, as a forge may accept one that its network then keeps from being sent."""
    typed = request.form.get("repository", "").strip()
    try:
        address = parse_address(typed, request.form.get("kind") or None)
        own = {"token_env": TOKEN, "secret_env": SECRET, "poll_seconds": POLL_SECONDS}
        return ForgeConfig.model_validate({"kind": address.kind, "api_url": address.api_url} | own), address.path
    except UnknownHostError:
        raise UserError("Choose which forge runs at that address") from None
    except (UserError, ValidationError, KeyError):
        raise UserError("Give the repository's whole address, such as https://codeberg.org/octo/widgets") from None


def _checked(forge: Forge, path: str) -> str:
    """Gives the repository's path as the forge spells it."""
    try:
        forge.login()
    except BadTokenError:
        raise UserError("The forge does not know that token. It may be mistyped, or have expired") from None
    except ForgeError as error:
        raise UserError(
            f"The token could not be checked: {error}. Check the address, the forge and the scopes"
        ) from None
    try:
        access = forge.access(path)
        forge.issue_page(path := access.path or path, None, None)
    except (NotFoundError, RefusedError) as error:
        raise UserError(
            f"The token cannot read the issues of {path} ({error}). Check the address and the scopes"
        ) from None
    if access.can_comment is False:
        raise UserError(f"The token may read {path}, but not comment there")
    return path


def _connection(context: Context, settings: ForgeConfig, token: str | None) -> ForgeConnection:
    return replace(connection_to(settings, context.clock, NoLedger()), token=token)


def _save(context: Context, config: str, secrets: dict[str, str]) -> None:
    """The config comes last, as it starts the service."""
    save_secrets(context.environment, secrets)
    write_whole(context.environment.config_path, config)


def _site(field: str) -> str | None:
    if not (typed := request.form.get(field, "").strip()):
        return None
    if not (site := SITE.fullmatch(typed)):
        raise UserError(f"'{typed[:80]}' should be the address of a site with no path, such as https://bot.example.org")
    return f"{site['scheme'] or 'https'}://{site['host']}".lower()


def _own_address() -> str:
    """As the browser knows it. Behind a proxy, only the form's origin tells."""
    return request.origin if request.origin and request.origin != "null" else request.host_url.rstrip("/")


def _is_public(url: str) -> bool:
    host = urlsplit(url).hostname or ""
    try:
        return ip_address(host).is_global
    except ValueError:
        return "." in host and not host.endswith(LOCAL_ENDINGS)
