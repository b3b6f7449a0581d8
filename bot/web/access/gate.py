"""Checks tokens and sign-ins. All of its state is in the database, so any web process can answer any request."""

import hmac
from datetime import timedelta

from bot.base.clock import Clock
from bot.store import access
from bot.store.access import Token
from bot.store.database import Database
from bot.web.access.tokens import ADMIN, admin_token, digest_of, new_secret

SIGN_IN_LASTS = timedelta(days=30)
FAILURES_REMEMBERED = timedelta(minutes=10)
MOST_FAILURES_AN_ADDRESS = 10
MOST_FAILURES_IN_ALL = 100


class RefusedError(Exception):
    def __init__(self, message: str, status: int) -> None:
        super().__init__(message)
        self.status = status


class Gate:
    def __init__(self, database: Database, clock: Clock) -> None:
        self._database, self._clock, self._admin_token = database, clock, admin_token()

    def holder_of(self, token: str, address: str) -> str:
        stored = self._check(token, address)
        return stored.name if stored else ADMIN

    def sign_in(self, token: str, address: str) -> str:
        """Returns the secret for the browser's cookie."""
        stored, cookie, now = self._check(token, address), new_secret(), self._clock.now()
        proof: dict[str, int | str] = {"token_id": stored.id} if stored else {"seal": _keyed(cookie, token)}
        with self._database.writing() as db:
            access.add_sign_in(db, digest_of(cookie), now, now + SIGN_IN_LASTS, **proof)
        return cookie

    def signed_in_as(self, cookie: str) -> str | None:
        with self._database.reading() as db:
            found = access.find_sign_in(db, digest_of(cookie), self._clock.now())
        if found and found.seal:
            return ADMIN if self._admin_token and is_same(found.seal, _keyed(cookie, self._admin_token)) else None
        return found.name if found else None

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
