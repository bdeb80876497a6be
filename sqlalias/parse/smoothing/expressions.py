"""Operators, casts and calls."""

import re
from collections.abc import Iterator

from sqlalias.parse.lexer import MASK, NUMBER, SIGN, STRING, WORD, Tokens
from sqlalias.parse.smoothing.spots import Spot, masked

SIGNS = re.compile(r"[-+<>=~%&|#]{1,7}")
EXTENSION_OPERATORS = frozenset(
    """<% %> <<% %>> <<-> <->> <<<-> <->>> <<->> <+> <#> <~> <%> <<#>> &&& &<| <<| |&> |>> ~=
    |=|""".split()
)
XML_FUNCTIONS = ("XMLSERIALIZE", "XMLPARSE", "XMLQUERY", "XMLEXISTS", "XMLCAST")
XML_OPTIONS = ("RETURNING", "WELLFORMED", "NO", "INDENT", "PRESERVE", "STRIP")


def expressions(tokens: Tokens, i: int) -> Iterator[Spot]:
    token = tokens[i]
    before, word, following = tokens.word(i - 1), token.word, tokens.word(i + 1)
    if word and word in "+-*/%&|^" and following == "=" and token.end == tokens[i + 1].start:
        yield i, i, ""
    elif word == "." and before == ")" and tokens.word(i + 2) == "(":
        # Before a method call the parser takes every name, even in a subquery, for a package's.
        yield i, i, "+"
        yield masked(tokens, i + 1, i + 1)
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


def _ends_cast(tokens: Tokens, i: int) -> bool:
    after = tokens.after(i + 1) if tokens.word(i + 1) == "(" else i + 1
    if tokens.word(i - 1) != "AS" or tokens.word(after) != ")":
        return False
    return tokens.word(tokens.opener(after) - 1).endswith("CAST")


def operators(tokens: Tokens, i: int) -> Iterator[Spot]:
    """Extensions such as PostGIS and pg_trgm bring their own."""
    if tokens[i].kind == SIGN and (run := SIGNS.match(tokens.text, tokens[i].start)):
        last = i
        while tokens[last + 1].kind == SIGN and 0 < tokens[last + 1].end <= run.end():
            last += 1
        if run[0] in EXTENSION_OPERATORS and tokens[last].end == run.end():
            yield i, last, "+"


def xml_functions(tokens: Tokens, i: int) -> Iterator[Spot]:
    """Their arguments are set off by keywords. They become plain calls."""
    word = tokens.word(i)
    if tokens.word(i + 1) != "(" or not (word in XML_FUNCTIONS or word == "EXTRACT"):
        return
    end = tokens.closer(i + 1)
    comma = tokens.find(i + 2, end, ",")
    takes_path = comma < end and tokens[comma + 1].kind == STRING
    if word == "EXTRACT" and not takes_path:
        return
    yield masked(tokens, i, i)
    if tokens.word(i + 2) in ("CONTENT", "DOCUMENT") and tokens.word(i + 3) not in (",", ")", "."):
        yield i + 2, i + 2, ""
    if (passing := tokens.find(i + 2, end, "PASSING")) < end:
        yield passing, tokens.skip(passing + 1, "BY VALUE", "BY REF") - 1, ","
    options = XML_OPTIONS if passing < end else ("AS", *XML_OPTIONS)
    if (at := tokens.find(i + 3, end, *options)) < end and tokens.word(at - 1) != ".":
        yield at, end - 1, ""
