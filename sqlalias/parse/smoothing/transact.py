"""T-SQL's own syntax."""

from collections.abc import Iterator

from sqlalias.parse.lexer import MASK, STRING, Tokens
from sqlalias.parse.smoothing.spots import Spot, masked

TABLE_HINTS = frozenset(
    """NOLOCK HOLDLOCK TABLOCK TABLOCKX UPDLOCK XLOCK ROWLOCK PAGLOCK READPAST READCOMMITTED
    READUNCOMMITTED READCOMMITTEDLOCK REPEATABLEREAD SERIALIZABLE SNAPSHOT NOWAIT NOEXPAND INDEX
    FORCESCAN FORCESEEK KEEPIDENTITY KEEPDEFAULTS IGNORE_CONSTRAINTS IGNORE_TRIGGERS""".split()
)
ROWSETS = ("OPENXML", "OPENROWSET")


def transact_clauses(tokens: Tokens, i: int) -> Iterator[Spot]:
    word, following = tokens.word(i), tokens.word(i + 1)
    if word == "WITH" and following == "(" and tokens.word(i + 2) in TABLE_HINTS:
        yield i, tokens.closer(i + 1), ""
    elif word == "WITH" and following == "(" and tokens.word(tokens.opener(i - 1) - 1) in ROWSETS:
        yield i, tokens.closer(i + 1), ""  # Its columns are no table's.
    elif word == "HOLDLOCK" and tokens.word(i - 1) not in ("(", ","):
        yield i, i, ""
    elif word == "FOR" and following == "UPDATE" and tokens.word(i + 2) != "OF":
        yield i, i + 1, ""
    elif word == "COMPUTE" and tokens.word(i + 2) == "(":
        is_sorted = tokens.find(0, i, "ORDER", "COMPUTE") < i
        yield i, i, "," if is_sorted else "HAVING"
        if tokens.word(by := tokens.find(i + 1, tokens.count, "BY", "COMPUTE")) == "BY":
            yield by, by, ","


def transact_expressions(tokens: Tokens, i: int) -> Iterator[Spot]:
    before, word, following = tokens.word(i - 1), tokens.word(i), tokens.word(i + 1)
    if word == "::":  # geography::Point(...), and FROM ::fn_trace_gettable(...).
        is_type = tokens[i - 1].is_name and before not in ("FROM", "JOIN", "APPLY")
        yield i - is_type, i, ""
    elif word == "LANGUAGE" and before == "," and tokens.word(i + 2) in (",", ")"):
        yield i, i, ""  # In CONTAINSTABLE and its kin.
    elif word in ("OPENROWSET", "OPENQUERY") and following == "(" and tokens.word(i + 2) != ")":
        yield masked(tokens, i + 2, tokens.closer(i + 1) - 1)
    elif word == "USING" and tokens[i + 1].kind == STRING and tokens.word(i + 2) == ")":
        yield i, i + 1, ""  # The culture of PARSE.
    elif (before, word, following) == ("NEXT", "VALUE", "FOR"):
        if tokens.word(after := tokens.dotted(i + 2)[1]) == "OVER":
            yield i - 1, after - 1, f"{MASK}()"
    elif tokens[i].text.lower() == "0x":
        yield i, i, "00"
