"""Access tokens, the sign-ins made with them, and failed tries."""

from dataclasses import dataclass, fields
from datetime import datetime
from typing import Any

from sqlalchemy import Connection, delete, insert, or_, select, update

from bot.store.tables import access_tokens, sign_in_failures, sign_ins


@dataclass(frozen=True)
class Token:
    id: int
    name: str
    created_at: datetime
    expires_at: datetime | None
    read_only: bool | None
    repos: list[str] | None
    teams: list[str] | None


@dataclass(frozen=True)
class SignIn:
    """It was made with a stored `token`, through a `forge`, or else has a `seal`."""

    token: Token | None
    seal: str | None
    forge: str | None
    login: str | None
    forge_token: str | None
    roles: dict[str, str] | None
    checked_at: datetime | None
    teams: list[str] | None


_TOKENS = select(*access_tokens.c[tuple(field.name for field in fields(Token))]).filter_by(revoked_at=None)


def add_token(db: Connection, name: str, digest: str, now: datetime, **limits: Any) -> None:
    """`limits` may give `expires_at`, `read_only`, `repos` and `teams`."""
    db.execute(insert(access_tokens).values(name=name, digest=digest, created_at=now, **limits))


def valid_tokens(db: Connection, now: datetime, **matching: str) -> list[Token]:
    """`matching` may give a `name` or a `digest`."""
    is_current = or_(access_tokens.c.expires_at.is_(None), access_tokens.c.expires_at > now)
    query = _TOKENS.filter_by(**matching).where(is_current).order_by(access_tokens.c.id)
    return [Token(*row) for row in db.execute(query)]


def revoke_tokens(db: Connection, name: str, now: datetime) -> int:
    """Expired ones too, as their sign-ins outlast them."""
    return db.execute(update(access_tokens).filter_by(name=name, revoked_at=None).values(revoked_at=now)).rowcount


def add_sign_in(db: Connection, digest: str, now: datetime, expires_at: datetime, **proof: Any) -> None:
    """`proof` is a `token_id`, a `seal`, or what a forge said."""
    db.execute(delete(sign_ins).where(sign_ins.c.expires_at <= now))
    db.execute(insert(sign_ins).values(digest=digest, expires_at=expires_at, **proof))


def find_sign_in(db: Connection, digest: str, now: datetime) -> SignIn | None:
    query = select(sign_ins.c.token_id, *sign_ins.c[tuple(field.name for field in fields(SignIn)[1:])])
    if not (row := db.execute(query.filter_by(digest=digest).where(sign_ins.c.expires_at > now)).first()):
        return None
    if row.token_id is None:
        return SignIn(None, *row[1:])
    token = db.execute(_TOKENS.filter_by(id=row.token_id)).first()
    return SignIn(Token(*token), *row[1:]) if token else None


def change_sign_in(db: Connection, digest: str, **values: Any) -> None:
    db.execute(update(sign_ins).filter_by(digest=digest).values(values))


def remove_sign_in(db: Connection, digest: str) -> None:
    db.execute(delete(sign_ins).filter_by(digest=digest))


def failing_addresses(db: Connection, since: datetime) -> list[str]:
    """An entry for each failure."""
    return list(db.scalars(select(sign_in_failures.c.address).where(sign_in_failures.c.failed_at > since)))


def add_failure(db: Connection, address: str, now: datetime, forget_before: datetime) -> None:
    db.execute(delete(sign_in_failures).where(sign_in_failures.c.failed_at <= forget_before))
    db.execute(insert(sign_in_failures).values(address=address, failed_at=now))
