"""Uses of a source's name that the tree does not show: in hints, and where the parser lost them."""

import re

from sqlalias.parse.lexer import lex
from sqlalias.resolve.binder import Binder
from sqlalias.resolve.bindings import Meaning, Name, Source

HINT = re.compile(r"\s*(?:/\*\+(.*?)\*/|--\+([^\r\n]*))", re.DOTALL)
HINTED_VERBS = ("SELECT", "INSERT", "UPDATE", "DELETE", "MERGE", "REPLACE")


def keep_spelled_aliases(binder: Binder) -> None:
    text = binder.bindings.query.sql
    for name in re.findall(binder.dialect.names_in_strings, text, re.IGNORECASE):
        for source in binder.bindings.sources:
            source.keeps_alias |= source.key == binder.keys[name]


def read_hints(binder: Binder) -> None:
    parsed = binder.parsed
    for i in range(len(parsed.tokens)):
        if parsed.word(i) in HINTED_VERBS and (hint := HINT.match(binder.sql, parsed.span(i).end)):
            _read_hint(binder, i, hint.start(hint.lastindex or 0), hint[hint.lastindex or 0])


def _read_hint(binder: Binder, verb: int, offset: int, text: str) -> None:
    sources = _sources_of_block(binder, verb)
    tokens, depth, hint = lex(text.replace("@", " @"), binder.dialect), 0, ""
    for before, token in zip([None, *tokens], tokens):
        depth += (token.word == "(") - (token.word == ")")
        hint = token.word if not depth else hint
        if not depth or not token.is_name or before is None:
            continue
        start = offset + token.start - text.replace("@", " @").count("@", 0, token.start)
        name = Name.at(start, start + len(token.text), binder.keys[token.text])
        first_argument = before.word == "(" or before.text.startswith("@")
        if "INDEX" in hint and not first_argument:
            continue
        if source := sources.get(name.key):
            ref = binder.reference(name, source.scope)
            ref.meaning, ref.source, ref.home = Meaning.SOURCE, source, source.scope
        else:  # A hint can reach into other blocks, whose names must then stay.
            for other in binder.bindings.sources:
                other.keeps_alias |= other.key == name.key
            binder.bindings.foreign_names.add(name.key)


def _sources_of_block(binder: Binder, verb: int) -> dict[str, Source]:
    parsed, places, i = binder.parsed, set(), verb + 1
    while parsed.word(i) not in ("", ")", "SELECT"):
        places.add(parsed.span(i).start)
        i = parsed.after(i)
    scopes = [source.scope for source in binder.bindings.sources if source.position in places]
    return {source.key: source for source in scopes[0].sources} if scopes else {}


def find_strays(binder: Binder) -> dict[int, Source]:
    """The parser drops some arguments. A source that is named in one has to keep its name."""
    parsed, bindings = binder.parsed, binder.bindings
    by_name = {source.key: source for source in bindings.sources if source.key}
    seen = {ref.start for ref in bindings.references}
    seen.update(s.name[0].start for s in (*bindings.sources, bindings.creates) if s and s.name)
    strays = {}
    for i, text in enumerate(parsed.texts):
        if text != "." or not i or parsed.word(i) != "." or parsed.word(i - 2) in (".", "::", ":"):
            continue
        start, end = parsed.span(i - 1)
        key, called = binder.keys[binder.sql[start:end]], parsed.word(i + 2) == "("
        is_call_or_type = (called and parsed.word(i + 3) != "+") or parsed.word(i - 2) in (
            "AS",
            "FOR",
        )
        if key in by_name and start not in seen and not is_call_or_type:
            if key not in bindings.foreign_names:
                strays[start] = by_name[key]
            for source in bindings.sources:
                source.keeps_alias |= source.key == key and start in strays
    return strays
