"""USING and NATURAL: which columns the engine pairs."""

from sqlalias.resolve.binder import Binder, Node
from sqlalias.resolve.bindings import Join, Meaning, Merge, Name, Reference, Source
from sqlalias.resolve.names import bind_to
from sqlalias.resolve.scope import Scope
from sqlalias.source import Span


def read_implicit_join(binder: Binder, node: Node, scope: Scope, first: int, middle: int) -> None:
    join = Join(scope, first, middle, node.side, natural=not node.args.get("using"))
    join.is_equality = node.method in ("", "NATURAL")
    names = _natural_names(binder, join) if join.natural else _listed_names(binder, node, join)
    for name, spelling in names:
        left, left_owner = _side(binder, name, spelling, join, first, middle)
        right, right_owner = _side(binder, name, spelling, join, middle, join.last)
        join.is_known &= bool(left.column and right.column)
        join.merges.append(Merge(name.key, join, left, right))
        scope.merge(join.merges[-1], left_owner, right_owner)
    if join.natural and not join.is_known:
        _suspect_unseen_merges(join)
        scope.has_unknown_natural_join = True
        if binder.dialect.merged_columns_win:
            scope.unseen_merges = [*scope.unseen_merges, *scope.sources[first:]]
    scope.joins.append(join)
    binder.bindings.joins.append(join)


def _suspect_unseen_merges(join: Join) -> None:
    """On an optional side, a known column may really be merged with an unknown table's."""
    sources = join.scope.sources
    left, right = sources[join.first : join.middle], sources[join.middle : join.last]
    merged = {merge.key for merge in join.merges}
    for optional, other, side in ((right, left, "LEFT"), (left, right, "RIGHT")):
        unknown = [source for source in other if source.shape.is_open]
        if unknown and join.side in (side, "FULL"):
            for key in {key for source in optional for key in source.shape.by_key} - merged:
                join.scope.suspect(key, unknown)


def _listed_names(binder: Binder, node: Node, join: Join) -> list[tuple[Name, str]]:
    found = [
        binder.name(getattr(n, "this", n) if n.key == "column" else n) for n in node.args["using"]
    ]
    names, parsed = [name for name in found if name], binder.parsed
    if len(names) < len(found):
        join.is_known = False
        return []
    bracket = parsed.index(names[0].start) - 1
    join.is_equality &= parsed.word(bracket) == "(" and parsed.word(bracket - 1) == "USING"
    join.span = Span(parsed.span(bracket - 1).start, parsed.span(parsed.after(bracket) - 1).end)
    join.end = join.span.end
    return [(name, binder.sql[name.start : name.end]) for name in names]


def _natural_names(binder: Binder, join: Join) -> list[tuple[Name, str]]:
    scope, dialect = join.scope, binder.dialect
    positions = [source.position for source in scope.sources[join.middle :] if source.position >= 0]
    place = binder.bindings.clauses.natural_join(min(positions)) if positions else None
    if place:
        join.span, join.end = place
    join.is_equality &= place is not None
    join.is_known = not any(source.shape.is_open for source in scope.sources[join.first :])
    right = {column.key for _, column, _ in scope.columns(join.middle, join.last, dialect)}
    left = {c.key: c for _, c, _ in scope.columns(join.first, join.middle, dialect)}
    common = [column for key, column in left.items() if key and key in right]
    return [(Name.at(join.end, join.end, column.key), column.spelling) for column in common]


def _side(
    binder: Binder, name: Name, spelling: str, join: Join, first: int, last: int
) -> tuple[Reference, Source | Merge | None]:
    scope = join.scope
    ref = binder.reference(name, scope)
    ref.is_implied = ref.stays_bare = True
    known = [owner for owner in scope.owners(name.key) if first <= owner.order < last]
    unknown = [source for source in scope.open_sources if first <= source.order < last]
    if known and binder.dialect.using_takes_leftmost:
        if len(known) > 1:  # It refuses to choose where there is a RIGHT JOIN.
            binder.bindings.contested[ref] += 1
        known = [min(known, key=_leftmost)]
        unknown = [s for s in unknown if type(known[0]) is Source and s.order < known[0].order]
    elif known:
        unknown = []
    owners: list[Source | Merge] = [*known, *unknown]
    if len(owners) != 1:
        ref.meaning = Meaning.AMBIGUOUS if owners else Meaning.UNKNOWN
        ref.candidates = [owner for owner in owners if isinstance(owner, Source)]
        return ref, None
    bind_to(binder, ref, owners[0], scope)
    if ref.column and not ref.column.spelling:
        ref.column.spelling = spelling
    return ref, owners[0]


def _leftmost(owner: Source | Merge) -> int:
    while isinstance(owner, Merge) and (inner := owner.left.merge or owner.left.source):
        owner = inner
    return owner.order
