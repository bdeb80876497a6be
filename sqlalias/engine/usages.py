"""`usages` for one text: where a table or column is read, written or joined on."""

from collections.abc import Iterator

from sqlalias.catalog.model import Column, Table
from sqlalias.diagnostics import Note, UnusableError, did_you_mean
from sqlalias.dialects import unquote
from sqlalias.engine.knowledge import Knowledge
from sqlalias.engine.ledger import Ledger
from sqlalias.engine.outcome import Outcome
from sqlalias.engine.statements import Statement
from sqlalias.maps.load import MapFaultError, split_name
from sqlalias.parse.document import is_template
from sqlalias.parse.mentions import DefinitionReader, mentions_in_field
from sqlalias.parse.pieces import Definition, Dynamic, Field, Place, Unreadable, Use
from sqlalias.parse.prose import find_words, looks_like_sql
from sqlalias.resolve.bindings import Bindings, Kind, Meaning, Reference, Source
from sqlalias.resolve.comparisons import comparisons
from sqlalias.resolve.lost_columns import lost_columns
from sqlalias.rewrite.migrate.mentions import tables_of
from sqlalias.source import Span

Found = tuple[Span, str]
POSSIBLE = "possible"


class Target:
    def __init__(self, text: str, knowledge: Knowledge) -> None:
        self.catalog, dialect = knowledge.catalog, knowledge.dialect
        try:
            path = split_name(text, dialect)
        except MapFaultError as fault:
            raise UnusableError(str(fault)) from None
        owner = self.catalog.find(path[:-1], loosely=True)
        whole = None if owner else self.catalog.find(path, loosely=True)
        self.is_column = len(path) > 1 and whole is None
        self.path = path[:-1] if self.is_column else path
        self.table = owner or whole
        self.name = unquote(path[-1]).lower()
        self.key = dialect.keys[path[-1]]
        self.fault = ""
        if owner and (column := owner.shape.find_loosely(path[-1], dialect)):
            self.key = column.key
        elif owner and not owner.shape.is_open:
            nearest = did_you_mean(self.name, (column.name for column in owner.shape.columns))
            self.fault = f"{owner.name} has no column `{unquote(path[-1])}`{nearest}"
        elif (
            self.table is None
            and knowledge.has_schema
            and not self.catalog.named(dialect.keys[self.path[-1]])
        ):
            name = unquote(self.path[-1])
            nearest = did_you_mean(name, (unquote(table.path[-1]) for table in self.catalog))
            self.fault = f"the schema has no table `{name}`{nearest}"
        self._keys = [dialect.keys[part].lower() for part in reversed(self.path)]

    def is_table(self, table: Table | None) -> bool:
        if table is None or table.keys[-1].lower() != self._keys[0]:
            return False
        if self.table and table.steps:
            return table is self.table or self.catalog.find(table.path) is self.table
        return all(a == b.lower() for a, b in zip(self._keys, reversed(table.keys)))

    def is_carried_by(self, column: Column | None) -> bool:
        return column is not None and any(
            each.key == self.key and self.is_table(each.table) for each in column.lineage()
        )


def require_target(name: str, databases: list[Knowledge]) -> None:
    """A misspelled name would have no usages, and look safe to drop."""
    faults = [Target(name, knowledge).fault for knowledge in databases]
    if all(faults):
        raise UnusableError(faults[0])


def usages(text: str, path: str, knowledge: Knowledge, name: str) -> Outcome:
    target, ledger = Target(name, knowledge), Ledger(text, path, knowledge)
    found: dict[tuple[int, str], Note] = {}

    def add(place: Place, span: Span, kind: str, why: str = "") -> None:
        if kind == POSSIBLE:
            message = f"this may use {name}: {why or 'its table cannot be told'}"
            ledger.note(place, Note(*span, "possible-usage", message), can_be_ignored=False)
        else:
            start, end = place.in_file(span.start), place.in_file(max(span.end - 1, span.start)) + 1
            found.setdefault((start, kind), Note(start, end, kind, name, needs_person=False))

    def search(place: Place, sql: str, why: str) -> None:
        names = {target.name, unquote(target.path[-1]).lower()} if "*" in sql else {target.name}
        for start, end, _ in find_words(sql, names, [n for n in names if not n.isidentifier()]):
            add(place, Span(start, end), POSSIBLE, why)

    for item in ledger:
        if isinstance(item, Statement) and (item.query.unfinished or not item.readings):
            why = (
                "the query is put together at run time"
                if item.query.unfinished
                else "the statement cannot be read"
            )
            search(item.query.place, item.query.sql, why)
        elif isinstance(item, Statement):
            for bindings in item.readings:
                for span, kind in (_column_uses if target.is_column else _table_uses)(
                    bindings, target
                ):
                    add(bindings.query.place, span, kind)
                for span in _sql_in_strings(bindings):
                    search(
                        bindings.query.place.plus(span.start),
                        bindings.text(span),
                        "it is in dynamic SQL",
                    )
        elif isinstance(item, Definition | Field):
            for span, kind in _mentions(item, ledger, target):
                add(item.place, span, kind)
        elif isinstance(item, Dynamic):
            search(item.place, item.sql, "it is in dynamic SQL")
        elif isinstance(item, Unreadable):
            add(item.place, Span(0, 1), POSSIBLE, "it cannot be read")
    if is_template(text):
        from sqlalias.parse.jinja_tags import find_tags, only_strings

        for tag in find_tags(text):
            search(
                Place(tag.start),
                only_strings(text[tag.start : tag.end]) * bool(tag.code),
                "a template spells it",
            )
    return ledger.outcome(text)._replace(usages=ledger.locate(found.values()))


