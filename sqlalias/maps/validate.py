"""Ties a map's entries to the schema, and finds every fault in them before any file is touched."""

from collections.abc import Callable, Iterable
from functools import partial
from typing import TypeVar

from sqlalias.catalog.model import Catalog, Column, Shape, Table
from sqlalias.diagnostics import did_you_mean
from sqlalias.dialects import unquote
from sqlalias.maps.changes import Changes, Fate, KeyPair, Move, TableChange
from sqlalias.maps.formulas import Formula, read_formula
from sqlalias.maps.load import MapFaultError
from sqlalias.maps.model import (
    ColumnEntry,
    Entry,
    KeyColumn,
    KeyEntry,
    KeyPairEntry,
    RenameMap,
    SchemaEntry,
    TableEntry,
)
from sqlalias.maps.outcomes import check_outcomes
from sqlalias.parse.pieces import Path, path_name
from sqlalias.parse.prose import WORD

Item = TypeVar("Item", SchemaEntry, TableEntry, ColumnEntry, KeyEntry, KeyPairEntry)


def tie(
    rename_map: RenameMap, catalog: Catalog, new_schema: Catalog | None
) -> tuple[Changes, list[tuple[int, str]]]:
    """Without a schema, the map's own tables join the catalog, with the columns that it names."""
    tying = _Tying(Changes(rename_map, catalog, new_schema))
    tying.run()
    return tying.changes, [*rename_map.faults, *tying.faults, *check_outcomes(tying.changes)]


