"""Access tokens, the sign-ins made with them, and failed tries."""

from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import Connection, delete, insert, or_, select, update

from bot.store.tables import access_tokens, sign_in_failures, sign_ins


@dataclass(frozen=True)
class Token:
    id: int
    name: str
    created_at: datetime
    expires_at: datetime | None


@dataclass(frozen=True)
class SignIn:
    """It has the `name` of a stored token, or else a `seal`."""

    name: str | None
    seal: str | None


_TOKENS = select(*access_tokens.c["id", "name", "created_at", "expires_at"]).filter_by(revoked_at=None)


def add_token(db: Connection, name: str, digest: str, now: datetime, expires_at: datetime | None = None) -> None:
    db.execute(insert(access_tokens).values(name=name, digest=digest, created_at=now, expires_at=expires_at))


def valid_tokens(db: Connection, now: datetime, **matching: str) -> list[Token]:
    """`matching` may give a `name` or a `digest`."""
    is_current = or_(access_tokens.c.expires_at.is_(None), access_tokens.c.expires_at > now)
    query = _TOKENS.filter_by(**matching).where(is_current).order_by(access_tokens.c.id)
    return [Token(*row) for row in db.execute(query)]


def revoke_tokens(db: Connection, name: str, now: datetime) -> int:
    """Expired ones too, as their sign-ins outlast them."""
    return db.execute(update(access_tokens).filter_by(name=name, revoked_at=None).values(revoked_at=now)).rowcount


def add_sign_in(db: Connection, digest: str, now: datetime, expires_at: datetime, **proof: int | str) -> None:
    """`proof` is a `token_id` or a `seal`."""
    db.execute(delete(sign_ins).where(sign_ins.c.expires_at <= now))
    db.execute(insert(sign_ins).values(digest=digest, expires_at=expires_at, **proof))


def find_sign_in(db: Connection, digest: str, now: datetime) -> SignIn | None:
    query = select(access_tokens.c.name, sign_ins.c.seal).select_from(sign_ins.outerjoin(access_tokens))
    query = query.where(sign_ins.c.digest == digest, sign_ins.c.expires_at > now, access_tokens.c.revoked_at.is_(None))
    row = db.execute(query).first()
    return SignIn(*row) if row else None


def remove_sign_in(db: Connection, digest: str) -> None:
    db.execute(delete(sign_ins).filter_by(digest=digest))


def failing_addresses(db: Connection, since: datetime) -> list[str]:
    """An entry for each failure."""
    return list(db.scalars(select(sign_in_failures.c.address).where(sign_in_failures.c.failed_at > since)))


def add_failure(db: Connection, address: str, now: datetime, forget_before: datetime) -> None:
    db.execute(delete(sign_in_failures).where(sign_in_failures.c.failed_at <= forget_before))
    db.execute(insert(sign_in_failures).values(address=address, failed_at=now))
