"""Filling in the views' templates."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from functools import cache
from pathlib import Path

from pairlens.records import RESULT_COLUMNS
from pairlens.storage.workspace.manifest import TableEntry
from pairlens.storage.workspace.store import INPUT

FOLDER = Path(__file__).parent
OVER_STAGES = (
    "pairs",
    "embeddings",
    "chunks",
    "word_alignments",
    "chunk_alignments",
    "chunk_pair_features",
    "features",
    "scores",
)


def quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def literal(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"


@cache
def template(name: str) -> str:
    return (FOLDER / f"{name}.sql").read_text(encoding="utf-8")


class _Fields(dict[str, str]):
    """What a template's fields stand for, worked out only if the template has them."""

    def __init__(self, tables: list[TableEntry], relation: Callable[[str], str]) -> None:
        self.features = [table for table in tables if table.gives == "features"]
        self.results = [table for table in tables if table.gives == "results"]
        self.relation = relation

    def __missing__(self, field: str) -> str:
        match field:
            case "scored" if not self.results:
                return self["unscored"]
            case "scored" | "unscored" | "sides":
                return f"({template(field).format_map(self)})"
            case "feature_columns":
                owners = _owners(self.features)
                return _columns({name: owners[name] for name in owners if name != "pair"})
            case "result_columns":
                owners = _owners(self.results)
                names = (*RESULT_COLUMNS, "predicted_number")
                return _columns({name: owners[name] for name in names if name in owners})
            case "feature_joins":
                return self._joins(self.features, "pair")
            case "result_joins":
                return self._joins(self.results, "row")
        return self.relation(field)

    def _joins(self, tables: list[TableEntry], index: str) -> str:
        return "".join(
            f"\nJOIN {self.relation(table.name)} AS {quoted(table.name)} "
            f"USING (run_id, row_offset, {quoted(index)})"
            for table in tables
        )


def _owners(tables: list[TableEntry]) -> dict[str, str]:
    return {column: table.name for table in tables for column in table.columns}


def _columns(owners: Mapping[str, str]) -> str:
    return "".join(f", {quoted(table)}.{quoted(column)}" for column, table in owners.items())


def select(view: str, tables: list[TableEntry], relation: Callable[[str], str]) -> str:
    """The view's query for runs with these tables. `relation` gives the SQL that reads one."""
    return template(view).format_map(_Fields(tables, relation))


def tables_read(view: str, tables: list[TableEntry]) -> set[str]:
    names: set[str] = set()

    def note(name: str) -> str:
        names.add(name)
        return name

    select(view, tables, note)
    return names


def shows(view: str, tables: list[TableEntry]) -> bool:
    """Whether runs with these tables have rows for the view."""
    if view in ("features", "scores") and all(table.gives != "results" for table in tables):
        return False
    return tables_read(view, tables) <= {INPUT, *(table.name for table in tables)}