class _Tying:
    def __init__(self, changes: Changes) -> None:
        self.changes = changes
        self.catalog = changes.catalog
        self.dialect = changes.dialect
        self.keys = changes.dialect.keys
        self.faults: list[tuple[int, str]] = []
        changes.has_schema = not self.catalog.is_empty
        self._assumed: dict[Table, list[str]] = {}

    def run(self) -> None:
        rename_map = self.changes.map
        as_tables = [entry for entry in rename_map.columns if self._is_table(entry)]
        tables = [TableEntry(e.entry, (*e.table, e.old), (*e.new_table, e.new)) for e in as_tables]
        taken = {table.entry for table in tables}
        columns = [entry for entry in rename_map.columns if entry.entry not in taken]
        self._each(rename_map.schemas, self._schema)
        self._each([*rename_map.tables, *tables], self._table)
        self._each([entry for entry in columns if not entry.join], self._column)
        self._each([entry for entry in columns if entry.join], self._column)
        self._each(rename_map.keys, self._key)
        self._each(rename_map.key_pairs, self._key_pair)
        self.changes.retired_phrases = [
            name for name in self.changes.retired if not WORD.fullmatch(name)
        ]

    def _each(self, items: Iterable[Item], take: Callable[[Item], None]) -> None:
        for item in items:
            try:
                take(item)
            except MapFaultError as fault:
                if not self._is_bygone(item):
                    self.faults.append((item.entry.line, str(fault)))

    def _is_bygone(self, item: Item) -> bool:
        """A name that a later migration dropped is no typing error; its entry matches nothing."""
        if not isinstance(item, TableEntry | ColumnEntry):
            return False
        path = item.old if isinstance(item, TableEntry) else item.table
        forms = self.catalog.history.get(self.keys[path[-1]].lower(), []) if path else []
        current = self.catalog.own(self.keys[path[-1]]) if path else []
        if isinstance(item, TableEntry):
            return bool(forms) and not current
        had = [table for table in forms if table.shape.find_loosely(item.old, self.dialect)]
        return bool(had) and not any(table in current for table in had)

    def _is_table(self, entry: ColumnEntry) -> bool:
        if (
            not entry.may_be_table
            or not entry.table
            or self.catalog.find(entry.table, loosely=True)
        ):
            return False
        table = self.catalog.find((*entry.table, entry.old), loosely=True)
        has_columns = any(
            other.table == (*entry.table, entry.old) for other in self.changes.map.columns
        )
        return bool(table) or (has_columns and not self.changes.has_schema)

    def _tables(self) -> list[Table]:
        return [*self.catalog, *(self.catalog.parent or ())]

    def _listed(self, path: Path) -> TableChange:
        table = self.catalog.find(path, loosely=True)
        if (
            table is None
            and len(rivals := self.catalog.named(self.keys[path[-1]])) > 1
            and len(path) == 1
        ):
            options = " or ".join(rival.name for rival in rivals)
            raise MapFaultError(f"`{path_name(path)}` could be {options}")
        if table is None and self.changes.has_schema:
            names = (t.name if len(path) > 1 else unquote(t.path[-1]) for t in self._tables())
            raise MapFaultError(
                f"the schema has no table `{path_name(path)}`{did_you_mean(path_name(path), names)}"
            )
        if table is None:
            spellings: list[str] = []
            table = Table(path, self.dialect, [partial(self._assume, spellings)])
            self._assumed[table] = spellings
            (self.catalog.parent or self.catalog).add(table)
        return self.changes.listed.setdefault(table, TableChange(table))

    def _assume(self, spellings: list[str], table: Table, shape: Shape) -> None:
        shape.is_open = True
        for spelling in dict.fromkeys(spellings):
            shape.add(Column(spelling, self.keys[spelling], table=table))

    def _old_key(self, table: Table, spelling: str) -> str:
        if table in self._assumed:
            self._assumed[table].append(spelling)
        elif column := table.shape.find_loosely(spelling, self.dialect):
            return column.key
        elif self.changes.has_schema and not table.shape.is_open:
            nearest = did_you_mean(
                unquote(spelling), (column.name for column in table.shape.columns)
            )
            raise MapFaultError(f"{table.name} has no column `{unquote(spelling)}`{nearest}")
        return self.keys[spelling]

    def _retire(self, spelling: str, entry: Entry) -> None:
        self.changes.retired.setdefault(unquote(spelling).lower(), entry)

    def _schema(self, item: SchemaEntry) -> None:
        known = {t.keys[-2].lower(): t.keys[-2] for t in self._tables() if len(t.keys) > 1}
        key = known.get(self.keys[item.old].lower())
        if key is None and self.changes.has_schema and all(len(t.keys) > 1 for t in self.catalog):
            raise MapFaultError(
                f"there is no schema `{unquote(item.old)}`{did_you_mean(item.old, known)}"
            )
        if (key := key or self.keys[item.old]) in self.changes.schemas:
            raise MapFaultError(f"`{item.entry.text}` is given twice")
        self.changes.schemas[key] = item
        self._retire(item.old, item.entry)

    def _table(self, item: TableEntry) -> None:
        change = self._listed(item.old)
        if change.entry:
            raise MapFaultError(
                f"`{item.entry.text}` is given twice; see line {change.entry.entry.line}"
            )
        change.entry = item
        if item.new:
            names = self.changes.former_names.setdefault(self.keys[item.new[-1]].lower(), set())
            names.add(change.table.keys[-1].lower())
        if item.dropped is not None or (
            item.new and self.keys[item.new[-1]] != self.keys[item.old[-1]]
        ):
            self._retire(item.old[-1], item.entry)
            self.changes.retired_tables.add(unquote(item.old[-1]).lower())

    def _names_of(self, change: TableChange) -> list[str]:
        """The new name first; the old one will do too."""
        return [self.changes.new_path(change.table.path, change)[-1], change.table.path[-1]]

    def _is_named(self, path: Path, change: TableChange) -> bool:
        return unquote(path[-1]).lower() in (
            unquote(name).lower() for name in self._names_of(change)
        )

    def _formula(self, key: str, text: str, tables: list[list[str]]) -> Formula:
        try:
            return read_formula(
                text, [list(map(self.dialect.standalone, t)) for t in tables], self.dialect
            )
        except ValueError as error:
            raise MapFaultError(f"`{key}` {error}") from None

    def _column(self, item: ColumnEntry) -> None:
        change = self._listed(item.table) if item.table else None
        key = self._old_key(change.table, item.old) if change else self._wildcard_key(item.old)
        fates = change.columns if change else self.changes.wildcards
        if (earlier := fates.get(key)) and earlier.entry:
            raise MapFaultError(
                f"`{item.entry.text}` is given twice; see line {earlier.entry.line}"
            )
        formula = move = None
        if item.expr is not None:
            formula = self._formula(
                "expr", item.expr, [self._names_of(change) if change else ["t"]]
            )
        elif item.join is not None and change:
            move = self._move(item, change)
        elif item.new_table and not (change and self._is_named(item.new_table, change)):
            hint = "a column that moved to another table needs `join`"
            raise MapFaultError(f"`{path_name(item.new_table)}` is not this column's table; {hint}")
        new = item.new if move or self.keys[item.new] != key else ""
        fates[key] = Fate(item.entry, new, item.review, item.dropped, formula, move)
        if new or not fates[key].is_plain:
            self._retire(item.old, item.entry)

    def _wildcard_key(self, spelling: str) -> str:
        found = (
            table.shape.find_loosely(spelling, self.dialect)
            for table in self._tables()
            if not table.query
        )
        if column := next(filter(None, found), None) if self.changes.has_schema else None:
            return column.key
        if self.changes.has_schema:
            names = {column.name for table in self.catalog for column in table.shape.columns}
            raise MapFaultError(
                f"no table has a column `{unquote(spelling)}`{did_you_mean(spelling, names)}"
            )
        return self.keys[spelling]

    def _move(self, item: ColumnEntry, change: TableChange) -> Move:
        name = self.keys[item.new_table[-1]].lower()
        renamed = (c for c in self.changes.listed.values() if c.entry and c.entry.new)
        home = next((c for c in renamed if self.keys[self._names_of(c)[0]].lower() == name), None)
        if home is None and (table := self.catalog.find(item.new_table, loosely=True)):
            home = self.changes.listed.setdefault(table, TableChange(table))
        path = item.new_table
        if home and home.entry and home.entry.new and len(path) == 1:
            path = self.changes.new_path(home.entry.old, home)
        if home is change:
            raise MapFaultError("a column that stays in its table needs no `join`")
        join = self._formula(
            "join", item.join or "", [self._names_of(change), [path[-1], item.new_table[-1]]]
        )
        if not any(left and right and left.table != right.table for left, right in join.equalities):
            raise MapFaultError(
                "`join` must say that a column of one table equals one of the other"
            )
        gained = [item.new, *(slot.spelling for slot in join.slots if slot.table == 1)]
        change.gained += [slot.spelling for slot in join.slots if slot.table == 0]
        if home:
            home.gained += gained
        else:
            table = self.changes.new_tables.get(name) or Table(path, self.dialect)
            self.changes.new_tables[name] = table.then(partial(self._assume, gained), self.dialect)
        return Move(path, join, item.unique)

    def _key_column(self, column: KeyColumn) -> tuple[TableChange, str]:
        change = self._listed(column.table)
        return change, self._old_key(change.table, column.column)

    def _key(self, item: KeyEntry) -> None:
        change, key = self._key_column(item.old)
        if item.new.table and not self._is_named(item.new.table, change):
            raise MapFaultError("the new key must be a column of the same table")
        if key in change.keys:
            raise MapFaultError(f"`{item.entry.text}` is given twice")
        change.keys[key] = (item.entry, item.new.column)
        change.gained.append(item.new.column)

    def _key_pair(self, item: KeyPairEntry) -> None:
        first, second = (self._key_column(side)[0] for side in item.old[0])
        old, new = [], []
        for pair in item.old:
            sides = [self._key_column(side) for side in pair]
            sides = sides if sides[0][0] is first else sides[::-1]
            if sides[0][0] is not first or sides[1][0] is not second:
                raise MapFaultError(
                    "every equality of a join key must be between the same two tables"
                )
            old.append((sides[0][1], sides[1][1]))
        for pair in item.new:
            fits = [
                p
                for p in (pair, pair[::-1])
                if all(self._is_named(s.table, c) for s, c in zip(p, (first, second)))
            ]
            if not fits:
                names = " and ".join(
                    unquote(self._names_of(change)[0]) for change in (first, second)
                )
                raise MapFaultError(f"the new key must compare columns of {names}")
            new.append((fits[0][0].column, fits[0][1].column))
            first.gained.append(new[-1][0])
            second.gained.append(new[-1][1])
        self.changes.key_pairs.append(KeyPair(item.entry, (first.table, second.table), old, new))
