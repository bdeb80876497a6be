"""`check` for one text: the plan of `dealias`, reported and not applied."""

from collections.abc import Collection, Iterator
from typing import TYPE_CHECKING

from sqlalias.diagnostics import Note, did_you_mean
from sqlalias.dialects import unquote
from sqlalias.engine.alias_scan import lacks_table_aliases
from sqlalias.engine.dealias import plan_readings
from sqlalias.engine.knowledge import Knowledge
from sqlalias.engine.ledger import Ledger
from sqlalias.engine.outcome import DEFAULT_RULES, Outcome
from sqlalias.engine.statements import Statement, unreadable_piece
from sqlalias.parse.pieces import Unreadable
from sqlalias.parse.tree import Parsed
from sqlalias.resolve.bindings import Bindings, Kind, Meaning
from sqlalias.rewrite.aliases import unneeded_aliases
from sqlalias.rewrite.columns import unknown_column
from sqlalias.rewrite.dealias import Dealiasing
from sqlalias.rewrite.plan import BARE_COLUMN, IMPLICIT_JOIN, TABLE_ALIAS, Fix

if TYPE_CHECKING:
    from sqlalias.maps.changes import Changes

RUN_DEALIAS = "run `sqlalias dealias --write`"
MESSAGES = {
    TABLE_ALIAS: "`{found}` is an alias of {subject} that is not needed",
    BARE_COLUMN: "`{found}` lacks its table: {subject}.{found}",
    IMPLICIT_JOIN: "this join with {subject} could say ON",
}


def check(
    text: str,
    path: str,
    knowledge: Knowledge,
    rules: Collection[str] = DEFAULT_RULES,
    changes: "Changes | None" = None,
) -> Outcome:
    ledger = Ledger(text, path, knowledge)
    only_aliases = set(rules) <= set(DEFAULT_RULES)
    for item in ledger:
        if isinstance(item, Unreadable) and "unreadable" in rules:
            ledger.note(item.place, unreadable_piece(item))
        if not isinstance(item, Statement) or item.query.unfinished:
            continue
        if only_aliases and (item.query.repeats is not None or _is_free_of_aliases(item)):
            continue
        if not item.readings and "unreadable" in rules:
            query, note = item.unreadable_note()
            ledger.note(query.place, note._replace(subject=" ".join(query.sql.lower().split()[:3])))
        for bindings, note in _findings(ledger, item, rules, only_aliases):
            ledger.note(bindings.query.place, note)
    if changes:
        from sqlalias.engine.old_names import find_old_names

        find_old_names(ledger, changes)
    return ledger.outcome(text)


def _is_free_of_aliases(statement: Statement) -> bool:
    return all(
        isinstance(parsed, Parsed) and lacks_table_aliases(parsed) for parsed in statement.parsed
    )


def _findings(
    ledger: Ledger, statement: Statement, rules: Collection[str], only_aliases: bool
) -> Iterator[tuple[Bindings, Note]]:
    if only_aliases and len(statement.readings) == 1 and not ledger.ignores:
        # Deciding on the aliases is enough; their edits are not needed.
        bindings = statement.readings[0]
        naming = Dealiasing(bindings).naming
        for source, alias in unneeded_aliases(bindings, naming) if TABLE_ALIAS in rules else ():
            fix = Fix(TABLE_ALIAS, alias.start, alias.end, naming.qualifier(source), ())
            yield bindings, _finding(bindings, fix)
        return
    for plan, fixes in plan_readings(ledger, statement):
        bindings = plan.bindings
        yield from ((bindings, _finding(bindings, fix)) for fix in fixes if fix.rule in rules)
        if BARE_COLUMN in rules:
            for note in plan.notes():
                if note.code == "ambiguous-column":
                    yield bindings, note._replace(code=BARE_COLUMN)
        if "unknown-name" in rules:
            yield from ((bindings, note) for note in _unknown_names(ledger, bindings))


def _finding(bindings: Bindings, fix: Fix) -> Note:
    found, table = bindings.sql[fix.start : fix.end], unquote(fix.subject)
    message = MESSAGES[fix.rule].format(found=found, subject=table)
    subject = table if fix.rule == IMPLICIT_JOIN else f"{table} {unquote(found)}"
    return Note(fix.start, fix.end, fix.rule, message, RUN_DEALIAS, True, subject.lower())


def _unknown_names(ledger: Ledger, bindings: Bindings) -> Iterator[Note]:
    hint = "correct the name, or bring the schema up to date"
    for source in bindings.sources:
        table = source.table
        if source.kind is not Kind.TABLE or not table or table.steps or not source.name:
            continue
        if not table.is_system and not source.is_templated:
            known = (unquote(other.path[-1]) for other in ledger.knowledge.catalog)
            message = f"the schema has no table `{table.name}`{did_you_mean(table.keys[-1], known)}"
            yield Note(*source.span, "unknown-name", message, hint, subject=table.name.lower())
    for ref in bindings.references:
        is_missing = ref.meaning is Meaning.COLUMN and ref.column is None and ref.merge is None
        is_value = bindings.spelling(ref).lower() in bindings.dialect.non_columns
        if (is_missing or ref.meaning is Meaning.UNKNOWN) and not is_value:
            yield unknown_column(bindings, ref)._replace(code="unknown-name")
