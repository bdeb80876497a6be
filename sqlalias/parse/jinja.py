"""Reads a Jinja template as the plain scripts that it could become: one a choice of branches."""

import re
from collections.abc import Iterator
from itertools import product

from sqlalias.dialects import Dialect
from sqlalias.edits import BLANK, Edit, apply
from sqlalias.parse.jinja_tags import (
    RELATION,
    Macros,
    Spelled,
    Tag,
    find_tags,
    read_macros,
    spelled_in_code,
    spelled_in_sql,
    with_macros,
)
from sqlalias.parse.lexer import MASK, comment_pattern
from sqlalias.parse.pieces import Definition, Piece, Place, Query, Template, Unreadable
from sqlalias.parse.script import read_script

ALL_COMBINATIONS_UP_TO = 4
MAX_READINGS = 200
ENCLOSING = frozenset("macro call snapshot test materialization docs".split())
EXPECT_A_VALUE = frozenset(
    """select distinct from join where and or not on by as then else when case in is like ilike
    between into update table view set having qualify limit offset interval using top exists zone
    values over delete merge""".split()
)
SET_WORDS = ("union", "all", "intersect", "except")
AFTER_A_VALUE = EXPECT_A_VALUE | {
    *SET_WORDS,
    *"left right inner full cross group order end".split(),
}
TWO_TOKENS = re.compile(r"\s*(\w+|\S)\s*(\w+|\S|)")
NEXT_TOKEN = re.compile(r"(\s*)(\w+|\S)?([.(])?")
GLUED = re.compile(rf"(?<=\w){BLANK}+(?=\w)")
SILENT = re.compile(r"(?:config|log|print|return|exceptions\.\w+)\s*\(")
# A loop is read as its only turn, so what goes between turns is not there.
SEPARATOR = re.compile(
    r"""(?:'[^']*'|"[^"]*") *if not loop\.(?:first|last)(?: else (?:''|""))?"""
    r"""|(?:''|"") *if loop\.(?:first|last) else (?:'[^']*'|"[^"]*")"""
)
ONLY_GROUPS = re.compile(r"dbt_utils\.group_by\s*\(")
CLAUSE = re.compile(r"'[^']*'|[();]|\b(?:with|select|from|where|group|having|qualify|order)\b")
Conditions = dict[str, bool]


def read_template(text: str, dialect: Dialect, macros: Macros) -> Iterator[Piece]:
    """Pieces in order. Queries that overlap are readings of one statement."""
    tags = list(find_tags(text))
    template = _Template(text, tags, dialect)
    choices = template.choices()
    if len(choices) + len(template.blocks) > MAX_READINGS:
        reason = f"the template has more than {MAX_READINGS} branches and blocks"
        return iter([Unreadable(text, Place(0), reason)])
    readings = [template.reading(choice) for choice in choices]
    readings += [template.reading({}, block) for block in sorted(template.blocks)]
    spelled = template.spelled() | spelled_in_sql(template.never_read())
    spelled = with_macros(spelled, {**read_macros(text), **macros})
    facts = Template(
        template.relations, spelled.words, spelled.qualifiers, frozenset(template.hidden)
    )
    unfinished = any(tag.word == "include" for tag in tags)
    pieces: dict[tuple[int, int, str], Piece] = {}
    for reading in dict.fromkeys(readings):
        for piece in read_script(reading, dialect):
            if isinstance(piece, Query):
                piece = piece._replace(template=facts, unfinished=unfinished)
            elif isinstance(piece, Definition) and piece.query:
                piece = piece._replace(query=piece.query._replace(template=facts))
            pieces.setdefault((piece.place.offset, isinstance(piece, Query), piece.sql), piece)
    return iter(piece for _, piece in sorted(pieces.items(), key=lambda item: item[0]))


def _truth(condition: str, choice: Conditions) -> bool:
    negated, plain = _plain(condition)
    return negated != (
        plain in ("loop.first", "loop.last") or choice.get(plain, choice.get("", True))
    )


def _plain(condition: str) -> tuple[bool, str]:
    condition = " ".join(condition.split())
    negated = condition.startswith("not ") and " " not in condition[4:]
    return negated, condition[4:] if negated else condition


