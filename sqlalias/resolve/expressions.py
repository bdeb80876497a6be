"""Finds the names in an expression. It walks with a stack, as ORs can nest thousands deep."""

from collections.abc import Callable

from sqlglot import exp

from sqlalias.parse.pieces import Use
from sqlalias.resolve.binder import Binder, Node
from sqlalias.resolve.calls import read_dots, read_fields, read_function, read_key_and_value
from sqlalias.resolve.columns import read_column, read_embedded_star
from sqlalias.resolve.names import bind_bare
from sqlalias.resolve.scope import Scope

Expr, Column, Identifier = exp.Expr, exp.Column, exp.Identifier


def read(binder: Binder, node: Node, scope: Scope) -> None:
    """`node` may be None or a list."""
    stack = node[::-1] if type(node) is list else [node]
    while stack:
        node = stack.pop()
        kind = type(node)
        if kind is Column:
            read_column(binder, node, scope)
        elif kind in LEAVES:
            pass
        elif kind in BRANCHES:
            stack += node.args.values()
        elif kind is list:
            stack += node
        elif handler := HANDLERS.get(kind):
            stack.append(handler(binder, node, scope))
        elif isinstance(node, Expr):
            BRANCHES.add(kind)
            stack += node.args.values()


def _star(binder: Binder, node: Node, scope: Scope) -> Node:
    read_embedded_star(binder, node, scope)
    return node.args.get("replace")


def _subquery(binder: Binder, node: Node, scope: Scope) -> None:
    use = Use.IGNORED if type(node.parent) is exp.Exists else Use.POSITIONAL
    if _is_read_by_a_function(node.parent):
        use = Use.FIXED
    selection = binder.query(node, scope, binder.header_uses.get(id(node), use))
    binder.subqueries[id(node)] = selection


def _is_read_by_a_function(call: Node) -> bool:
    """A table function or a cursor gets the query's columns by name."""
    if not isinstance(call, exp.Func) or isinstance(call, exp.Explode | exp.GenerateSeries):
        return False
    is_cursor = type(call) is exp.Anonymous and call.name.upper() == "CURSOR"
    return is_cursor or type(call.parent) in (exp.Table, exp.TableFromRows)


def _with_locals(binder: Binder, parameters: list[Node], body: Node, scope: Scope) -> None:
    found = (i for parameter in parameters if parameter for i in parameter.find_all(Identifier))
    keys = [name.key for identifier in found if (name := binder.name(identifier))]
    binder.bindings.foreign_names.update(keys)
    binder.locals += keys
    read(binder, body, scope)
    del binder.locals[len(binder.locals) - len(keys) :]


def _lambda(binder: Binder, node: Node, scope: Scope) -> None:
    parameters = node.expressions
    is_json_path = type(node.this) is exp.Literal and node.this.is_string and len(parameters) == 1
    if is_json_path and (name := binder.name(parameters[0])):
        bind_bare(binder, binder.reference(name, scope))
    else:
        _with_locals(binder, parameters, node.this, scope)


def _comprehension(binder: Binder, node: Node, scope: Scope) -> Node:
    args = node.args
    variables = [args.get("expression"), args.get("position")]
    _with_locals(binder, variables, [args["this"], args.get("condition")], scope)
    return args.get("iterator")


def _table_argument(binder: Binder, node: Node, scope: Scope) -> None:
    binder.query(node.this, scope, Use.FIXED)


def _named_argument(binder: Binder, node: Node, scope: Scope) -> Node:
    return node.args.get("expression")


def _collate(binder: Binder, node: Node, scope: Scope) -> Node:
    return node.this


def _in(binder: Binder, node: Node, scope: Scope) -> Node:
    """In SQLite's `x IN t`, t is a table."""
    skips_field = binder.dialect.quoted_strings
    return [value for key, value in node.args.items() if key != "field" or not skips_field]


BRANCHES: set[type] = set()
"""The kinds of node met so far that only hold others; a look-up is faster than isinstance."""
LEAVES = frozenset(
    (
        type(None),
        bool,
        str,
        Identifier,
        exp.Literal,
        exp.Null,
        exp.Var,
        exp.Boolean,
        exp.DataType,
        exp.Parameter,
        exp.Placeholder,
        exp.SessionParameter,
        exp.NextValueFor,
    )
)
HANDLERS: dict[type, Callable[[Binder, Node, Scope], Node]] = {
    **dict.fromkeys((exp.Select, exp.Subquery, exp.Union, exp.Intersect, exp.Except), _subquery),
    exp.Dot: read_dots,
    exp.Star: _star,
    exp.Columns: _star,
    exp.Lambda: _lambda,
    exp.Comprehension: _comprehension,
    exp.Struct: read_fields,
    exp.ArraysZip: read_fields,
    exp.JSONKeyValue: read_key_and_value,
    exp.TableArgument: _table_argument,
    exp.Anonymous: read_function,
    exp.Kwarg: _named_argument,
    exp.Collate: _collate,
    exp.In: _in,
}
