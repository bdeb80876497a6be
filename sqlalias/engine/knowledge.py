"""What is known before a file is read: the schema, and what the other files define."""

from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple

from sqlalias.catalog.inputs import Inputs, definitions_in, detached, may_define
from sqlalias.catalog.model import Catalog
from sqlalias.catalog.schemas import SchemaText, read_schema
from sqlalias.dialects import Dialect
from sqlalias.parse.document import is_template, read_document
from sqlalias.parse.pieces import Definition, Query, Use
from sqlalias.resolve.statement import result_of

if TYPE_CHECKING:
    from sqlalias.parse.jinja_tags import Spelled


class Learned(NamedTuple):
    """Plain data, so that workers can be handed it."""

    definitions: list[Definition]
    models: dict[str, list[Query]]
    macros: dict[str, "Spelled"]

    @classmethod
    def nothing(cls) -> "Learned":
        return cls([], {}, {})

    def read(self, text: str, path: str, dialect: Dialect, model: str = "") -> None:
        """`model` is the name by which dbt's ref() would mean this file."""
        if is_template(text):
            from sqlalias.parse.jinja_tags import read_macros

            for name, spelled in read_macros(text).items():
                self.macros[name] = self.macros[name] | spelled if name in self.macros else spelled
        if not model and not may_define(text):
            return
        pieces = list(read_document(text, path, dialect, {}))
        self.definitions.extend(definitions_in(pieces, dialect))
        queries = [p for p in pieces if isinstance(p, Query) and p.use is Use.SHOWN]
        if model and queries:
            last = queries[-1].place.offset
            readings = [q for q in queries if q.place.offset + len(q.sql) > last]
            self.models.setdefault(model.lower(), []).extend(map(detached, readings))


class Knowledge:
    def __init__(
        self,
        dialect: Dialect,
        schema: Iterable[SchemaText],
        learned: Learned,
        search_path: Sequence[str] = (),
    ) -> None:
        self.dialect = dialect
        self.macros: Mapping[str, Spelled] = learned.macros
        self.inputs = Inputs(dialect, result_of, learned.models)
        self.catalog: Catalog = read_schema(schema, dialect, result_of, search_path)
        """The schema's tables, and under them those of the inputs."""
        self.has_schema = not self.catalog.is_empty
        self.inputs.search_path = self.catalog.search_path
        self.inputs.learn(learned.definitions)
        self.catalog.parent, self.inputs.top = self.inputs, self.catalog
