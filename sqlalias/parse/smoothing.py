"""Writes over valid syntax that the parser lacks or misreads, with syntax that it knows.

No name of a table or column is touched, and every offset holds.
"""

from collections.abc import Iterator

from sqlalias.dialects import Dialect
from sqlalias.edits import BLANK, Edit, apply
from sqlalias.parse.lexer import MASK, NUMBER, STRING, WORD, Tokens

Spot = tuple[int, int, str]
"""A range of tokens, both ends included, and what to write over it."""

PREDICATES = ("EMPTY", "A SET", "DOCUMENT", "NORMALIZED")
NORMAL_FORMS = ("NFC", "NFD", "NFKC", "NFKD")
PHRASES = {
    **dict.fromkeys(
        (
            "WITH CHECK OPTION",
            "WITH LOCAL CHECK OPTION",
            "WITH CASCADED CHECK OPTION",
            "WITH READ ONLY",
            "WITH NO SCHEMA BINDING",
            "WITH NO DATA",
            "FOR READ ONLY",
            "FOR BROWSE",
            "LOCK IN SHARE MODE",
            "OVERRIDING SYSTEM VALUE",
            "OVERRIDING USER VALUE",
            "AT LOCAL",
            "NULL ON NULL",
            "ABSENT ON NULL",
            "RETURNING CLOB PRETTY",
            "RETURNING CLOB",
            "USING <",
            "USING >",
        ),
        "",
    ),
    **{signs: signs.replace(" ", "") for signs in ("! =", "< >", "> =", "< =")},
    "! <": ">=",
    "! >": "<=",
    "MEMBER OF": "<",
    "CONNECT BY NOCYCLE": "CONNECT BY",
    **{f"UPDATE OR {way}": "UPDATE" for way in ("IGNORE", "REPLACE", "ABORT", "FAIL", "ROLLBACK")},
    **{
        f"IS {negation} {test}": "=0"
        for negation in ("", "NOT")
        for test in (*PREDICATES, *(f"{form} NORMALIZED" for form in NORMAL_FORMS))
    },
    **dict.fromkeys(("USING CHAR_CS", "USING NCHAR_CS"), ",0,0"),
    **{
        f"{way} {array} WRAPPER": ""
        for way in ("WITH", "WITHOUT", "WITH CONDITIONAL", "WITH UNCONDITIONAL")
        for array in ("", "ARRAY")
    },
    "ORDER SIBLINGS BY": "ORDER BY",
    "COLLATION FOR": MASK,
    "NATIONAL CHARACTER VARYING": "VARCHAR",
    "NATIONAL CHAR VARYING": "VARCHAR",
}
PHRASES_BY_START: dict[str, list[tuple[list[str], str]]] = {}
for _phrase, _text in PHRASES.items():
    PHRASES_BY_START.setdefault(_phrase.split()[0], []).append((_phrase.split(), _text))

TRAILERS = {
    ("DISTRIBUTED", "BY"),
    ("DISTRIBUTED", "RANDOMLY"),
    ("LOG", "ERRORS"),
    ("PROCEDURE", "ANALYSE"),
}
TABLE_HINTS = frozenset(
    """NOLOCK HOLDLOCK TABLOCK TABLOCKX UPDLOCK XLOCK ROWLOCK PAGLOCK READPAST READCOMMITTED
    READUNCOMMITTED READCOMMITTEDLOCK REPEATABLEREAD SERIALIZABLE SNAPSHOT NOWAIT NOEXPAND INDEX
    FORCESCAN FORCESEEK KEEPIDENTITY KEEPDEFAULTS IGNORE_CONSTRAINTS IGNORE_TRIGGERS""".split()
)
XML_FUNCTIONS = ("XMLSERIALIZE", "XMLPARSE", "XMLQUERY", "XMLEXISTS", "XMLCAST")
XML_OPTIONS = ("RETURNING", "WELLFORMED", "NO", "INDENT", "PRESERVE", "STRIP")
MODIFIERS = ("IGNORE", "QUICK", "DELAYED", "LOW_PRIORITY", "HIGH_PRIORITY")
KINDS_OF_JOIN = frozenset(
    """LEFT RIGHT FULL OUTER CROSS NATURAL SEMI ANTI ASOF POSITIONAL ARRAY HASH LOOP MERGE
    REMOTE""".split()
)
VERBS = ("UPDATE", "DELETE", "INSERT", "MERGE")


