"""Filling in the views' templates."""

from __future__ import annotations

from collections.abc import Callable
from functools import cache
from pathlib import Path

from pairlens.stages.stage import INDEX_COLUMNS
from pairlens.storage.workspace.manifest import TableEntry
from pairlens.storage.workspace.store import INPUT

# Each file here is a view over the stage files, and those in `parts` are shared by the views.
FOLDER = Path(__file__).with_name("sql")
OVER_STAGES = sorted(path.stem for path in FOLDER.glob("*.sql"))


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
            case "scored" if _is_check(self.results):
                return self["checked"]
            case "scored" | "unscored" | "checked" | "sides":
                return f"({template(f'parts/{field}').format_map(self)})"
            case "verdict" if any(table.name == "judge" for table in self.results):
                return self.relation("judge")  # It has the same columns, and the last word.
            case "feature_columns":
                return _columns(self.features)
            case "result_columns":
                return _columns(self.results)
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


def _is_check(tables: list[TableEntry]) -> bool:
    return any(table.name == "verdict" for table in tables)


def _columns(tables: list[TableEntry]) -> str:
    """A later table's column overrides an earlier one's of the same name."""
    owners = {c: table.name for table in tables for c in table.columns if c not in INDEX_COLUMNS}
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
    if view in ("features", "scores") and all(table.name != "score" for table in tables):
        return False
    return tables_read(view, tables) <= {INPUT, *(table.name for table in tables)}
