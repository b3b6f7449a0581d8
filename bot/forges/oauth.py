"""Signing in through a forge, with Authlib, and asking the forge about that person with their own token."""

import os
from collections.abc import Callable
from dataclasses import replace
from datetime import datetime, timedelta
from typing import Any, NamedTuple

import requests
from authlib.common.errors import AuthlibBaseError
from authlib.integrations.requests_client import OAuth2Session

from bot.base.clock import Clock
from bot.base.errors import UserError
from bot.base.logs import keep_out_of_logs
from bot.base.quota import Quota
from bot.config import ForgeConfig
from bot.forges.connection import TIMEOUT_SECONDS
from bot.forges.errors import BadTokenError, UnavailableError
from bot.forges.interface import Forge
from bot.forges.kinds import KINDS, connection_to

OAuthToken = dict[str, Any]
RENEW_BEFORE_SECONDS = 60


class Provider(NamedTuple):
    authorize_path: str
    token_path: str
    scope: str


PROVIDERS = {
    "github": Provider("/login/oauth/authorize", "/login/oauth/access_token", "read:org"),
    "gitcode": Provider("/oauth/authorize", "/oauth/token", "user_info projects"),
    "gitlab": Provider("/oauth/authorize", "/oauth/token", "read_api"),
    "gitea": Provider("/login/oauth/authorize", "/login/oauth/access_token", "read:user read:repository read:issue"),
}


class NoLedger:
    """For a person's requests, which count against their own limit and not the bot's."""

    def try_acquire(self, allowed: int, window: timedelta, now: datetime) -> None:
        return None

    def record_quota(self, quota: Quota) -> None:
        pass


class OAuthApp:
    def __init__(self, config: ForgeConfig, clock: Clock) -> None:
        self._config, self._provider, self._clock = config, PROVIDERS[config.kind], clock
        self._secret = os.environ.get(config.oauth_secret_variable, "").strip()
        if not self._secret:
            raise UserError(f"{config.oauth_secret_variable} is not set. Set it to the OAuth application's secret.")
        keep_out_of_logs(self._secret)
        self._connection = connection_to(config, clock, NoLedger())
        # https://api.github.com        https://git.example.org/api/v1        https://api.gitcode.com/api/v5
        site = self._connection.api_url.replace("://api.", "://", 1)
        self._site = site.rpartition("/api/")[0] or site

    def authorization_url(self, callback: str, state: str, verifier: str, *, for_private: bool) -> str:
        # GitHub has no read-only scope for private repositories. An app's own client needs none.
        is_broad = self._config.kind == "github" and for_private and not self._config.app_id
        session = self._session(callback, "repo" if is_broad else self._provider.scope)
        return str(session.create_authorization_url(self._site + self._provider.authorize_path, state, verifier)[0])

    def token_for(self, code: str, callback: str, verifier: str) -> OAuthToken:
        return self._exchange(self._session(callback).fetch_token, code=code, code_verifier=verifier)

    def renewed(self, token: OAuthToken) -> OAuthToken:
        """The same token, unless it is about to expire."""
        expires_at = token.get("expires_at")
        if not expires_at or expires_at - RENEW_BEFORE_SECONDS > self._clock.now().timestamp():
            return token
        return self._exchange(self._session().refresh_token, refresh_token=token.get("refresh_token"))

    def forge_as(self, token: OAuthToken) -> Forge:
        connection = replace(self._connection, token=token["access_token"], app_id=None, login=None, is_oauth=True)
        return KINDS[self._config.kind].client(connection)

    def _session(self, callback: str | None = None, scope: str | None = None) -> Any:
        return OAuth2Session(
            self._config.oauth_client_id,
            self._secret,
            token_endpoint_auth_method="client_secret_post",
            redirect_uri=callback,
            scope=scope,
            code_challenge_method="S256",
            default_timeout=TIMEOUT_SECONDS,
        )

    def _exchange(self, send: Callable[..., Any], **fields: Any) -> OAuthToken:
        try:
            token = dict(send(self._site + self._provider.token_path, **fields))
        except AuthlibBaseError as error:
            raise BadTokenError(f"The forge refused the sign-in: {error.description or error.error}") from None
        except (requests.RequestException, ValueError) as error:
            raise UnavailableError(f"{self._site} gave no token ({type(error).__name__})") from None
        if "access_token" not in token:
            raise BadTokenError("The forge refused the sign-in")
        lasts = token.get("expires_in")
        return token | {"expires_at": self._clock.now().timestamp() + int(lasts) if lasts else None}
