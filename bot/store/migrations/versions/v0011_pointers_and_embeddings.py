"""Moves the index of pull requests into the model, keeps embeddings, and gives stored answers one shape."""

from datetime import datetime
from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0011"
down_revision = "0010"

Json = dict[str, Any]

REWORDED_SILENCE = {
    "old": "its matches are less likely than the setting 'related' asks for",
    "new": "no past issue is like it, and no label is sure enough",
}


def upgrade() -> None:
    op.drop_table("change_keys")
    op.drop_index("ix_changes_repo_id_keys_format", "changes")
    op.drop_column("changes", "keys_format")
    op.add_column("changes", sa.Column("revision", sa.Integer(), nullable=False, server_default="0"))
    op.add_column("changes", sa.Column("author_association", sa.Text()))
    op.add_column("changes", sa.Column("is_rewritten", sa.Boolean(), nullable=False, server_default=sa.false()))
    op.create_index("ix_changes_repo_id_revision", "changes", ["repo_id", "revision"])
    op.add_column("repos", sa.Column("embedding_trouble", sa.Text()))
    op.create_table(
        "embeddings",
        sa.Column("id", sa.Integer(), nullable=False),
        _repo_id("embeddings"),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("number", sa.Integer(), nullable=False),
        sa.Column("encoder", sa.Text(), nullable=False),
        sa.Column("checksum", sa.BigInteger(), nullable=False),
        sa.Column("vector", sa.LargeBinary(), nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_embeddings"),
        sa.UniqueConstraint("repo_id", "kind", "number", name="uq_embeddings_repo_id_kind_number"),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_embeddings_repo_id_id", "embeddings", ["repo_id", "id"])
    op.create_table(
        "match_bars",
        _repo_id("match_bars"),
        sa.Column("related", sa.Float(), nullable=False),
        sa.Column("duplicate", sa.Float(), nullable=False),
        sa.PrimaryKeyConstraint("repo_id", name="pk_match_bars"),
    )
    op.execute(sa.text("UPDATE suggestions SET silence = :new WHERE silence = :old").bindparams(**REWORDED_SILENCE))
    _upgrade_answers()


def _repo_id(table: str) -> sa.Column[int]:
    return sa.Column("repo_id", sa.Integer(), sa.ForeignKey("repos.id", name=f"fk_{table}_repo_id"), nullable=False)


def _upgrade_answers() -> None:
    db = op.get_bind()
    columns = sa.column("answer", sa.JSON()), sa.column("answered_at", sa.DateTime())
    table = sa.table("suggestions", sa.column("repo_id"), sa.column("number"), *columns)
    names = {row.id: row.name for row in db.execute(sa.text("SELECT id, name FROM repos"))}
    for repo_id, number, old, answered_at in db.execute(sa.select(table)).all():
        if old:
            new = _from_0009(old if "reading" in old else _as_in_0009(old), names[repo_id])
            if (advice := new["advice"]) and advice["source"] == "thread" and advice["key"]:
                advice["edited_at"] = _last_edit(db, advice, answered_at)
            db.execute(table.update().filter_by(repo_id=repo_id, number=number).values(answer=new))
    op.execute("UPDATE suggestions SET undo = NULL")


def _last_edit(db: sa.Connection, advice: Json, answered_at: datetime | None) -> str | None:
    """A fix stays confirmed only while its comment is as it was, which older answers did not note."""
    query = sa.text(
        "SELECT comments.updated_at FROM comments JOIN repos ON repos.id = comments.repo_id "
        "WHERE repos.name = :repo AND comments.number = :number AND comments.forge_id = :key"
    )
    edited_at = db.scalar(query.columns(updated_at=sa.DateTime()), _only(advice, "repo number key"))
    return f"{edited_at.isoformat()}Z" if edited_at and answered_at and edited_at <= answered_at else None


def _as_in_0009(old: Json) -> Json:
    """Read an answer of format 0001."""
    source = [{"kind": "comment", "id": fix["comment_id"], "position": fix["comment"]} for fix in old["fixes"]]
    return old | {
        "reading": {"fingerprint": old["fingerprint"]},
        "duplicates": [match | {"issue": {"number": match["number"]}} for match in old["duplicates"]],
        "fixes": [fix | {"thread": fix, "source": its} for fix, its in zip(old["fixes"], source, strict=True)],
        "standing": old["standing"] and {"kind": old["standing"]},
        "is_pinned": old["pinned"],
    }


def _from_0009(old: Json, repo: str) -> Json:
    matches = [
        _match(match, is_confirmed=bool(old.get("is_confirmed")) and place == 0)
        for place, match in enumerate(old["duplicates"])
    ]
    shown = next((it for it in old.get("changes", ()) if it["shown"]), None)
    change = shown and {
        "source": "change",
        "number": shown["change"]["number"],
        **_only(shown, "repo confidence standing release"),
    }
    return _only(old, "reading version labels had_labels standing asks") | {
        "matches": matches,
        "shortlist": [
            {"kind": "issue", "number": it["issue"]["number"], **_only(it, "repo confidence")} for it in matches[:5]
        ],
        "change": change,
        "shared_error": shown and shown["error"],
        "advice": _advice(old, change, repo),
        "named_labels": [it["name"] for it in old["labels"] if it["shown"] and not it.get("is_implied")],
    }


def _match(old: Json, *, is_confirmed: bool) -> Json:
    found_in = old.get("evidence", {}).get("found_in")
    kept = _only(old, "repo issue confidence verdict evidence times_reported")
    return kept | {"evidence_in": None if found_in is None else {"number": found_in}, "is_confirmed": is_confirmed}


def _advice(old: Json, change: Json | None, repo: str) -> Json | None:
    if old.get("is_pinned"):
        return {"source": "pin", "repo": repo, "confidence": 1}
    if section := old.get("section"):
        place = {"key": section["path"], "title": section["heading"], **_only(section, "text url release")}
        return {"source": "docs", "repo": repo, "confidence": 1, "by_maintainer": True, **place}
    if not (fix := next((it for it in old["fixes"] if it["shown"]), None)):
        return None
    if fix["source"]["kind"] == "change":
        return change
    place = {"number": fix["thread"]["number"], "key": fix["source"]["id"], "position": fix["source"]["position"]}
    return {"source": "thread", **place, **_only(fix, "repo confidence confirmed_by")}


def _only(values: Json, names: str) -> Json:
    return {name: values[name] for name in names.split() if name in values}
