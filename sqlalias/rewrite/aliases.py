"""Removes the aliases that are not needed."""

from collections.abc import Iterator

from sqlglot import TokenType

from sqlalias.edits import Edit
from sqlalias.parse.lexer import lex
from sqlalias.resolve.bindings import Bindings, Meaning, Name, Source
from sqlalias.rewrite.naming import Naming
from sqlalias.rewrite.plan import TABLE_ALIAS, Fix
from sqlalias.source import LINE_END

WHITE_SPACE = " \t\r\n\f"
ALIAS, TARGET = TokenType.ALIAS, Meaning.TARGET
NAME_A_SOURCE = (Meaning.ROW, Meaning.SOURCE)


def unneeded_aliases(bindings: Bindings, naming: Naming) -> Iterator[tuple[Source, Name]]:
    for source in bindings.sources:
        if source in naming.renamed and source.alias:
            is_done = source.name_needs_alias and source.key == source.name_key
            if not is_done:
                yield source, source.alias


def remove_aliases(bindings: Bindings, naming: Naming) -> Iterator[Fix]:
    aliases = dict(unneeded_aliases(bindings, naming))
    if not aliases:
        return
    uses: dict[Source | None, list[Edit]] = {source: [] for source in aliases}
    for ref in bindings.references:
        if (edits := uses.get(source := ref.source)) is None or source is None:
            continue
        if ref.meaning is TARGET:
            if ref.key == source.key and not ref.qualifier:
                edits.append((ref.start, ref.end, _full_name(bindings, naming, source)))
        elif ref.qualifier:
            edits.append((ref.start, ref.qualifier[-1].end, naming.qualifier(source)))
        elif ref.meaning in NAME_A_SOURCE:
            edits.append((ref.start, ref.end, naming.qualifier(source)))
    for source, alias in aliases.items():
        name = naming.qualifier(source)
        own = (
            [(alias.start, alias.end, name)]
            if source.name_needs_alias
            else _deletion(bindings, alias)
        )
        yield Fix(TABLE_ALIAS, alias.start, alias.end, name, [*own, *uses[source]])


def _full_name(bindings: Bindings, naming: Naming, source: Source) -> str:
    if source.name_needs_alias:
        return naming.qualifier(source)
    return bindings.text(source.span)


def _deletion(bindings: Bindings, alias: Name) -> list[Edit]:
    parsed, sql = bindings.parsed, bindings.sql
    i = parsed.index(alias.start)
    is_glued = sql[alias.end : alias.end + 1].isalnum()  # As in `orders "o"WHERE`.
    edits = [(with_space_before(bindings, i), parsed.tokens[i].end + 1, " " * is_glued)]
    if parsed.tokens[i - 1].token_type is ALIAS:
        edits.insert(0, (with_space_before(bindings, i - 1), parsed.tokens[i - 1].end + 1, ""))
    return edits


def with_space_before(bindings: Bindings, i: int) -> int:
    """Where the white space before a token starts. A line comment keeps its line end."""
    tokens = bindings.parsed.tokens
    start = tokens[i - 1].end + 1
    gap = bindings.sql[start : tokens[i].start]
    kept = gap.rstrip(WHITE_SPACE)
    if kept and (comments := lex(gap, bindings.dialect, comments=True)):
        last = comments[-1]
        if not last.text.startswith("/*") and (line_end := LINE_END.match(gap, last.end)):
            return start + max(line_end.end(), len(kept))
    return start + len(kept)