def _follow_clauses(clauses: list[str], code: str) -> None:
    for word in CLAUSE.findall(code.lower().replace("distinct from", "")):
        if word == "(":
            clauses.append("brackets" if clauses[-1] not in ("", "with", "from") else "")
        elif word == ")":
            del clauses[max(len(clauses) - 1, 1) :]
        elif word == ";":
            clauses[:] = [""]
        elif word.isalpha() and (word != "with" or not clauses[-1]):
            clauses[-1] = word


class _Template:
    def __init__(self, text: str, tags: list[Tag], dialect: Dialect) -> None:
        self.text = text
        self.tags = tags
        self.comments = re.compile(comment_pattern(dialect), re.DOTALL)
        self.relations: dict[int, tuple[str, ...]] = {}
        self.hidden: set[int] = set()
        self.blocks = {i for i, tag in enumerate(tags) if tag.word == "set" and "=" not in tag.code}
        """{% set x %}...{% endset %} holds SQL of its own."""
        self._read: set[int] = set()

    def choices(self) -> list[Conditions]:
        tests = (_plain(tag.code)[1] for tag in self.tags if tag.word in ("if", "elif"))
        names = [name for name in dict.fromkeys(tests) if name not in ("loop.first", "loop.last")]
        if len(names) <= ALL_COMBINATIONS_UP_TO:
            return [
                dict(zip(names, values)) for values in product((True, False), repeat=len(names))
            ]
        choices: dict[frozenset[tuple[str, bool]], Conditions] = {}
        path: list[list[tuple[str, bool]]] = []
        for tag in self.tags:
            negated, name = _plain(tag.code)
            if tag.word in ("if", "for"):
                path.append([])
            if tag.word in ("elif", "else") and path and path[-1]:
                path[-1][-1] = (path[-1][-1][0], not path[-1][-1][1])
            if tag.word in ("if", "elif") and path:
                path[-1].append((name, not negated))
            if tag.word in ("endif", "endfor") and path:
                path.pop()
            elif tag.word in ("if", "elif", "else") and len(choices) <= MAX_READINGS:
                choice = dict(step for steps in path for step in steps)
                choices[frozenset(choice.items())] = choice
        return [{"": True}, {"": False}, *choices.values()]

    def reading(self, choice: Conditions, block: int | None = None) -> str:
        """The script for one choice, with everything else blanked; or one set block alone."""
        edits: list[Edit] = []
        expressions: list[Tag] = []
        levels: list[
            list[bool]
        ] = []  # For each open block: is it shown, and is it too late for that?
        position, inside = 0, block is None
        for i, tag in enumerate([*self.tags, Tag(len(self.text), len(self.text), "{#", "")]):
            shown = inside and (not levels or levels[-1][0])
            start = tag.start if shown else position
            if shown and block is None:
                self._read.add(i)
            ends_statement = shown and tag.word.removeprefix("end") in ENCLOSING
            edits.append((start, tag.end, (";" * ends_statement).ljust(tag.end - start, BLANK)))
            if shown and tag.word == "{{":
                expressions.append(tag)
            position = tag.end
            if i == block:
                inside, levels = True, []
            elif block is not None and tag.word == "endset" and not levels:
                inside = False
            else:
                self._follow(tag, levels, choice, i in self.blocks)
        script = apply(self.text, edits)
        return GLUED.sub(lambda glued: MASK * len(glued[0]), self._fill(script, expressions))

    def _follow(
        self, tag: Tag, levels: list[list[bool]], choice: Conditions, is_block: bool
    ) -> None:
        if tag.word in ("if", "for") or is_block:
            shown = not is_block and (tag.word == "for" or _truth(tag.code, choice))
            is_in_sight = not levels or levels[-1][0]
            levels.append([shown and is_in_sight, shown or not is_in_sight])
        elif tag.word in ("elif", "else") and levels:
            shown = not levels[-1][1] and (tag.word == "else" or _truth(tag.code, choice))
            levels[-1] = [shown, shown or levels[-1][1]]
        elif tag.word in ("endif", "endfor", "endset") and levels:
            levels.pop()

    def _fill(self, script: str, expressions: list[Tag]) -> str:
        """Gives each expression a stand-in of the kind that its place calls for."""
        code = self.comments.sub(lambda comment: " " * len(comment[0]), script)
        edits, before, position = [], "", 0
        clauses = [""]  # The clause that we are in, for each open bracket.
        for tag in expressions:
            _follow_clauses(clauses, code[position : tag.start])
            before = before + code[position : tag.start].replace(BLANK, " ")
            before = before.rstrip()[-60:] + " " * before[-1:].isspace()
            stand_in = self._stand_in(tag, before, NEXT_TOKEN.match(code, tag.end), clauses[-1])
            size = tag.end - tag.start
            stand_in = stand_in.replace("?", MASK * (size - len(stand_in) + 1)).ljust(size, BLANK)
            edits.append((tag.start, tag.end, stand_in if len(stand_in) == size else MASK * size))
            before, position = before + stand_in, tag.end
        return apply(script, edits)

    def _stand_in(self, tag: Tag, before: str, after: re.Match[str] | None, clause: str) -> str:
        if relation := RELATION.fullmatch(tag.code):
            names = tuple(name for name in relation.groups()[1:] if name)
            self.relations[tag.start] = names[-1:] if relation[1] == "ref" else names
            return "?"
        if SILENT.match(tag.code) or SEPARATOR.fullmatch(tag.code):
            return ""
        tokens = TWO_TOKENS.match(before.lower()[::-1])
        earlier, last = (tokens[2][::-1], tokens[1][::-1]) if tokens else ("", ";")
        gap, following = (after[1], (after[2] or "").lower()) if after else ("", "")
        if (before[-1:].isalnum() or before[-1:] in ("_", ".", "'", '"')) or (
            following in "._'" and following and not gap
        ):
            return "?"
        if (last in SET_WORDS and earlier != "select") or (
            (earlier, last) == ("as", "(") and following in (")", *SET_WORDS)
        ):
            return "select ?"
        if clause == "with" and last in ("with", "recursive", ","):
            if following in ("as", "("):
                return "?"
            names_another = following != "select" and following.isidentifier()
            return "" if names_another else f"? as(select {MASK})"
        if clause == "with" and last == ")" and following in ("", ";", ")", *SET_WORDS):
            return "select ?"
        if last == "case" and following == "end":
            return "when ? then 0"
        if last == ";" and following in SET_WORDS:
            return "select ?"
        is_operand = (last[0].isalnum() or last[0] in "_)]'\"`") and last not in EXPECT_A_VALUE
        is_operand |= last == "*" and earlier in ("select", ",", ".")
        stands_apart = "\n" in gap or bool(after and after[3])
        starts_item = stands_apart and following.isidentifier() and following not in AFTER_A_VALUE
        if is_operand and (following[:1].isdigit() or following == "'"):
            return "="
        if last != ";" and not is_operand and not (starts_item and last in (",", "select", "(")):
            return "?"
        if clause == "select" and last != ";" and (starts_item or following in (",", "from")):
            return ",?" if not starts_item else ",?," if is_operand else "?,"
        if clause in ("", "with", "select", "from") and not ONLY_GROUPS.match(tag.code):
            self.hidden.add(tag.start)
        return ""

    def spelled(self) -> Spelled:
        spelled = Spelled()
        for tag in self.tags:
            if tag.word == "macro":  # Whatever its callers pass can reach its SQL.
                name = tag.code.partition("(")[0].strip().rpartition("__")[2]
                spelled |= Spelled(calls=frozenset([f"({name}"]))
            elif tag.word not in ("if", "elif") and not SILENT.match(tag.code):
                spelled |= spelled_in_code(tag.code)
        return spelled

    def never_read(self) -> str:
        """Text that is in no reading of the main script, such as a set block's."""
        ends = [0, *(tag.end for tag in self.tags)]
        return " ".join(
            self.text[ends[i] : tag.start] for i, tag in enumerate(self.tags) if i not in self._read
        )
