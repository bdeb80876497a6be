"""What a finder asks to be written over."""

from sqlalias.parse.lexer import MASK, Tokens

Spot = tuple[int, int, str]
"""A range of tokens, both ends included, and what to write over it."""


def masked(tokens: Tokens, first: int, last: int) -> Spot:
    return first, last, MASK * (tokens[min(last, tokens.count - 1)].end - tokens[first].start)
