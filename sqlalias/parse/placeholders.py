"""Masks bind parameters and client variables, so that they parse as names that we never touch."""

import re
from functools import cache

from sqlalias.dialects import Dialect
from sqlalias.edits import BLANK
from sqlalias.parse.lexer import DOLLAR_TAG, MASK, opaque_pattern

# Rough, but they rule most statements out. A search for one character is the quickest by far.
SIGNS = {
    "$": r"\$",
    "@": "@",
    "&": "&",
    "%": r"%(?:[sd(]\b|%)",
    "?": r"\?\d",
    "{": r"\{(?:\w|(?<=#\{))",
    ":": r""":(?<![\w:]:)[\w'"]""",
    "q": r"qlc\.",
}
# Each form starts with its sign and then looks back, which lets the search skip to the signs.
EVERYWHERE = [
    r"%\(\w+\)[sd]",
    r"%(?<![^\W_]%)(?<!\)%)[sd]\b",
    r"\$\{[^{}\n]*\}",
    r"\$\(\w+\)",
    r"\?\d+",
    r"@(?<![\w@]@)\w++(?::\w++)?@(?![\w@])",
    r"s(?<!\ws)qlc\.(?:n?arg|slice)\s*\(\s*'?\w+'?\s*\)",
    r""":(?<![\w\])}:'"`\[]:)(?!(?i:new|old)\s*\.)(?:\w+(?:\.\w+)*|'\w+'|"\w+")""",
    r"#\{[^{}\n]*\}",
    r"\{\w+\}",
]
BY_SIGN = {
    "@": r"@(?<![\w@<^]@)[^\W\d]\w*+(?![.(])",
    "&": r"&&?(?:\w+\.?|\{\w+\})",
    "$": r"\$(?<![\w$]\$)[^\W\d]\w*+(?!\$)",
}
NUMBERED = r"\$(?<![\w$]\$)\d+"

_compiled = cache(re.compile)


@cache
def _finder(dialect: Dialect) -> re.Pattern[str]:
    forms = EVERYWHERE + [BY_SIGN[sign] for sign in dialect.placeholder_signs]
    if not dialect.numbered_columns:
        forms.append(NUMBERED)
    forms += ["%%", r":(?=(?i:new|old)\s*\.)(?<![\w:]:)"]
    bodies = rf"|(?P<tag>{DOLLAR_TAG}).*?(?P=tag)" if dialect.dollar_quotes else ""
    marked = "|".join(f"{form}()" for form in forms)
    return re.compile(f"{marked}|{opaque_pattern(dialect)}{bodies}", re.DOTALL)


def _mask(match: re.Match[str]) -> str:
    text = match[0]
    if match.lastindex is None or match.lastgroup:
        return text
    return {"%%": "%" + BLANK, ":": BLANK}.get(text) or MASK * len(text)


def mask_placeholders(sql: str, dialect: Dialect) -> str:
    for sign, pattern in SIGNS.items():
        if (at := sql.find(sign)) >= 0 and _compiled(pattern).search(sql, at):
            return _finder(dialect).sub(_mask, sql)
    return sql