def smooth(sql: str, dialect: Dialect, is_tangled: bool = False) -> str:
    tokens = Tokens(sql, dialect)
    finders = [_phrases, _clauses, _expressions, _xml_functions]
    finders += [_join_without_condition] * is_tangled
    if dialect.optional_semicolons:
        finders += [_transact_clauses, _transact_expressions]
    spots = (spot for i in range(tokens.count) for find in finders for spot in find(tokens, i))
    edits: list[Edit] = []
    for first, last, text in sorted(spots):
        start, end = tokens[first].start, tokens[min(last, tokens.count - 1)].end
        if len(text) <= end - start and (not edits or edits[-1][1] <= start):
            edits.append((start, end, text.ljust(end - start, BLANK)))
    return apply(sql, edits)


def _masked(tokens: Tokens, first: int, last: int) -> Spot:
    return first, last, MASK * (tokens[min(last, tokens.count - 1)].end - tokens[first].start)


def _phrases(tokens: Tokens, i: int) -> Iterator[Spot]:
    if tokens.word(i - 1) == ".":
        return
    for words, text in PHRASES_BY_START.get(tokens.word(i), ()):
        if all(tokens.word(i + n) == word for n, word in enumerate(words)):
            yield i, i + len(words) - 1, text


def _clauses(tokens: Tokens, i: int) -> Iterator[Spot]:
    before, word, following = tokens.word(i - 1), tokens.word(i), tokens.word(i + 1)
    if (word, following) in TRAILERS or (word == "CONSTRAINT" and before in ("ONLY", "OPTION")):
        yield i, tokens.count, ""
    elif word == "WHERE" and following == "CURRENT" and tokens.word(i + 2) == "OF":
        yield i, tokens.skip(i + 3, "GLOBAL"), ""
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
        yield _masked(tokens, i + 1, i + 1)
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


def _join_without_condition(tokens: Tokens, i: int) -> Iterator[Spot]:
    """A run of them takes the parser exponential time, and a comma means the same."""
    first = i - (tokens.word(i - 1) == "INNER")
    if tokens.word(i) == "JOIN" and tokens.word(first - 1) not in KINDS_OF_JOIN:
        following = tokens.find(i + 1, min(i + 12, tokens.count), "ON", "USING", "JOIN", ")")
        if tokens.word(following) == "JOIN":
            yield first, i, ","


def _expressions(tokens: Tokens, i: int) -> Iterator[Spot]:
    token = tokens[i]
    before, word, following = tokens.word(i - 1), token.word, tokens.word(i + 1)
    if word and word in "+-*/%&|^" and following == "=" and token.end == tokens[i + 1].start:
        yield i, i, ""
    elif word == "." and before == ")" and tokens.word(i + 2) == "(":
        # Before a method call the parser takes every name, even in a subquery, for a package's.
        yield i, i, "+"
        yield _masked(tokens, i + 1, i + 1)
    elif word.startswith(MASK) and (before == "::" or _ends_cast(tokens, i)):
        last = tokens.closer(i + 1) if following == "(" else i
        yield (i - 1, last, "") if before == "::" else (i - 1, last, "AS INT")
    elif word == "NEW" and tokens[i + 1].kind == WORD and tokens.word(i + 2) == "(":
        if before in ("SELECT", ",", "(") and following.lower() not in tokens.dialect.reserved:
            yield i, i, ""  # Before an object's constructor.
    elif word == "IS" and tokens.word(at := tokens.skip(i + 1, "NOT")) == "OF":
        yield i, tokens.after(tokens.skip(at + 1, "TYPE")) - 1, "=0"
    elif token.kind in (STRING, NUMBER) and token.text[0] == "_":
        yield i, i, "''"  # A character set's introducer that the parser does not know.


