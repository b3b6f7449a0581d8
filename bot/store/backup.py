"""Writes the store out as JSON Lines, and reads it back into either database.

The first line names the migration that the rows belong to, so a backup stays good through later versions.
The last line says that nothing is missing.
"""

import json
from collections.abc import Iterator
from datetime import datetime
from itertools import groupby, islice
from typing import Any, TextIO

from sqlalchemy import JSON, Connection, DateTime, MetaData, Table, func, insert, select

from bot.base.errors import UserError
from bot.store import migrating, tables
from bot.store.database import Database

HEADER_KEY = "dejabug_backup"
# Models are rebuilt from the issues, and the rest means something only to running processes.
LEFT_OUT = {"models", "model_parts", "embeddings", "trainings", "syncs", "forge_quotas"}
LEFT_OUT |= {"workers", "forge_requests", "forge_errors", "sign_ins", "sign_in_failures", "chat_events"}
BATCH = 1000


def is_backup(first_line: str) -> bool:
    return first_line.startswith(f'{{"{HEADER_KEY}"')


def write_backup(database: Database, out: TextIO) -> int:
    """Writes a backup, and returns its number of rows. It is one snapshot, so the service can keep running."""
    count = 0
    with database.snapshot() as db:
        out.write(json.dumps({HEADER_KEY: migrating.current_revision(db)}) + "\n")
        for table in (table for table in tables.metadata.sorted_tables if table.name not in LEFT_OUT):
            for row in db.execute(select(table).order_by(*table.primary_key).execution_options(yield_per=BATCH)):
                out.write(json.dumps({"table": table.name, "row": row._asdict()}, default=datetime.isoformat) + "\n")
                count += 1
    out.write(json.dumps({"rows": count}) + "\n")
    return count


def restore_backup(database: Database, lines: Iterator[str], shown: str) -> int:
    """Restores all rows or none, into a database that holds no issue and no teammate's token."""
    entries = _entries(lines, shown)
    revision = next(entries)[HEADER_KEY]
    with database.writing(lock="migrations") as db:
        named_tokens = select(tables.access_tokens.c.id).filter_by(expires_at=None)
        if db.scalar(select(tables.issues.c.id).limit(1)) or db.scalar(named_tokens.limit(1)):
            raise UserError(
                "A backup is restored only into an empty database, and this one holds issues or tokens. "
                "Point DATABASE_URL or DEJABUG_HOME at a new one, and restore before you start the service."
            )
        migrating.rebuild_at(db, revision)
        schema = MetaData()
        schema.reflect(db)
        count, promised = 0, None
        for name, group in groupby(entries, key=lambda entry: entry.get("table")):
            if name is None:
                promised = next(group).get("rows")
            elif name in schema.tables:
                count += _insert(db, schema.tables[name], (entry["row"] for entry in group))
        if count != promised:
            raise UserError(f"{shown} is incomplete: it was cut short, or edited. Nothing was restored.")
        migrating.upgrade(db)
    return count


def _entries(lines: Iterator[str], shown: str) -> Iterator[dict[str, Any]]:
    for number, line in enumerate(lines, 1):
        try:
            if line.strip():
                yield dict(json.loads(line))
        except (ValueError, TypeError):
            raise UserError(f"{shown}, line {number}: the backup is damaged here. Nothing was restored.") from None


def _insert(db: Connection, table: Table, rows: Iterator[dict[str, Any]]) -> int:
    dates, count = [column.name for column in table.c if isinstance(column.type, DateTime)], 0
    for nullable in (column for column in table.c if column.nullable and isinstance(column.type, JSON)):
        # Otherwise SQL's null would come back as JSON's.
        nullable.type = JSON(none_as_null=True)
    while batch := list(islice(rows, BATCH)):
        for row in batch:
            row.update({name: datetime.fromisoformat(row[name]).replace(tzinfo=None) for name in dates if row[name]})
        count += len(batch)
        db.execute(insert(table), batch)
    if db.dialect.name == "postgresql" and (column := table.autoincrement_column) is not None:
        db.execute(select(func.setval(func.pg_get_serial_sequence(table.name, column.name), func.max(column))))
    return count
