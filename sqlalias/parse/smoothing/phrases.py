"""Fixed runs of words."""

from collections.abc import Iterator

from sqlalias.parse.lexer import MASK, Tokens
from sqlalias.parse.smoothing.spots import Spot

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
            "BY POSITION",
            "NULL ON EMPTY",
            "NULL ON ERROR",
            "ERROR ON EMPTY",
            "ERROR ON ERROR",
            "NULL ON NULL",
            "ABSENT ON NULL",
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
    **{
        f"MULTISET {operation} {quantifier}": "+"
        for operation in ("UNION", "INTERSECT", "EXCEPT")
        for quantifier in ("ALL", "DISTINCT", "")
    },
    "SELECT SQL_CACHE": "SELECT",
    "ORDER SIBLINGS BY": "ORDER BY",
    "COLLATION FOR": MASK,
    "NATIONAL CHARACTER VARYING": "VARCHAR",
    "NATIONAL CHAR VARYING": "VARCHAR",
}
PHRASES_BY_START: dict[str, list[tuple[list[str], str]]] = {}
for _phrase, _text in PHRASES.items():
    PHRASES_BY_START.setdefault(_phrase.split()[0], []).append((_phrase.split(), _text))


def phrases(tokens: Tokens, i: int) -> Iterator[Spot]:
    if tokens.word(i - 1) == ".":
        return
    for words, text in PHRASES_BY_START.get(tokens.word(i), ()):
        if all(tokens.word(i + n) == word for n, word in enumerate(words)):
            yield i, i + len(words) - 1, text
            return
