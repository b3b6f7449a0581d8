"""Adds crash groups, label renames and dismissals, the precision target, and each repository's own model versions."""

import io
import zipfile
from contextlib import suppress

import numpy as np
import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    op.add_column("labels", sa.Column("forge_id", sa.Text()))
    op.add_column("pins", sa.Column("removed_at", sa.DateTime()))
    op.add_column("models", sa.Column("version", sa.Integer(), nullable=False, server_default="0"))
    op.add_column("models", sa.Column("previous_version", sa.Integer()))
    op.add_column("models", sa.Column("held", sa.Boolean(), nullable=False, server_default=sa.false()))
    # The numbers that were printed and logged so far keep their meaning.
    op.execute("UPDATE models SET version = id")

    _create("precision_targets", ["repo_id"], target=sa.Float())
    _create("label_renames", ["repo_id", "revision"], revision=sa.Integer(), old=sa.Text(), new=sa.Text())
    _create("label_dismissals", ["repo_id", "name", "number"], name=sa.Text(), number=sa.Integer())
    _create("crash_indexes", ["repo_id"], format=sa.Text(), revision=sa.Integer(), groups=sa.JSON())
    _create(
        "crash_placements",
        ["repo_id", "edit", "fingerprint"],
        edit=sa.Integer(),
        fingerprint=sa.Text(),
        part=sa.Integer(),
    )
    _create("crash_reports", ["repo_id", "number"], number=sa.Integer())
    op.add_column("crash_reports", sa.Column("fingerprint", sa.Text()))
    op.add_column("crash_reports", sa.Column("original", sa.Integer()))
    _record_old_fingerprints(op.get_bind())


def _create(table: str, key: list[str], /, **columns: sa.types.TypeEngine) -> None:  # type: ignore[type-arg]
    op.create_table(
        table,
        sa.Column("repo_id", sa.Integer(), sa.ForeignKey("repos.id", name=f"fk_{table}_repo_id"), nullable=False),
        *(sa.Column(name, kind, nullable=False) for name, kind in columns.items()),
        sa.PrimaryKeyConstraint(*key, name=f"pk_{table}"),
    )


def _record_old_fingerprints(db: sa.Connection) -> None:
    """Notes which issues showed each pinned crash, so that the pin can follow them to their new fingerprints."""
    answers = sa.text("SELECT number, answer FROM suggestions WHERE repo_id = :repo").columns(answer=sa.JSON)
    insert = sa.text("INSERT INTO crash_reports (repo_id, number, fingerprint) VALUES (:repo, :number, :fingerprint)")
    for repo in db.scalars(sa.text("SELECT DISTINCT repo_id FROM pins")).all():
        pins = db.execute(sa.text("SELECT number, fingerprint FROM pins WHERE repo_id = :repo"), {"repo": repo})
        found = {pin.number: pin.fingerprint for pin in pins} | _fingerprints_in_live_model(db, repo)
        for number, answer in db.execute(answers, {"repo": repo}):
            if answer and answer.get("fingerprint"):
                found[number] = answer["fingerprint"]
        db.execute(insert, [{"repo": repo, "number": number, "fingerprint": it} for number, it in found.items()])


def _fingerprints_in_live_model(db: sa.Connection, repo: int) -> dict[int, str]:
    """Returns nothing for a backup, which holds no model, or for a model that is damaged."""
    parts = sa.text(
        "SELECT data FROM model_parts JOIN models ON models.content_key = model_parts.key "
        "WHERE repo_id = :repo AND live ORDER BY model_parts.position"
    )
    content = io.BytesIO(b"".join(db.scalars(parts, {"repo": repo})))
    with suppress(zipfile.BadZipFile, KeyError, ValueError), np.lib.npyio.NpzFile(content) as arrays:
        rows = zip(arrays["index/table/number"].tolist(), arrays["index/table/fingerprint"].tolist(), strict=True)
        return {number: fingerprint.decode() for number, fingerprint in rows if fingerprint}
    return {}
