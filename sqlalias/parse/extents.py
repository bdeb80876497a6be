"""Where a query starts and ends among the tokens of procedural code."""

from sqlalias.parse.lexer import Tokens

DML = frozenset(("INSERT", "UPDATE", "DELETE", "MERGE", "REPLACE"))
QUERY_WORDS = DML | {"SELECT", "WITH"}
SET_OPERATORS = frozenset(("UNION", "INTERSECT", "EXCEPT", "MINUS"))
# After these, UPDATE and DELETE are a referential action, a privilege, an event or a function.
NOT_A_TARGET = frozenset(
    """CASCADE NO SET RESTRICT CURRENT_TIMESTAMP STATISTICS ON OF OR AS TO , ( ) ; JOIN UNION
    RANGE""".split()
)
# Without semicolons, a statement ends at a word that can only start the next one.
STATEMENT_WORDS = frozenset(
    """ALTER BACKUP BEGIN BREAK BULK CHECKPOINT CLOSE COMMIT CONTINUE CREATE DBCC DEALLOCATE DECLARE
    DENY DROP EXEC EXECUTE GOTO GRANT IF KILL OPEN PRINT RAISERROR RECONFIGURE RESTORE RETURN REVERT
    REVOKE ROLLBACK SAVE TRUNCATE USE WAITFOR WHILE READTEXT WRITETEXT UPDATETEXT SETUSER
    SHUTDOWN""".split()
)
# The first word of each could be an alias.
STATEMENT_PAIRS = {
    ("ENABLE", "TRIGGER"),
    ("DISABLE", "TRIGGER"),
    ("SEND", "ON"),
    ("GET", "CONVERSATION"),
    ("MOVE", "CONVERSATION"),
}
STATEMENT_OPENERS = (";", "THEN", "ELSE", "LOOP", "BEGIN", "DO", ">>")
MODULE_OPTIONS = ("SCHEMABINDING", "VIEW_METADATA", "ENCRYPTION", "RECOMPILE")
CONFLICT_ACTIONS = ("IGNORE", "REPLACE", "ABORT", "FAIL", "ROLLBACK")
OBJECTS = frozenset("TABLE VIEW INDEX PROC PROCEDURE FUNCTION TRIGGER DATABASE SCHEMA".split())


def starts_query(tokens: Tokens, i: int) -> bool:
    word = tokens.word(i)
    if word == "(":
        return _starts_bracketed_operand(tokens, i)
    if word not in QUERY_WORDS or tokens.word(i - 1) == ".":
        return False
    if word == "WITH":
        return _starts_cte(tokens, i + 1)
    if word == "REPLACE":
        opens = i == 0 or tokens.word(i - 1) in STATEMENT_OPENERS
        return tokens.word(i + 1) == "INTO" or (opens and tokens[i + 1].is_name)
    if word == "SELECT":
        return True
    if word == "UPDATE" and (tokens.word(i - 1) in ("FOR", "KEY") or tokens.word(i + 2) == "ON"):
        return False
    if tokens.word(i + 1) == "OR":
        return tokens.word(i + 2) in CONFLICT_ACTIONS
    if word in ("UPDATE", "DELETE") and tokens.word(i + 1) == "(":
        return tokens.word(i + 2) == "SELECT"
    return tokens[i + 1].is_name and tokens.word(i + 1) not in NOT_A_TARGET


def _starts_cte(tokens: Tokens, i: int) -> bool:
    if tokens.word(i) in ("RECURSIVE", "XMLNAMESPACES"):
        return True
    if tokens.word(i) in MODULE_OPTIONS and tokens.dialect.optional_semicolons:
        return False
    after_name = tokens.after(i + 1) if tokens.word(i + 1) == "(" else i + 1
    body = tokens.skip(after_name + 1, "NOT", "MATERIALIZED")
    return tokens[i].is_name and tokens.word(after_name) == "AS" and tokens.word(body) == "("


def _starts_bracketed_operand(tokens: Tokens, i: int) -> bool:
    """(SELECT ...) UNION ... is one query; any other bracket belongs to the code around it."""
    following = tokens.word(tokens.after(i))
    if following not in SET_OPERATORS and following not in ("ORDER", "LIMIT"):
        return False
    return _query_follows(tokens, i)


