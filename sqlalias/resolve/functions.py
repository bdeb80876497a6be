"""Sources that a function makes: UNNEST, FLATTEN, JSON_TABLE and the like."""

from sqlglot import exp

from sqlalias.catalog.model import Column, Shape
from sqlalias.resolve.binder import Binder, Node
from sqlalias.resolve.bindings import Kind, Reference, Source
from sqlalias.resolve.calls import read_method_owner
from sqlalias.resolve.columns import names_of
from sqlalias.resolve.expressions import read
from sqlalias.resolve.names import winners
from sqlalias.resolve.scope import Scope
from sqlalias.resolve.tables import apply_alias, listed_columns

KNOWN_COLUMNS = {
    "GENERATE_SERIES": "generate_series value",
    "RANGE": "range",
    "GENERATE_SUBSCRIPTS": "",
    "REGEXP_SPLIT_TO_TABLE": "",
    "STRING_TO_TABLE": "",
    "STRING_SPLIT": "value ordinal",
    "SPLIT_TO_TABLE": "seq index value",
    "FLATTEN": "seq key path index value this",
    "OPENJSON": "key value type",
    **{f"{json}_OBJECT_KEYS": "" for json in ("JSON", "JSONB")},
    **{f"{j}_ARRAY_ELEMENTS{text}": "value" for j in ("JSON", "JSONB") for text in ("", "_TEXT")},
    **dict.fromkeys(("JSONB_EACH", "JSONB_EACH_TEXT", "JSON_EACH_TEXT"), "key value"),
}
SCALAR_ARRAYS = (exp.GenerateSeries, exp.GenerateDateArray, exp.GenerateTimestampArray, exp.Split)
COLUMN_DEFINITIONS = (exp.JSONColumnDef, exp.OpenJSONColumnDef, exp.ColumnDef)


def function_source(binder: Binder, node: Node, scope: Scope) -> Source:
    """`node` is the FROM item, which holds the call and its alias."""
    alias = node.args.get("alias")
    calls = [value for key, value in node.args.items() if key not in ("alias", "joins", "pivots")]
    first = len(binder.references)
    with scope.seen_laterally():
        read(binder, calls, scope)
        prefix = names_of(binder, node) if type(node) is exp.Table else []
        if prefix and binder.dialect.methods_on_columns:  # FROM plans.doc.nodes(...)
            read_method_owner(binder, prefix, scope)
    if binder.dialect.rows_beat_outer_names:
        _contest_arguments(binder, binder.references[first:], scope)
    source = Source(Kind.OTHER, -1, _shape(binder, node))
    listed = listed_columns(binder, alias) if alias else []
    if alias and not alias.args.get("this") and len(listed) == 1:  # UNNEST(x) AS element
        source.alias = binder.name(alias.args["columns"][0])
        source.key, source.is_value = listed[0].key, True
        source.position = source.alias.start if source.alias else -1
    else:
        source.is_value = not listed and binder.dialect.whole_rows
        source.shape = Shape() if listed else source.shape
        apply_alias(binder, source, alias)
        if alias is None and type(node) is exp.Table:  # The function's name qualifies its columns.
            source.key, source.is_value = binder.keys[binder.function_name(node.this)], False
    if node.args.get("offset") and binder.dialect.rows_beat_columns:  # No field of the element.
        binder.locals.append(binder.keys[node.args["offset"].name])
    elif counter := binder.name(node.args.get("offset")):
        source.shape.add(Column(binder.sql[counter.start : counter.end], counter.key))
    elif node.args.get("offset") or node.args.get("ordinality"):
        for word in ("ordinality", "offset"):
            source.shape.add(Column(word, binder.keys[word]))
    if binder.dialect.rows_beat_columns and not source.key:
        source.is_value = False
    return source


def _contest_arguments(binder: Binder, references: list[Reference], scope: Scope) -> None:
    """To an argument, what stands before a comma is an outer query, which a nearer name hides."""
    for ref in references:
        if ref.qualifier:
            rivals = len(winners(binder, scope.owners(ref.qualifier[0].key)))
        else:
            rivals = bool(ref.column) and ref.key in scope.by_name
        binder.bindings.contested.update([ref] * rivals)


def _shape(binder: Binder, node: Node) -> Shape:
    call = node if type(node) is exp.Unnest else node.args.get("this")
    if not isinstance(call, exp.Expr):
        return Shape(is_open=True)
    defined = [n for d in call.find_all(*COLUMN_DEFINITIONS) if (n := binder.name(d.this))]
    if defined:
        return Shape(Column(binder.sql[name.start : name.end], name.key) for name in defined)
    if type(call) is exp.Unnest:
        return Shape(
            is_open=not all(map(_holds_scalars, call.expressions)) or not node.args.get("alias")
        )
    written = binder.function_name(call)
    if (known := KNOWN_COLUMNS.get(written.upper())) is None:
        return Shape(is_open=True)
    if written.upper() == "GENERATE_SERIES" and binder.dialect.headers_pass_through:
        known = "" if node.args.get("alias") else "generate_series"
    return Shape(Column(word, binder.keys[word]) for word in known.split())


def _holds_scalars(array: Node) -> bool:
    """Otherwise its elements may be structs, whose fields become columns."""
    if type(array) is exp.Cast:
        elements = array.args["to"].expressions
        return bool(elements) and elements[0].this not in (exp.DType.USERDEFINED, exp.DType.STRUCT)
    if type(array) is exp.Array:
        return all(type(element) is exp.Literal for element in array.expressions)
    return isinstance(array, SCALAR_ARRAYS)
