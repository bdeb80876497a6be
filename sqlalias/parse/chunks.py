"""Cuts a script where its client would: at semicolons, GO, `/` and DELIMITER's terminator."""

import re
from array import array
from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple

from sqlalias.dialects import Dialect
from sqlalias.parse.lexer import (
    DOLLAR_TAG,
    comment_pattern,
    name_pattern,
    opaque_pattern,
    quoted_name_pattern,
    string_pattern,
)

LINE = r"[^\n]*"
GO = r"(?i:go)(?:[ \t]+\d+)?[ \t;]*(?:--[^\n]*)?\r?(?=\n|\Z)"
SLASH = r"/[ \t]*\r?(?=\n|\Z)"
FULL_STOP = r"\.[ \t]*\r?(?=\n|\Z)"
SQLPLUS_WORDS = (
    r"rem(?:ark)?|pro(?:mpt)?|spo(?:ol)?|conn(?:ect)?|disconnect|whenever|def(?:ine)?|undef(?:ine)?"
    r"|col(?:umn)?|show?|acc(?:ept)?|pause|host|quit|ttitle|btitle|break|compute|clear|start"
    r"|var(?:iable)?|print|desc(?:ribe)?|timing|exit|set(?![ \t]+(?:transaction|role|constraint))"
)
# Commands that take the rest of their line, where a statement could start.
COMMANDS = {
    "psql": rf"\\{LINE}",
    "mysql": rf"\\{LINE}|(?i:source|use)[ \t]+[^\n;]*",
    "sqlcmd": rf":(?i:setvar|r|connect|on|out|error|exit|quit|reset|list)\b{LINE}|!!{LINE}",
    "sqlplus": rf"[@!]{LINE}|{FULL_STOP}|(?i:{SQLPLUS_WORDS})(?=[\s;]|\Z){LINE}",
    "sqlite": rf"\.[a-z]{LINE}",
    "snowsql": rf"!{LINE}|(?i:put|get)[ \t]+['@f]{LINE}",
}
BATCH_ENDS = {"sqlcmd": GO, "sqlplus": SLASH}
DELIMITER = re.compile(r"(?i:delimiter)[ \t]+(\S+)")
COPY_FROM_STDIN = re.compile(r"(?is)\\?copy\b.*\bfrom\s+stdin\b")
END_OF_COPY = re.compile(r"\n\\\.\r?(?=\n|\Z)")
SELECT = re.compile(r"(?i)\bselect\b")


class Chunk(NamedTuple):
    start: int
    end: int
    ends_batch: bool = False
    """What follows knows none of its variables."""
    repeats: Sequence[int] | None = None
    """For rows of data: the chunk is their INSERT's head, which recurs this much further on."""
    surplus_rows: tuple[int, int] | None = None
    """Rows of data after the first, in a statement that goes on after them."""


@cache
def _compiled(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern, re.DOTALL)


def _clients(table: dict[str, str], dialect: Dialect) -> str:
    return "|".join(table[client] for client in sorted(dialect.clients & table.keys())) or "(?!)"


@cache
def _opening(dialect: Dialect) -> re.Pattern[str]:
    """Matches the space before a statement, and a client command if one comes first."""
    space = rf"(?>[\s\ufeff]+|{comment_pattern(dialect)})*+"
    batch_end, command = _clients(BATCH_ENDS, dialect), _clients(COMMANDS, dialect)
    return _compiled(f"{space}(?:(?P<batch_end>{batch_end})|(?P<command>{command}))?")


@cache
def _stops(dialect: Dialect, delimiter: str) -> re.Pattern[str]:
    """An empty group closes each alternative, so that searches skip to their first characters."""
    forms = [f"{re.escape(delimiter)}(?P<end>)", opaque_pattern(dialect)]
    if dialect.dollar_quotes:
        forms.append(rf"\$(?<![\w$]\$){DOLLAR_TAG[2:]}(?P<tag>)")
    if dialect.clients & {"psql", "mysql"}:
        forms.append(r"\\(?=[a-zA-Z])(?P<backslash>)")
    lines = _clients(BATCH_ENDS, dialect)
    if "sqlplus" in dialect.clients:  # Both end a statement without running it.
        lines += rf"|{FULL_STOP}|(?<=\n)@"
    if dialect.optional_semicolons:
        lines += r"|:(?i:setvar|r)\b|(?i:insert)[ \t][^\n]*?\b(?i:values)\b(?P<data>)"
    if lines != "(?!)":
        forms.append(rf"\n(?=[ \t]*(?:{lines}))(?P<line>)")
    return _compiled("|".join(forms))


@cache
def _insert_head(dialect: Dialect) -> re.Pattern[str]:
    verb = r"(?i:(?:insert|replace)(?:\s+(?:ignore|or\s+\w+))?(?:\s+into)?)"
    columns = rf"\((?:[\w\s,]++|{quoted_name_pattern(dialect)})*+\)"
    return _compiled(rf"{verb}\s+{name_pattern(dialect)}\s*(?:{columns}\s*)?(?i:values?)\s*(?=\()")


