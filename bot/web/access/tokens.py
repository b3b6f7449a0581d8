"""Makes and revokes access tokens. A token is shown once, and only its digest is stored."""

import hashlib
import logging
import os
import secrets
from collections.abc import Sequence
from datetime import datetime, timedelta

from bot.base.errors import UserError, did_you_mean
from bot.base.logs import keep_out_of_logs
from bot.store import access
from bot.store.database import Database

log = logging.getLogger(__name__)
ADMIN, ADMIN_VARIABLE = "admin", "DEJABUG_ADMIN_TOKEN"
SHORTEST_SAFE_TOKEN = 16
LONGEST_NAME = 40
# What a process prints may be kept for long, by whatever started it.
PRINTED_TOKEN_LASTS = timedelta(hours=24)


def admin_token() -> str | None:
    token = os.environ.get(ADMIN_VARIABLE, "").strip() or None
    keep_out_of_logs(token)
    return token


def new_secret() -> str:
    return secrets.token_hex(24)


def digest_of(secret: str) -> str:
    """A fast hash will do, as only secrets from `new_secret` are stored."""
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()


def add_token(
    database: Database,
    name: str,
    now: datetime,
    *,
    read_only: bool = False,
    repos: Sequence[str] = (),
    teams: Sequence[str] = (),
) -> str:
    if not (0 < len(name) <= LONGEST_NAME and name.isprintable() and name == name.strip()):
        raise UserError(f"A token's name takes 1 to {LONGEST_NAME} printable characters, with no space around them.")
    if name.casefold() == ADMIN:
        raise UserError(f"The name '{ADMIN}' is kept for {ADMIN_VARIABLE} and the link that `dejabug serve` prints.")
    token = new_secret()
    with database.writing(lock="tokens") as db:
        if access.valid_tokens(db, now, name=name):
            raise UserError(f"'{name}' has a token already. Revoke it first, or choose another name.")
        details = {"read_only": read_only, "repos": list(repos) or None, "teams": list(teams) or None}
        access.add_token(db, name, digest_of(token), now, **details)
    return token


def revoke_token(database: Database, name: str, now: datetime) -> None:
    with database.writing() as db:
        if not (name.isprintable() and access.revoke_tokens(db, name, now)):
            names = [token.name for token in access.valid_tokens(db, now)]
            raise UserError(f"There is no token named '{name}'.{did_you_mean(name, names)}")


def printable_link(database: Database, url: str, now: datetime) -> str:
    """A link that signs in as admin. The token follows a "#", so no proxy on the way sees it in an address."""
    token = new_secret()
    keep_out_of_logs(token)
    with database.writing() as db:
        access.add_token(db, ADMIN, digest_of(token), now, expires_at=now + PRINTED_TOKEN_LASTS)
    return f"{url}/sign-in#token={token}"


def way_in(database: Database, url: str, now: datetime, title: str = "Dashboard") -> str:
    """What a starting service tells its operator. It may hold a token, so it is printed and never logged."""
    token = admin_token()
    if token is None:
        return f"{title} (this link signs you in, for the next 24 hours): {printable_link(database, url, now)}"
    if len(token) < SHORTEST_SAFE_TOKEN:
        log.warning("%s is easy to guess. Give it %d characters or more.", ADMIN_VARIABLE, SHORTEST_SAFE_TOKEN)
    with database.writing() as db:
        access.revoke_tokens(db, ADMIN, now)
    return f"{title} (sign in with {ADMIN_VARIABLE}): {url}/"
