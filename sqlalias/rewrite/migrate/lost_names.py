"""Old column names that no reference accounts for, as the parser or the resolver lost them."""

from sqlglot import exp

from sqlalias.parse.tree import Parsed
from sqlalias.resolve.non_columns import KEYWORD_ARGUMENTS
from sqlalias.rewrite.migrate.draft import Draft
from sqlalias.source import Span


def check_lost_names(draft: Draft) -> None:
    bindings, parsed = draft.bindings, draft.bindings.parsed
    for start, source in bindings.strays.items():
        if source in draft.qualifiers or draft.alters_columns(source):
            message = "the parser does not show how this name is used"
            draft.block(Span(start, start + 1), "unreadable", message)
    names = {key.lower() for change in draft.table_changes.values() for key in change.columns}
    if not (places := parsed.places_of(names - KEYWORD_ARGUMENTS)):
        return
    seen = {ref.name_start for ref in bindings.references}
    for i in places:
        if parsed.starts[i] not in seen and _may_be_column(parsed, i, draft.dialect.name_quotes):
            message = "the parser does not show whether this is a column"
            draft.block(parsed.span(i), "unreadable", message)


def _may_be_column(parsed: Parsed, i: int, name_quotes: str) -> bool:
    """The tree has it as one, or lacks it although it is an argument."""
    before, word, after = parsed.word(i - 1), parsed.word(i), parsed.word(i + 1)
    is_string = "'" in (word[0], word[-1]) or (word[0] == '"' and '"' not in name_quotes)
    if is_string or before in ("AS", ".", "FROM", "JOIN") or after == ".":
        return False
    if (identifier := parsed.identifiers.get(parsed.starts[i])) is None:
        return before in ("(", ",") and after in (",", ")")
    is_parameter = identifier.find_ancestor(exp.Return)  # Of a function that WITH defines.
    return type(identifier.parent) is exp.Column and not is_parameter
