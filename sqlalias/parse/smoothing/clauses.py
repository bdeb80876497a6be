"""Clauses and their modifiers."""

from collections.abc import Iterator

from sqlalias.parse.lexer import NUMBER, STRING, Tokens
from sqlalias.parse.smoothing.spots import Spot, masked

TRAILERS = {
    ("DISTRIBUTED", "BY"),
    ("DISTRIBUTED", "RANDOMLY"),
    ("LOG", "ERRORS"),
    ("PROCEDURE", "ANALYSE"),
}
MODIFIERS = ("IGNORE", "QUICK", "DELAYED", "LOW_PRIORITY", "HIGH_PRIORITY")
KINDS_OF_JOIN = frozenset(
    """LEFT RIGHT FULL OUTER CROSS NATURAL SEMI ANTI ASOF POSITIONAL ARRAY HASH LOOP MERGE
    REMOTE""".split()
)
VERBS = ("UPDATE", "DELETE", "INSERT", "MERGE")


def clauses(tokens: Tokens, i: int) -> Iterator[Spot]:
    before, word, following = tokens.word(i - 1), tokens.word(i), tokens.word(i + 1)
    if (word, following) in TRAILERS or (word == "CONSTRAINT" and before in ("ONLY", "OPTION")):
        yield i, tokens.count, ""
    elif word == "WHERE" and following == "CURRENT" and tokens.word(i + 2) == "OF":
        yield i, tokens.skip(i + 3, "GLOBAL"), ""
    elif word == "RETURNING" and _names_a_result_type(tokens, i):
        yield i, tokens.skip(i + 2, "PRETTY") - 1, ""
    elif word in ("OLD", "NEW") and before in ("RETURNING", ",") and _picks_a_version(tokens, i):
        yield i, i, ""
    elif (
        word == "DEFAULT" and tokens[i + 1].kind in (STRING, NUMBER) and tokens.word(i + 2) == "ON"
    ):
        if tokens.word(i + 3) in ("EMPTY", "ERROR"):
            yield i, i + 3, ""
    elif word == "REPLACE" and i == 0:
        yield i, i, "INSERT"
    elif word == "WITH" and following == "DATA" and i + 2 == tokens.count:
        yield i, i + 1, ""
    elif word in MODIFIERS and before in (*VERBS, "REPLACE", *MODIFIERS):
        if tokens[i + 1].is_name and following not in ("SET", "AS", "WHERE"):
            yield i, i, ""
    elif word == "TOP" and following == "(" and before in VERBS:
        yield i, tokens.skip(tokens.after(i + 1), "PERCENT") - 1, ""
    elif word in ("OPTION", "XMLNAMESPACES") and following == "(":
        yield from _bracketed_option(tokens, i)
    elif word == "DELETE":
        yield from _delete(tokens, i)
    elif word == "SET" and following == "ROW" and tokens.word(i + 2) == "=":
        yield masked(tokens, i + 1, i + 1)
    elif word in ("DEPTH", "BREADTH") and before == "SEARCH" and following == "FIRST":
        if (end := tokens.find(i, tokens.count, "SET", "SELECT")) > i + 4:
            yield i + 4, end - 1, ""  # They are the CTE's own column names, which stay.
    elif word == "{" and following == "OJ":
        yield i, i + 1, ""
        yield (closing := tokens.find(i, tokens.count, "}")), closing, ""
    elif word == "GROUP" and following == "BY":  # Older MySQL sorts there too.
        end = tokens.find(i + 2, tokens.count, "WITH", "HAVING", "ORDER", "LIMIT", "SELECT", ")")
        ends = (last - 1 for _, last in tokens.split(i + 2, end))
        yield from ((n, n, "") for n in ends if tokens.word(n) in ("ASC", "DESC"))


def _names_a_result_type(tokens: Tokens, i: int) -> bool:
    """Of a JSON function, in the dialects whose DML has no RETURNING inside brackets."""
    is_last = tokens.word(tokens.skip(i + 2, "PRETTY")) == ")"
    return is_last and tokens.word(i + 1) in ("CLOB", "JSON") and not tokens.dialect.dollar_quotes


def _picks_a_version(tokens: Tokens, i: int) -> bool:
    """Oracle's RETURNING OLD salary."""
    goes_on = tokens[i + 1].is_name and tokens.word(i + 1) not in ("AS", "INTO")
    return goes_on and tokens.find(0, i, "RETURNING") < i and "sqlplus" in tokens.dialect.clients


def _bracketed_option(tokens: Tokens, i: int) -> Iterator[Spot]:
    last = tokens.closer(i + 1)
    if tokens.word(i) == "OPTION":
        yield i, last, ""
    elif tokens.word(last + 1) == ",":
        yield i, last + 1, ""
    elif i:
        yield i - 1, last, ""


def _delete(tokens: Tokens, i: int) -> Iterator[Spot]:
    if tokens.word(i + 1) == "WHERE" and tokens.word(i - 1) != "THEN":  # In Oracle's MERGE.
        earlier = tokens.find(0, i, "SET")
        yield i, i + 1, "AND" if tokens.find(earlier, i, "WHERE") < i else "WHERE"
        return
    if tokens.word(i + 1) == "TOP":
        i = tokens.skip(tokens.after(i + 2), "PERCENT") - 1
    ends = tokens.find(i + 2, tokens.count, "FROM", "USING", "WHERE", "OUTPUT", "DELETE", ")")
    if tokens.word(i + 1) == "FROM" and tokens.word(ends) in ("FROM", "OUTPUT"):
        yield i + 1, i + 1, ""
    for n in range(i, ends):
        if tokens.word(n) == "." and tokens.word(n + 1) == "*":
            yield n, n + 1, ""


def join_without_condition(tokens: Tokens, i: int) -> Iterator[Spot]:
    """A run of them takes the parser exponential time, and a comma means the same."""
    first = i - (tokens.word(i - 1) == "INNER")
    if tokens.word(i) == "JOIN" and tokens.word(first - 1) not in KINDS_OF_JOIN:
        following = tokens.find(i + 1, min(i + 12, tokens.count), "ON", "USING", "JOIN", ")")
        if tokens.word(following) == "JOIN":
            yield first, i, ","
