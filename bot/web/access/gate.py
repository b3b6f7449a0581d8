"""Checks tokens and sign-ins. All of its state is in the database, so any web process can answer any request."""

import hmac
from collections.abc import Mapping
from datetime import timedelta

from bot.base.clock import Clock
from bot.config import Config
from bot.forges.interface import Forge
from bot.forges.oauth import OAuthToken
from bot.store import access
from bot.store.access import Token
from bot.store.database import Database
from bot.web.access.forge_sign_ins import ForgeSignIns
from bot.web.access.tokens import ADMIN, admin_token, digest_of, new_secret
from bot.web.access.viewer import RefusedError, Viewer

SIGN_IN_LASTS = timedelta(days=30)
FAILURES_REMEMBERED = timedelta(minutes=10)
MOST_FAILURES_AN_ADDRESS = 10
MOST_FAILURES_IN_ALL = 100


class Gate:
    def __init__(
        self, database: Database, config: Config, clock: Clock, forges: Mapping[str, Forge] | None = None
    ) -> None:
        self._database, self._clock, self._admin_token = database, clock, admin_token()
        self._forges = ForgeSignIns(database, config, clock, forges or {})
        self.oauth_apps = self._forges.apps

    def holder_of(self, token: str, address: str) -> Viewer:
        stored = self._check(token, address)
        return Viewer.holding(stored) if stored else Viewer(ADMIN)

    def sign_in(self, token: str, address: str) -> str:
        """Returns the secret for the browser's cookie."""
        stored, cookie = self._check(token, address), new_secret()
        return self._admit(cookie, {"token_id": stored.id} if stored else {"seal": _keyed(cookie, token)})

    def sign_in_through(self, forge: str, token: OAuthToken) -> str:
        cookie = new_secret()
        return self._admit(cookie, self._forges.proof(forge, token, cookie))

    def signed_in_as(self, cookie: str) -> Viewer | None:
        with self._database.reading() as db:
            found = access.find_sign_in(db, digest_of(cookie), self._clock.now())
        if found and found.seal:
            is_admin = self._admin_token and is_same(found.seal, _keyed(cookie, self._admin_token))
            return Viewer(ADMIN) if is_admin else None
        if found and found.forge:
            return self._forges.viewer(found, cookie)
        return Viewer.holding(found.token) if found and found.token else None

    def _admit(self, cookie: str, proof: Mapping[str, object]) -> str:
        now = self._clock.now()
        with self._database.writing() as db:
            access.add_sign_in(db, digest_of(cookie), now, now + SIGN_IN_LASTS, **proof)
        return cookie

    def sign_out(self, cookie: str) -> None:
        with self._database.writing() as db:
            access.remove_sign_in(db, digest_of(cookie))

    def _check(self, token: str, address: str) -> Token | None:
        """None stands for the token in the environment.

        Only that one was chosen by a person and might be guessed, so only that one is shut off by too many failures.
        A stranger can therefore never keep out those who hold a stored token.
        """
        now = self._clock.now()
        with self._database.reading() as db:
            if stored := access.valid_tokens(db, now, digest=digest_of(token)):
                return stored[0]
            failures = access.failing_addresses(db, now - FAILURES_REMEMBERED)
        if failures.count(address) >= MOST_FAILURES_AN_ADDRESS or len(failures) >= MOST_FAILURES_IN_ALL:
            raise RefusedError("Too many failed tries. Wait ten minutes, or use a token from `dejabug tokens`.", 429)
        if self._admin_token and is_same(token, self._admin_token):
            return None
        with self._database.writing() as db:
            access.add_failure(db, address, now, now - FAILURES_REMEMBERED)
        raise RefusedError("That token is wrong, revoked or expired.", 401)


def csrf_token(cookie: str) -> str:
    return _keyed(cookie, "forms")


def is_same(given: str, secret: str) -> bool:
    return hmac.compare_digest(digest_of(given), digest_of(secret))


def _keyed(cookie: str, text: str) -> str:
    return hmac.new(digest_of(f"key {cookie}").encode(), digest_of(text).encode(), "sha256").hexdigest()
