"""Whether a name may come to mean something else, in ways that the proof cannot see."""

from sqlalias.dialects import NEVER
from sqlalias.resolve.bindings import Item, Meaning, Output, Reference
from sqlalias.rewrite.joins import rests_on_joins
from sqlalias.rewrite.migrate.draft import Draft
from sqlalias.rewrite.migrate.joins import is_converted

OUTPUT, ROW = Meaning.OUTPUT, Meaning.ROW


def needs_qualifier(draft: Draft, ref: Reference) -> bool:
    """The proof asked for one, or the new name may have a rival that the proof cannot see."""
    is_contested = ref in draft.bindings.contested
    is_exposed = is_contested or (draft.has_unseen_renames and not ref.output)
    if ref in draft.repairs.qualified or (is_exposed and meets_new_name(draft, ref)):
        return True
    if (
        is_contested
        and rests_on_joins(ref)
        and any(is_converted(draft, j) for j in ref.scope.joins)
    ):
        return True
    if is_contested and ref.meaning is not OUTPUT and ref.output and loses_merge(draft, ref):
        return True
    if is_contested and ref.meaning is OUTPUT and ref.output:
        return ref.output.column in draft.output_fates.get(ref.output.selection, ())
    fate = draft.fate(ref.source, ref.column)
    if ref not in draft.new_keys and not (fate and (fate.new or fate.formula)):
        return False
    unknown = ref.home.open_sources if ref.home else ()
    if is_contested or any(other is not ref.source for other in unknown):
        return True
    return would_fit_old_schema(draft, ref, draft.new_keys.get(ref) or (fate.new if fate else ""))


def would_fit_old_schema(draft: Draft, ref: Reference, name: str) -> bool:
    """A second run would take a bare new name for an outer column, or an output with that alias."""
    outer = ref.home.outer if name and ref.home else None
    if outer and any(scope.owners(draft.dialect.keys[name]) for scope in outer.chain()):
        return True
    for scope in ref.scope.chain() if name else ():
        output = scope.selection.output(draft.dialect.keys[name]) if scope.selection else None
        clause = ref.clause if scope is ref.scope else "where"
        if output and output.item and output.item.alias and clause != "select":
            return draft.dialect.outputs.get(clause, NEVER) is not NEVER
    return False


def loses_merge(draft: Draft, ref: Reference) -> bool:
    """Whether a join in sight merges a column of its name, and will no longer."""
    return any(
        any(merge.key == ref.key for merge in join.merges) and is_converted(draft, join)
        for scope in ref.scope.chain()
        for join in scope.joins
    )


def meets_new_name(draft: Draft, ref: Reference) -> bool:
    """Whether a column in sight gains its name, or a whole row gains or loses it."""
    keys, has_rows = draft.dialect.keys, draft.dialect.whole_rows
    for source in (source for scope in ref.scope.chain() for source in scope.sources):
        renamed = draft.qualifiers.get(source)
        if has_rows and renamed and ref.key in (source.key, keys[renamed]):
            return True
        if (source is not ref.source or ref.meaning is ROW) and draft.gains(source, ref.key):
            return True
    return False


def respells(draft: Draft, output: Output) -> bool:
    """Whether a namesake gets another name or an alias, or comes out from under a star."""
    if draft.dialect.only_aliases_are_outputs:
        return False  # The first alias wins, which the proof can see.
    selection = output.selection
    items = {entry.column for entry in selection.entries if isinstance(entry, Item)}
    return any(
        column in draft.output_fates.get(selection, ())
        or (selection, column) in (draft.kept_names if column in items else draft.output_values)
        for column in output.namesakes
    )


def check_outer_qualifiers(draft: Draft) -> None:
    """Where columns have fields, a new column of a nearer table can capture a qualifier."""
    for ref in draft.bindings.references if draft.dialect.struct_fields else ():
        if ref.scope is ref.home or not (ref.qualifier and ref.source):
            continue
        name = draft.qualifier(ref.source)
        nearer = (source for scope in ref.scope.chain(ref.home) for source in scope.open_sources)
        if any(draft.gains(source, draft.dialect.keys[name]) for source in nearer):
            message = f"`{name}` would mean a column here"
            draft.block(ref, "name-clash", message, "give its table another alias, and run again")