def _xml_functions(tokens: Tokens, i: int) -> Iterator[Spot]:
    """Their arguments are set off by keywords. They become plain calls."""
    word = tokens.word(i)
    if tokens.word(i + 1) != "(" or not (word in XML_FUNCTIONS or word == "EXTRACT"):
        return
    end = tokens.closer(i + 1)
    comma = tokens.find(i + 2, end, ",")
    takes_path = comma < end and tokens[comma + 1].kind == STRING
    if word == "EXTRACT" and not takes_path:
        return
    yield _masked(tokens, i, i)
    if tokens.word(i + 2) in ("CONTENT", "DOCUMENT") and tokens.word(i + 3) not in (",", ")", "."):
        yield i + 2, i + 2, ""
    if (passing := tokens.find(i + 2, end, "PASSING")) < end:
        yield passing, tokens.skip(passing + 1, "BY VALUE", "BY REF") - 1, ","
    options = XML_OPTIONS if passing < end else ("AS", *XML_OPTIONS)
    if (at := tokens.find(i + 3, end, *options)) < end and tokens.word(at - 1) != ".":
        yield at, end - 1, ""


def _ends_cast(tokens: Tokens, i: int) -> bool:
    after = tokens.after(i + 1) if tokens.word(i + 1) == "(" else i + 1
    if tokens.word(i - 1) != "AS" or tokens.word(after) != ")":
        return False
    return tokens.word(tokens.opener(after) - 1).endswith("CAST")


def _transact_clauses(tokens: Tokens, i: int) -> Iterator[Spot]:
    word, following = tokens.word(i), tokens.word(i + 1)
    if word == "WITH" and following == "(" and tokens.word(i + 2) in TABLE_HINTS:
        yield i, tokens.closer(i + 1), ""
    elif word == "HOLDLOCK" and tokens.word(i - 1) not in ("(", ","):
        yield i, i, ""
    elif word == "FOR" and following == "UPDATE" and tokens.word(i + 2) != "OF":
        yield i, i + 1, ""
    elif word == "COMPUTE" and tokens.word(i + 2) == "(":
        is_sorted = tokens.find(0, i, "ORDER", "COMPUTE") < i
        yield i, i, "," if is_sorted else "HAVING"
        if tokens.word(by := tokens.find(i + 1, tokens.count, "BY", "COMPUTE")) == "BY":
            yield by, by, ","


def _transact_expressions(tokens: Tokens, i: int) -> Iterator[Spot]:
    before, word, following = tokens.word(i - 1), tokens.word(i), tokens.word(i + 1)
    if word == "::":  # geography::Point(...), and FROM ::fn_trace_gettable(...).
        is_type = tokens[i - 1].is_name and before not in ("FROM", "JOIN", "APPLY")
        yield i - is_type, i, ""
    elif word == "LANGUAGE" and before == "," and tokens.word(i + 2) in (",", ")"):
        yield i, i, ""  # In CONTAINSTABLE and its kin.
    elif word in ("OPENROWSET", "OPENQUERY") and following == "(" and tokens.word(i + 2) != ")":
        yield _masked(tokens, i + 2, tokens.closer(i + 1) - 1)
    elif word == "USING" and tokens[i + 1].kind == STRING and tokens.word(i + 2) == ")":
        yield i, i + 1, ""  # The culture of PARSE.
    elif (before, word, following) == ("NEXT", "VALUE", "FOR"):
        if tokens.word(after := tokens.dotted(i + 2)[1]) == "OVER":
            yield i - 1, after - 1, f"{MASK}()"
    elif tokens[i].text.lower() == "0x":
        yield i, i, "00"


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
