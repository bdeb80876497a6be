"""Reads schemas that are lists of columns: CSV, YAML, JSON and dbt's catalog.json."""

import re
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

from sqlalias.catalog.columns import normal_type
from sqlalias.catalog.model import Column, Shape, Table
from sqlalias.diagnostics import UnusableError
from sqlalias.dialects import Dialect, unquote
from sqlalias.parse.data import load_yaml, read_rows

Columns = list[tuple[str, str]]
POSITION = re.compile(r"\+?\d+(?:\.\d*)?(?:[eE]\+?\d+)?")
HEADERS = {
    "database": ("tablecatalog", "catalog", "database", "databasename"),
    "schema": ("tableschema", "schema", "schemaname", "owner"),
    "table": ("tablename", "table"),
    "column": ("columnname", "column"),
    "position": ("ordinalposition", "position", "columnid"),
    "type": ("datatype", "type", "columntype"),
}


def _add_columns(
    dialect: Dialect, spell: Callable[[str], str], columns: Columns, table: Table, shape: Shape
) -> None:
    for name, kind in columns:
        spelling = spell(name)
        if (key := dialect.keys[spelling]) not in shape.by_key:
            shape.add(Column(spelling, key, normal_type(kind), table))
    # A listing has no quotes, so `Price` answers to both "Price" and price.
    for column in shape.columns if dialect.quotes_keep_case else ():
        shape.by_key.setdefault(column.name, column)
        shape.by_key.setdefault(dialect.fold(column.name), column)
    shape.is_open = not shape.columns


def _table(path: list[str], columns: Columns, dialect: Dialect, exact: bool) -> Table:
    spell = dialect.spell_exactly if exact else dialect.spell
    table = Table(
        tuple(map(spell, path)), dialect, [partial(_add_columns, dialect, spell, columns)]
    )
    table.loosely_named = True
    return table


def read_csv(text: str, origin: str, dialect: Dialect) -> Iterator[Table]:
    """An export of information_schema.columns."""
    rows = read_rows(text, origin, lambda cells: {"table", "column"} <= _fields(cells).keys())
    if not rows:
        raise UnusableError(f"{origin}:1: no header row names table_name and column_name")
    header = rows.pop(0)[1]
    fields = _fields(header)
    at = fields.get("position")
    is_numbered = at is not None and any(any(cells[at : at + 1]) for _, cells in rows)
    tables: dict[tuple[str, ...], list[tuple[float, str, str]]] = {}
    for line, cells in rows:
        row = {name: cells[i] if i < len(cells) else "" for name, i in fields.items()}
        if cells == header or (len([cell for cell in cells if cell]) == 1 and not row["table"]):
            continue  # A repeated header, or a footer such as "(12 rows)".
        if not row["table"] or not row["column"]:
            if cells[0].startswith(("(", "#", "-")):
                continue
            raise UnusableError(f"{origin}:{line}: this row lacks its table or its column")
        position = row["position"].replace(",", ".") if is_numbered else str(line)
        if not POSITION.fullmatch(position):
            found = f"`{row['position']}` is" if row["position"] else "this row has"
            raise UnusableError(f"{origin}:{line}: {found} no position; write the column's number")
        path = tuple(row[part] for part in ("database", "schema", "table") if row.get(part))
        tables.setdefault(path, []).append((float(position), row["column"], row.get("type", "")))
    for path, columns in tables.items():
        ordered = [(name, kind) for _, name, kind in sorted(columns, key=lambda column: column[0])]
        # Exports and spreadsheets change the case of whole files; only mixed case is meant.
        mixed = any(
            not name.islower() and not name.isupper() for name in (path[-1], *dict(ordered))
        )
        yield _table(list(path), ordered, dialect, exact=mixed)


def _fields(cells: list[str]) -> dict[str, int]:
    names = ["".join(filter(str.isalpha, cell.lower())) for cell in cells]
    found = {
        field: [names.index(h) for h in headers if h in names] for field, headers in HEADERS.items()
    }
    return {field: at[0] for field, at in found.items() if at}


def read_json(text: str, origin: str, dialect: Dialect) -> Iterator[Table]:
    import json

    try:
        data = json.loads(text.lstrip("\ufeff"), parse_int=float)  # An int has a longest form.
    except json.JSONDecodeError as error:
        raise UnusableError(f"{origin}:{error.lineno}: this is not JSON: {error.msg}") from None
    except RecursionError:
        raise UnusableError(f"{origin}:1: it is nested too deeply to be a schema") from None
    if isinstance(data, dict) and "metadata" in data and {"nodes", "sources"} & data.keys():
        return _dbt_catalog(data, origin, dialect)
    return _nested(data, [], origin, dialect)


def read_yaml(text: str, origin: str, dialect: Dialect) -> Iterator[Table]:
    return _nested(load_yaml(text, origin), [], origin, dialect)


def _dbt_catalog(data: dict[str, Any], origin: str, dialect: Dialect) -> Iterator[Table]:
    try:
        for node in [*data.get("nodes", {}).values(), *data.get("sources", {}).values()]:
            path = [node["metadata"].get(part) for part in ("database", "schema", "name")]
            columns = sorted(node["columns"].values(), key=lambda column: column["index"])
            listed = [(column["name"].strip(), column["type"].strip()) for column in columns]
            yield _table([*filter(None, path[:2]), path[2].strip()], listed, dialect, exact=True)
    except (KeyError, TypeError, AttributeError):
        raise UnusableError(f"{origin}:1: this is not dbt's catalog.json") from None


def _nested(data: Any, path: list[str], origin: str, dialect: Dialect) -> Iterator[Table]:
    """`table: [columns]` or `table: {column: type}`, under at most a database and a schema."""
    values = list(data.values()) if isinstance(data, dict) else data
    nests = isinstance(values, list) and any(isinstance(value, dict | list) for value in values)
    if isinstance(data, dict) and (nests or not path) and len(path) < 3:
        for name, value in data.items():
            parts = [name] if unquote(name) != name or "." not in name else name.split(".")
            yield from _nested(value, [*path, *parts], origin, dialect)
    elif path and isinstance(data, dict | list) and not nests:
        pairs = data.items() if isinstance(data, dict) else ((name, "") for name in data)
        columns = [(str(name).strip(), str(kind or "")) for name, kind in pairs]
        yield _table(path, columns, dialect, exact=False)
    else:
        line = getattr(path[-1], "line", 1) if path else 1
        what = f"`{'.'.join(path)}`" if path else "the file"
        raise UnusableError(
            f"{origin}:{line}: {what} must be `table: [columns]` or `table: {{column: type}}`"
        )
