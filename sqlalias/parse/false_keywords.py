"""Names that the parser takes for keywords, as it has one list of those for many dialects."""

from itertools import pairwise

from sqlglot import Token
from sqlglot import TokenType as T

from sqlalias.dialects import Dialect

OF_OTHER_DIALECTS = frozenset("charset force glob ilike install notnull regexp rlike xor".split())
END_AN_OPERAND = (T.VAR, T.IDENTIFIER, T.STRING, T.NUMBER, T.R_PAREN, T.R_BRACKET, T.NOT)


def free_names(sql: str, tokens: list[Token], dialect: Dialect) -> None:
    """Makes names of the words that qualify a column somewhere, or stand where no operator can."""
    qualifiers = {word.text.lower() for word, then in pairwise(tokens) if then.token_type is T.DOT}
    for before, token in pairwise(tokens):
        word = sql[token.start : token.end + 1].lower()
        is_operand = word in OF_OTHER_DIALECTS and before.token_type not in END_AN_OPERAND
        if (
            (is_operand or word in qualifiers)
            and word.isidentifier()
            and word not in dialect.reserved
        ):
            token.token_type = T.VAR
