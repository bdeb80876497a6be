"""Writes over valid syntax that the parser lacks or misreads, with syntax that it knows.

No name of a table or column is touched, and every offset holds.
"""

from sqlalias.dialects import Dialect
from sqlalias.edits import BLANK, Edit, apply
from sqlalias.parse.lexer import Tokens
from sqlalias.parse.smoothing.clauses import clauses, join_without_condition
from sqlalias.parse.smoothing.expressions import expressions, operators, xml_functions
from sqlalias.parse.smoothing.phrases import phrases
from sqlalias.parse.smoothing.transact import transact_clauses, transact_expressions


def smooth(sql: str, dialect: Dialect, is_tangled: bool = False) -> str:
    tokens = Tokens(sql, dialect)
    finders = [phrases, clauses, expressions, operators, xml_functions]
    finders += [join_without_condition] * is_tangled
    if dialect.optional_semicolons:
        finders += [transact_clauses, transact_expressions]
    spots = (spot for i in range(tokens.count) for find in finders for spot in find(tokens, i))
    edits: list[Edit] = []
    for first, last, text in sorted(spots):
        start, end = tokens[first].start, tokens[min(last, tokens.count - 1)].end
        if len(text) <= end - start and (not edits or edits[-1][1] <= start):
            edits.append((start, end, text.ljust(end - start, BLANK)))
    return apply(sql, edits)
