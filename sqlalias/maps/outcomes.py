"""Checks what a map would lead to: no two names merged, and all as the new schema has it."""

from collections.abc import Iterator

from sqlalias.catalog.model import Table
from sqlalias.diagnostics import did_you_mean
from sqlalias.dialects import unquote
from sqlalias.maps.changes import Changes, Fate, TableChange
from sqlalias.maps.model import Entry
from sqlalias.parse.pieces import path_name

Fault = tuple[int, str]


def check_outcomes(changes: Changes) -> Iterator[Fault]:
    """Also notes the entries whose old name is a new one too."""
    yield from _table_names(changes)
    tables = [*changes.listed, *(changes.catalog if changes.wildcards else ())]
    for table in dict.fromkeys(tables):
        listed = changes.listed.get(table) or TableChange(table)
        wildcards = {} if table.query else changes.wildcards
        fates = {k: f for k, f in wildcards.items() if k in table.shape.by_key} | listed.columns
        yield from _column_names(changes, table, fates)
        if changes.new_schema and not changes.is_made_by_inputs(table):
            yield from _against_new_schema(changes, listed, fates)
    new_wildcards = {changes.dialect.keys[fate.new] for fate in changes.wildcards.values()}
    changes.reused.update(
        f.entry for k, f in changes.wildcards.items() if f.entry and k in new_wildcards
    )
    new_schemas = {changes.dialect.keys[schema.new] for schema in changes.schemas.values()}
    changes.reused.update(s.entry for key, s in changes.schemas.items() if key in new_schemas)


def _identity(changes: Changes, path: tuple[str, ...]) -> tuple[str, ...]:
    dialect = changes.dialect
    return dialect.without_default_schema(tuple(dialect.keys[part] for part in path))


def _table_names(changes: Changes) -> Iterator[Fault]:
    owners: dict[tuple[str, ...], tuple[Table, Entry | None]] = {}
    for table in dict.fromkeys([*changes.catalog, *changes.listed]):
        change = changes.listed.get(table) or TableChange(table)
        if change.entry and change.entry.dropped is not None:
            continue
        path = changes.new_path(table.path, change)
        schema = changes.schemas.get(table.keys[-2]) if len(table.keys) > 1 else None
        entry = change.entry.entry if change.entry and change.entry.new else schema and schema.entry
        other, other_entry = owners.setdefault(_identity(changes, path), (table, entry))
        if other is not table and (blamed := max(filter(None, (entry, other_entry)), default=None)):
            name = path_name(path)
            yield blamed.line, f"{other.name} and {table.name} would both be called `{name}`"
    for table, change in changes.listed.items():
        owner = owners.get(_identity(changes, table.path))
        if change.entry and owner and owner[0] is not table:
            changes.reused.add(change.entry.entry)


def _column_names(changes: Changes, table: Table, fates: dict[str, Fate]) -> Iterator[Fault]:
    keys = changes.dialect.keys
    moved = {key for key, fate in fates.items() if fate.new or not fate.is_plain}
    owners = {c.key: c.key for c in table.shape.columns if c.key not in moved}
    for key, fate in sorted(fates.items(), key=lambda item: item[1].entry or Entry(0, "")):
        exists = key in table.shape.by_key or table.shape.is_open
        if not (fate.entry and fate.new and fate.is_plain and exists):
            continue
        if (other := owners.setdefault(keys[fate.new], key)) != key:
            both = f"{table.name}.{other} and {table.name}.{key}"
            yield fate.entry.line, f"{both} would both be called `{unquote(fate.new)}`"
    read = {slot.key for fate in fates.values() if fate.formula for slot in fate.formula.slots}
    changes.reused.update(
        fate.entry
        for key, fate in fates.items()
        if fate.entry and key in moved and (key in owners or key in read)
    )


def _against_new_schema(
    changes: Changes, change: TableChange, fates: dict[str, Fate]
) -> Iterator[Fault]:
    if change.entry and change.entry.dropped is not None:
        return
    path = changes.new_path(change.table.path, change)
    needed: list[tuple[Entry | None, tuple[str, ...], str]] = []
    if change.entry:
        needed.append((change.entry.entry, path, ""))
    for fate in fates.values():
        if fate.formula:
            needed += [(fate.entry, path, slot.spelling) for slot in fate.formula.slots]
        elif fate.move:
            homes = (path, fate.move.table)
            needed += [
                (fate.entry, homes[slot.table], slot.spelling) for slot in fate.move.join.slots
            ]
            needed.append((fate.entry, fate.move.table, fate.new))
        elif fate.new:
            needed.append((fate.entry, path, fate.new))
    needed += [(entry, path, column) for entry, column in change.keys.values()]
    for pair in changes.key_pairs:
        for side in (0, 1):
            if pair.tables[side] is change.table:
                needed += [(pair.entry, path, columns[side]) for columns in pair.new]
    for entry, home, column in needed:
        is_wildcard = entry is not None and entry.text.startswith("*")
        if entry and (fault := _lacks(changes, home, column)) and not is_wildcard:
            yield entry.line, fault


def _lacks(changes: Changes, path: tuple[str, ...], column: str) -> str:
    if (table := changes.in_new_schema(path)) is None:
        name = path_name(path)
        nearest = did_you_mean(name, (other.name for other in changes.new_schema or ()))
        return f"the new schema has no table `{name}`{nearest}"
    if (
        column
        and changes.dialect.keys[column] not in table.shape.by_key
        and not table.shape.is_open
    ):
        nearest = did_you_mean(unquote(column), (c.spelling for c in table.shape.columns))
        return f"in the new schema, {table.name} has no column `{unquote(column)}`{nearest}"
    return ""
