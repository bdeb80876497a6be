"""The tables that a file has created or altered so far."""

from sqlalias.catalog.ddl import DdlReader
from sqlalias.catalog.model import Catalog, Shape, Table
from sqlalias.parse.pieces import Definition, Query
from sqlalias.resolve.bindings import Bindings
from sqlalias.resolve.statement import result_of


class OwnTables:
    def __init__(self, catalog: Catalog) -> None:
        self.catalog = catalog
        self._results: dict[str, Shape] = {}
        self._reader = DdlReader(catalog, self._result_of)
        self._drops: list[str] = []

    def _result_of(self, query: Query, catalog: Catalog) -> Shape:
        return self._results.get(query.sql) or result_of(query, catalog)

    def take(self, definition: Definition) -> None:
        if definition.sql[:4].lower() == "drop":
            self._drops.append(definition.sql.lower())
            if self.catalog.is_empty:
                return
        table = self._reader.read(definition)
        if table and not definition.query and self._only_describes(table, definition):
            self.catalog.remove(table)

    def take_query(self, query: Query, bindings: Bindings | None, head: Definition | None) -> None:
        """`head` is the CREATE that stores the query's result."""
        creates = bindings.creates if bindings else None
        if bindings and bindings.result and (head or creates):
            self._results[query.sql] = bindings.result.shape
        if head:
            self.take(head)
        elif creates and creates.path:
            is_temporary = creates.path[-1].lstrip("[").startswith("#")
            self._reader.define(query, creates.path, is_temporary)

    def _only_describes(self, table: Table, definition: Definition) -> bool:
        """A plain CREATE of a table that exists cannot run, so the schema knows better."""
        schema, name = self.catalog.parent, table.keys[-1]
        known = schema.find(table.path) if schema and not table.temporary else None
        if schema is None or known is None or known not in schema.own(name):
            return False
        replaces = "replace" in definition.sql[:30].lower()
        if replaces or any(name.lower() in drop for drop in self._drops):
            return False
        return table.shape.by_key.keys() <= known.shape.by_key.keys()
