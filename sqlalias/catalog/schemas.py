"""Reads schema files of every format into one catalog."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from sqlalias.catalog.ddl import DdlReader, ResultOf
from sqlalias.catalog.inputs import definitions_in
from sqlalias.catalog.model import Catalog
from sqlalias.diagnostics import UnusableError
from sqlalias.dialects import Dialect
from sqlalias.parse.lexer import Tokens
from sqlalias.parse.script import read_script
from sqlalias.source import Lines

LISTINGS = {
    ".csv": "read_csv",
    ".tsv": "read_csv",
    ".json": "read_json",
    ".yaml": "read_yaml",
    ".yml": "read_yaml",
}
SUFFIXES = (".sql", ".ddl", *LISTINGS)


class SchemaText(NamedTuple):
    origin: str
    text: str


def read_schema(
    files: Iterable[SchemaText],
    dialect: Dialect,
    result_of: ResultOf,
    search_path: Sequence[str] = (),
) -> Catalog:
    catalog = Catalog(dialect)
    catalog.search_path = tuple(dialect.keys[dialect.spell(name)] for name in search_path)
    reader, origins = DdlReader(catalog, result_of), []
    for origin, text in files:
        origins.append(origin)
        if listing := LISTINGS.get(origin[origin.rfind(".") :].lower()):
            from unicodedata import normalize

            from sqlalias.catalog import listings

            for table in getattr(listings, listing)(normalize("NFC", text), origin, dialect):
                catalog.add(table)
        else:
            _read_ddl(reader, origin, _without_down_migration(text))
    if origins and catalog.is_empty:
        where = origins[0] + (f" and {len(origins) - 1} more" if len(origins) > 1 else "")
        raise UnusableError(f"{where}: this schema defines no table")
    return catalog


def _read_ddl(reader: DdlReader, origin: str, text: str) -> None:
    for piece in read_script(text, reader.dialect):
        for definition in definitions_in([piece], reader.dialect):
            table, sql = reader.read(definition), definition.sql
            if table and sql.count("(") > sql.count(")") and _is_unclosed(sql, reader.dialect):
                line, _ = Lines(text).locate(piece.place.in_file(0))
                raise UnusableError(
                    f"{origin}:{line}: a bracket in table {table.name} is never closed"
                )


def _is_unclosed(sql: str, dialect: Dialect) -> bool:
    tokens = Tokens(sql, dialect)
    bracket = tokens.find(0, tokens.count, "(")
    return 0 < bracket < tokens.count - 1 and tokens.closer(bracket) == tokens.count


def _without_down_migration(text: str) -> str:
    """dbmate, goose and sql-migrate keep both directions in one file."""
    for marker in ("-- migrate:down", "-- +goose Down", "-- +migrate Down"):
        text = text.partition(marker)[0]
    return text