@cache
def _rows(dialect: Dialect) -> tuple[re.Pattern[str], re.Pattern[str], re.Pattern[str]]:
    """One row; rows in a list; and rows that hold only literals, which need no closer look."""
    string, comment = string_pattern(dialect), comment_pattern(dialect)
    row = rf"""\((?:[^()'"]++|{string})*+\)"""
    for _ in range(3):
        row = rf"""\((?:[^()'"]++|{string}|{row})*+\)"""
    literals = rf"(?:[-+\d\s,.()]++|(?i:null|true|false|default|[nexb](?=')|0x\w*)|{string})*+"
    rows = rf"{row}(?:\s*+,(?:\s++|{comment})*+{row})*+"
    return _compiled(row), _compiled(rows), _compiled(literals)


class Chunker:
    def __init__(self, text: str, dialect: Dialect) -> None:
        self.text = text
        self.dialect = dialect
        self.delimiter = ";"
        self.in_block = False
        """Inside a routine, words such as EXIT and SET are not the client's."""

    def __iter__(self) -> Iterator[Chunk]:
        text, position = self.text, 0
        while opening := _opening(self.dialect).match(text, position):
            command = opening.lastgroup
            start = opening.start(command) if command else opening.end()
            if start == len(text):
                return
            if command == "batch_end":
                yield Chunk(start, start, ends_batch=True)
                position = opening.end()
            elif command and not self.in_block:
                position = opening.end()
                if text[start : start + 5].lower() == "\\copy":
                    yield Chunk(start + 1, position)
                elif text[start : start + 3].lower() == "use":
                    yield Chunk(start, position)
                position = self._after_copy_data(start, position)
            elif "mysql" in self.dialect.clients and (custom := DELIMITER.match(text, start)):
                self.delimiter, position = custom[1], custom.end()
            else:
                chunk, position = self._statement(start)
                yield chunk
                position = self._after_copy_data(start, position)

    def _after_copy_data(self, start: int, end: int) -> int:
        if self.text[start] not in "cC\\" or not COPY_FROM_STDIN.match(self.text, start, end):
            return end
        closing = END_OF_COPY.search(self.text, end)
        return closing.end() if closing else len(self.text)

    def _statement(self, start: int) -> tuple[Chunk, int]:
        text = self.text
        head = None
        if text[start] in "iIrR" and not self.in_block:
            head = _insert_head(self.dialect).match(text, start)
        if head is None or (rows_end := self._end_of_rows(head.end())) is None:
            end, after = self._end_of_statement(start)
            if text[start] in "cC" and "rule" in text[start : start + 24].lower().split():
                end, after = self._end_of_rule(start, end, after)
            return Chunk(start, end, self.delimiter != ";"), after
        if (following := self._after_data(rows_end)) is not None:
            return self._run_of_data(head, following)
        first_row = _rows(self.dialect)[0].match(text, head.end())
        end, after = self._end_of_statement(rows_end)
        surplus = (first_row.end() - start, rows_end - start) if first_row else None
        return Chunk(start, end, surplus_rows=surplus), after

    def _end_of_rule(self, start: int, end: int, after: int) -> tuple[int, int]:
        """A rule's brackets may hold several statements."""
        depth = 0
        while True:
            code = _compiled(opaque_pattern(self.dialect)).sub("", self.text[start:end])
            depth += code.count("(") - code.count(")")
            if depth <= 0 or after == end:
                return end, after
            start = after
            end, after = self._end_of_statement(start)

    def _end_of_rows(self, start: int) -> int | None:
        """None unless these are rows of data, which hold no query."""
        _, rows, literals = _rows(self.dialect)
        if not (match := rows.match(self.text, start)):
            return None
        end = match.end()
        if literals.fullmatch(self.text, start, end) or not SELECT.search(self.text, start, end):
            return end
        code = _compiled(string_pattern(self.dialect)).sub("", match[0])
        return None if SELECT.search(code) else end

    def _after_data(self, position: int) -> int | None:
        """Where the next statement starts, if this one ends with its rows."""
        terminator = re.escape(self.delimiter)
        if self.dialect.optional_semicolons:
            terminator += r"|(?=(?i:insert|go|set|print)\b)"
        ending = _compiled(rf"\s*+(?:{terminator}|\Z)\s*+").match(self.text, position)
        return ending.end() if ending else None

    def _run_of_data(self, head: re.Match[str], position: int) -> tuple[Chunk, int]:
        """A dump repeats one head a million times; it is read once."""
        repeats, spelled = array("q"), head[0]
        while (
            self.text.startswith(spelled, position)
            and (rows_end := self._end_of_rows(position + len(spelled))) is not None
            and (after := self._after_data(rows_end)) is not None
        ):
            repeats.append(position - head.start())
            position = after
        return Chunk(head.start(), head.end(), repeats=repeats), position

    def _end_of_statement(self, position: int) -> tuple[int, int]:
        """Where its text ends, and where to read on."""
        text, start, search = self.text, position, _stops(self.dialect, self.delimiter).search
        while stop := search(text, position):
            position, kind = stop.end(), stop.lastgroup
            if kind == "end":
                return stop.start(), position
            if kind == "tag":
                closing = text.find(stop[0], position)
                position = position if closing < 0 else closing + len(stop[0])
            elif kind and stop.start() > start and self._is_boundary(stop):
                return stop.start(), stop.start()
        return len(text), len(text)

    def _is_boundary(self, stop: re.Match[str]) -> bool:
        if stop.lastgroup == "backslash" or stop.groupdict().get("data") is None:
            return True
        at_margin = _insert_head(self.dialect).match(self.text, stop.end())
        return at_margin is not None and not self.in_block