def _sql_in_strings(bindings: Bindings) -> Iterator[Span]:
    for i, text in enumerate(bindings.parsed.texts):
        if " " in text and looks_like_sql(text):
            yield bindings.parsed.span(i)


def _table_uses(bindings: Bindings, target: Target) -> Iterator[Found]:
    for source in filter(None, [*bindings.sources, bindings.creates]):
        if source.name and target.is_table(source.table):
            if source.is_target or source is bindings.creates:
                yield source.span, "write"
            else:
                is_joined = sum(not other.is_hidden for other in source.scope.sources) > 1
                yield source.span, "join" if is_joined else "read"
        elif source.name and source.is_templated and not source.table:
            yield source.span, POSSIBLE
        elif source.name and source.table and _reads(source.table, target):
            yield source.span, "indirect"


def _reads(table: Table, target: Target) -> bool:
    """Whether a view or a table that a query made hands on any of the target's columns."""
    return table.query is not None and any(
        target.is_table(each.table) for column in table.shape.columns for each in column.lineage()
    )


def _column_uses(bindings: Bindings, target: Target) -> Iterator[Found]:
    joined = {ref for comparison in comparisons(bindings) for ref in comparison[:2]}
    for ref in bindings.references:
        span = Span(ref.start, ref.end)
        columns = [ref.column, ref.output.column if ref.output else None, *_merged_columns(ref)]
        if any(map(target.is_carried_by, columns)):
            yield span, "write" if ref.is_written else "join" if ref in joined else "read"
        elif ref.meaning is Meaning.ROW and ref.source and _may_have(ref.source, target):
            yield span, "read"
        elif ref.key == target.key and _could_be(ref, target):
            yield span, POSSIBLE
    for star in bindings.stars:
        if star.selection is None or star.selection.use is not Use.IGNORED:
            shown = any(target.is_carried_by(column) for _, column, _ in star.columns)
            sources = [s for s in star.sources if _may_have(s, target)]
            if shown or (sources and not any(ref.key == target.key for ref in star.excepted)):
                yield star.span or star.sources[0].span, "star"
    for join in bindings.joins:
        sides = join.scope.sources[join.first : join.last]
        if (
            join.natural
            and not join.is_known
            and any(_may_have(source, target) for source in sides)
        ):
            yield join.span, POSSIBLE
    for source in bindings.sources:
        by_name = source.written_by_name and target.key in source.written_by_name.shape.by_key
        if (source.takes_all_columns or by_name) and target.is_table(source.table):
            yield source.span, "write" if source.is_target else "star"
    if any(_may_have(source, target) for source in bindings.sources):
        yield from ((span, POSSIBLE) for span in lost_columns(bindings, {target.name}))
    yield from (
        (Span(start, start + 1), POSSIBLE)
        for start, s in bindings.strays.items()
        if _may_have(s, target)
    )


def _merged_columns(ref: Reference) -> Iterator[Column | None]:
    pending = [ref.merge] if ref.merge else []
    while pending:
        merge = pending.pop()
        for side in (merge.left, merge.right):
            yield side.column
            pending += [side.merge] if side.merge else []


def _may_have(source: Source, target: Target) -> bool:
    if any(map(target.is_carried_by, source.shape.columns)):
        return True
    return source.shape.is_open and any(map(target.is_table, source.possible_tables()))


def _could_be(ref: Reference, target: Target) -> bool:
    if ref.meaning is Meaning.UNKNOWN:
        return True
    if ref.meaning is Meaning.COLUMN and (source := ref.source):
        nameless = source.table is None and (source.kind is Kind.ROW or source.is_templated)
        unknown = ref.key not in source.shape.by_key and _may_have(source, target)
        return nameless or unknown or any(map(target.is_table, source.other_tables))
    return any(_may_have(source, target) for source in ref.candidates)


def _mentions(piece: Definition | Field, ledger: Ledger, target: Target) -> Iterator[Found]:
    dialect = ledger.knowledge.dialect
    mentions = (
        mentions_in_field(piece, dialect)
        if isinstance(piece, Field)
        else DefinitionReader(piece, dialect).mentions
    )
    kind = "read" if isinstance(piece, Field) else "ddl"
    for mention in mentions:
        tables = tables_of(mention, piece, ledger.catalog)
        name = Span(mention.parts[0].start, mention.parts[-1].end) if mention.parts else None
        if (
            name
            and any(map(target.is_table, tables))
            and (mention.takes_all_columns or not target.is_column)
        ):
            yield name, kind
        if target.is_column and (token := mention.column):
            key = dialect.keys[token.text]
            carried = any(target.is_carried_by(table.shape.by_key.get(key)) for table in tables)
            if carried or (key == target.key and (not tables or any(map(target.is_table, tables)))):
                yield Span(token.start, token.end), kind if tables else POSSIBLE
