"""Old names in a statement that a migration did not act on, because nothing binds them."""

import re

from sqlalias.diagnostics import Note
from sqlalias.maps.changes import Changes
from sqlalias.maps.model import Entry
from sqlalias.resolve.bindings import Bindings, Item, Kind, Meaning, Reference, Source
from sqlalias.resolve.statement import resolve
from sqlalias.rewrite.migrate.draft import Draft
from sqlalias.source import Span

DECORATION = re.compile(r"[@$].*|_?\*$")
"""A database link, a metadata table or partition, or a wildcard."""


def report_unbound_names(draft: Draft) -> None:
    sources = draft.bindings.sources
    unknown = [s for s in sources if s.kind is Kind.TABLE and s.table and not s.table.steps]
    _old_columns(draft, unknown)
    if draft.bindings.foreign_names and not draft.is_done:
        _old_fields(draft)
    for source in unknown:
        if source.name and not source.is_templated and not draft.catalog.find(source.path):
            _unknown_table(draft, source)
    if draft.changes.retired_tables and not draft.is_done:
        _old_tables(draft)


def _remark(draft: Draft, at: Span | Reference, entry: Entry, where: str) -> None:
    name = draft.bindings.text(at)
    draft.use(at, entry)
    message = f"`{name}` is an old name, {where}"
    draft.remarks.append(Note(at.start, at.end, "old-name", message, "edit it by hand", True, name))


def _old_columns(draft: Draft, unknown: list[Source]) -> None:
    """On a table that already has its new name, or that lacks them."""
    bindings, retired = draft.bindings, draft.changes.retired
    if draft.is_done or any(draft.catalog.find(source.path) for source in unknown):
        bindings = resolve(bindings.query, draft.catalog, bindings.parsed)
    unshown = [
        ref
        for ref in bindings.references
        if not (ref.source and ref.key in ref.source.shape.by_key) and ref.key.lower() in retired
    ]
    edited = {start for start, _, _ in draft.edits} if unshown else set()
    for ref in unshown:
        if ref.name_start not in edited and (entry := _entry_for(ref, draft.changes)):
            _remark(draft, ref, entry, "in a statement that fits neither schema")


def _old_fields(draft: Draft) -> None:
    """After a qualifier that means nothing we know."""
    parsed, retired = draft.bindings.parsed, draft.changes.retired
    for ref in draft.bindings.references:
        i = parsed.index(ref.end) if ref.meaning is Meaning.UNKNOWN and ref.has_fields else -1
        while parsed.word(i) == "." and parsed.word(i + 1):
            if entry := retired.get(parsed.texts[i + 1].lower()):
                _remark(draft, parsed.span(i + 1), entry, "after a name that is no table here")
            i += 2


def _entry_for(ref: Reference, changes: Changes) -> Entry | None:
    former = ref.source.table.former if ref.source and ref.source.table else None
    if (
        former
        and ref.meaning is Meaning.COLUMN
        and (fate := changes.of(former).columns.get(ref.key))
    ):
        return fate.entry
    is_missing = ref.meaning is Meaning.UNKNOWN or (
        ref.meaning is Meaning.COLUMN and not ref.column
    )
    return changes.retired[ref.key.lower()] if is_missing else None


def _unknown_table(draft: Draft, source: Source) -> None:
    assert source.table
    span, changes = source.span, draft.changes
    decorated = (key.lower() for key in source.table.keys if DECORATION.search(key))
    if old := changes.retired_tables.intersection(DECORATION.sub("", key) for key in decorated):
        _remark(draft, span, changes.retired[min(old)], "inside a longer one")
    elif changes.new_schema and not source.table.is_system:
        name, hint = source.table.name, "correct the name, or add it to the schemas"
        message = f"neither schema has a table `{name}`"
        draft.remarks.append(Note(*span, "unknown-name", message, hint, subject=name))


def _old_tables(draft: Draft) -> None:
    """As an argument of a function, or in syntax whose names the resolver does not follow."""
    bindings, retired = draft.bindings, draft.changes.retired_tables
    parsed = bindings.parsed
    found = parsed.places_of(retired)
    spots = [i for i in found if parsed.texts[i + 1 : i + 2] not in (["."], ["("])]
    if len(spots) <= sum(source.name_key.lower() in retired for source in bindings.sources):
        return
    bound = _bound_starts(bindings)
    for i in spots:
        first = i
        while parsed.word(first - 1) == ".":
            first -= 2
        follows = parsed.word(first - 1) in ("(", ",", "TABLE", "IN", "STREAM", "FROM", "JOIN")
        is_string = parsed.word(i).endswith("'")
        if follows and not is_string and parsed.starts[first] not in bound:
            entry = draft.changes.retired[parsed.texts[i].lower()]
            _remark(draft, parsed.span(i), entry, "in a place where names are not followed")


def _bound_starts(bindings: Bindings) -> set[int]:
    sources = [*bindings.sources, *filter(None, [bindings.creates])]
    items = (e for s in bindings.selections for e in s.entries if isinstance(e, Item))
    names = [
        *(name for source in sources for name in (*source.name, source.alias)),
        *(item.alias for item in items),
        *bindings.cte_names,
    ]
    references = (ref for ref in bindings.references if ref.meaning is not Meaning.UNKNOWN)
    return {name.start for name in (*names, *references) if name}