def end_of_query(tokens: Tokens, start: int, closing_words: tuple[str, ...] = ()) -> int:
    i, open_cases = start, 0
    sequence = _Sequence(tokens) if tokens.dialect.optional_semicolons else None
    while i < tokens.count:
        word = tokens.word(i)
        if tokens.word(i - 1) == ".":
            pass
        elif word == "CASE":
            open_cases += 1
        elif word == "END" and open_cases:
            open_cases -= 1
        elif word in (")", ";") or (
            not open_cases and (word in closing_words or (sequence and sequence.ends_at(i)))
        ):
            return i
        i = tokens.after(i)
    return tokens.count


class _Sequence:
    """Follows the verbs of one statement that may have no semicolon."""

    def __init__(self, tokens: Tokens) -> None:
        self.tokens = tokens
        self.verb = ""
        self.awaited = ""

    def ends_at(self, i: int) -> bool:
        tokens = self.tokens
        word, before = tokens.word(i), tokens.word(i - 1)
        if word in STATEMENT_WORDS or word in ("END", "ELSE"):
            return True
        if (word, tokens.word(i + 1)) in STATEMENT_PAIRS:
            return True
        if word == "WITH" and self.verb and _starts_cte(tokens, i + 1):
            return True
        if word == "(" and not self.verb and before != "AS" and tokens.word(i + 1) == "SELECT":
            self.verb = "SELECT"
        elif word == "FETCH":
            return before not in ("ROW", "ROWS")
        elif word == "THROW":
            return not tokens[i + 1].is_name or tokens[i + 1].text.startswith("@")
        elif word == "VALUES" or (word == "(" and tokens.word(i + 1) == "SELECT"):
            self.awaited = "" if self.awaited == "SELECT" else self.awaited
        elif word == self.awaited != "":
            self.awaited = ""
        elif word in DML - {"REPLACE"} or word in ("SELECT", "SET"):
            return self._is_new_verb(word, before)
        return tokens.word(i + 1) == ":" and tokens[i].is_name  # A label.

    def _is_new_verb(self, word: str, before: str) -> bool:
        if not self.verb:
            self.verb = word
            self.awaited = {"INSERT": "SELECT", "UPDATE": "SET"}.get(word, "")
            return False
        if word == "SELECT":
            return before not in SET_OPERATORS and before != "ALL"
        if word == "MERGE" or (word == "UPDATE" and before == "FOR"):
            return before not in ("FOR", "INNER", "OUTER", "LEFT", "RIGHT", "FULL")
        return not (self.verb == "MERGE" and before in ("THEN", "UPDATE"))


def end_of_definition(tokens: Tokens, start: int) -> int:
    """Where DDL ends. Its own query, after AS, is part of it."""
    if not tokens.dialect.optional_semicolons:
        return tokens.find(start, tokens.count, ";")
    first, i = tokens.word(start), start + 1
    if first in ("GRANT", "REVOKE", "DENY"):
        i = tokens.find(i, tokens.count, "TO", "FROM", ";")
    alters = first == "ALTER"
    while i < tokens.count and (word := tokens.word(i)) != ";":
        before, following = tokens.word(i - 1), tokens.word(i + 1)
        if word == "AS" and first in ("CREATE", "ALTER") and _query_follows(tokens, i + 1):
            return end_of_query(tokens, i + 1)
        if (
            (
                word in ("ALTER", "DROP")
                and (before == "OR" or (alters and following not in OBJECTS))
            )
            or (word == "IF" and following in ("EXISTS", "NOT") and tokens.word(i + 2) not in "(")
            or (word == "GRANT" and following == "OPTION")
        ):
            pass
        elif (
            (word == "SET" and before not in ("DELETE", "UPDATE") and following != "(")
            or word in STATEMENT_WORDS
            or word in ("END", "ELSE", "FETCH")
            or (word != "(" and before != "BULK" and starts_query(tokens, i))
        ):
            return i
        i = tokens.after(i)
    return min(i, tokens.count)


def _query_follows(tokens: Tokens, i: int) -> bool:
    return tokens.word(tokens.skip(i, "(")) in ("SELECT", "WITH")


def end_of_implied_query(tokens: Tokens, start: int) -> int | None:
    """A PL/pgSQL expression is a SELECT without that word, so it may go on with FROM."""
    end = end_of_query(tokens, start, ("THEN", "LOOP", "IF", "ELSIF", "WHILE", "RETURN", ":="))
    at = tokens.find(start, end, "FROM", "EXECUTE", *QUERY_WORDS - {"REPLACE"})
    is_from = start < at < end and tokens.word(at) == "FROM"
    return end if is_from and tokens.word(at - 1) != "DISTINCT" else None
