"""The view `inbox_errors`, which comes from the inbox's receipts and not from runs."""

from __future__ import annotations

from datetime import datetime

import duckdb
import pyarrow as pa

from pairlens.storage.flat_cells import well_formed
from pairlens.storage.receipts import Receipts
from pairlens.storage.workspace import Workspace

_SCHEMA = pa.schema(
    {
        "file": pa.string(),
        "outbox": pa.string(),
        "error": pa.string(),
        "reported_at": pa.timestamp("us", "UTC"),
    }
)


def create_inbox_errors(db: duckdb.DuckDBPyConnection, workspace: Workspace) -> None:
    rows = [
        {
            "file": well_formed(receipt.file),
            "outbox": well_formed(receipt.outbox),
            "error": receipt.error,
            "reported_at": receipt.reported_at and datetime.fromisoformat(receipt.reported_at),
        }
        for receipt in Receipts(workspace).errors()
    ]
    db.from_arrow(pa.Table.from_pylist(rows, _SCHEMA)).create("internal.inbox_errors")
    db.execute("CREATE VIEW inbox_errors AS FROM internal.inbox_errors")
