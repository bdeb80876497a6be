"""Schemas as tools and people write them. Each sample's name starts with its dialect."""

from pathlib import Path

import pytest

from sqlalias.catalog.schemas import SchemaText, read_schema
from sqlalias.diagnostics import UnusableError
from sqlalias.dialects import dialect_named
from sqlalias.engine.api import Project
from sqlalias.project.schemas import load_schema
from sqlalias.resolve.statement import result_of

SAMPLES = Path(__file__).parent / "samples"
SHOP = {"orders": ["id", "customer_id", "total"], "customers": ["id", "prénom"]}
EXPECTED = {
    "postgres-dump.sql": {
        "scratch": ["a"],
        "shop.customers": ["id", "Full Name", "key", "tags"],
        "shop.orders": ["id", "customer_id", "total"],
        "shop.old_orders": ["id", "customer_id", "total"],
        "shop.members": ["id", "Full Name", "key", "tags", "level"],
        "shop.sums": ["customer_id", "spent"],
    },
    "mysql-dump.sql": {"customers": ["id", "key", "kind"], "kinds": ["kind", "n"]},
    "tsql-ssms.sql": {
        "dbo.Order Lines": ["Id", "Guid", "Note", "Qty", "Twice"],
        "dbo.Stock": ["Sku", "Rack", "Bin", "Aisle"],
        "dbo.Racks": ["Rack", "Skus"],
    },
    "oracle-export.sql": {"SHOP.ORDERS": ["ID", "TOTAL", "Note", "made"]},
    "postgres-flyway": {name: ["id", "full_name", "email"] for name in ("customers", "contacts")},
    "postgres-columns.csv": {f"app.shop.{name}": columns for name, columns in SHOP.items()},
    "postgres-tables.yaml": {f"shop.{name}": columns for name, columns in SHOP.items()},
    "snowflake-catalog.json": {"APP.SHOP.ORDERS": ["ID", "TOTAL"], "RAW.EVENTS": ["Payload"]},
}


def sample(name):
    return load_schema([str(SAMPLES / name)], dialect_named(name.partition("-")[0]))


def read(text, origin="schema.sql", dialect="postgres"):
    return read_schema([SchemaText(origin, text)], dialect_named(dialect), result_of)


def columns_of(catalog):
    return {table.name: [column.name for column in table.shape.columns] for table in list(catalog)}


@pytest.mark.parametrize("name", EXPECTED)
def test_every_table_and_column_is_found(name):
    catalog = sample(name)
    assert columns_of(catalog) == EXPECTED[name]
    assert not any(table.shape.is_open for table in catalog)


@pytest.mark.parametrize(
    ("name", "table", "keys"),
    [
        ("postgres-dump.sql", "customers", [{"id"}]),
        ("mysql-dump.sql", "customers", [{"id"}, {"key"}]),
        ("tsql-ssms.sql", "[Order Lines]", [{"id"}]),
        ("oracle-export.sql", "orders", [{"ID"}]),
        ("postgres-flyway", "customers", [{"id"}]),
    ],
)
def test_unique_keys(name, table, keys):
    assert sample(name).find((table,)).shape.unique_keys == keys


@pytest.mark.parametrize(
    ("one", "other", "same"),
    [
        ("integer", "int4 not null", True),
        ("character varying(5)", "VARCHAR (5)", True),
        ("text", "text[]", False),
        ("numeric(5,2)", "numeric(6,2)", False),
        ("text", 'text collate "C"', False),
    ],
)
def test_types_compare_by_meaning(one, other, same):
    a, b = read(f"create table t (a {one}, b {other})").find(("t",)).shape.columns
    assert (a.type == b.type) is same


@pytest.mark.parametrize(
    ("dialect", "change", "columns"),
    [
        ("mysql", "alter table t add c int first", ["c", "a", "b"]),
        ("mysql", "alter table t add c int after a, change b d int", ["a", "c", "d"]),
        ("mysql", "alter table t add key (a), drop index b", ["a", "b"]),
        ("postgres", "alter table if exists only t drop column if exists a", ["b"]),
        ("postgres", "create table if not exists t (c int)", ["a", "b"]),
        ("postgres", "-- migrate:down\nalter table t drop a", ["a", "b"]),
        ("tsql", "alter table t with check add constraint c check (a > 0)", ["a", "b"]),
        ("oracle", "alter table t rename column a to c", ["c", "b"]),
        ("snowflake", "alter table t drop column a", ["b"]),
    ],
)
def test_later_statements_change_a_table(dialect, change, columns):
    catalog = read(f"create table t (a int, b int);\n{change};", dialect=dialect)
    assert columns_of(catalog) == {"t": columns}


@pytest.mark.parametrize(
    "text",
    [
        "TABLE_NAME;COLUMN_NAME\nt;a\nt;b\n",
        "Columns of t\n\nTable Name\tColumn Name\nt\ta\n\nt\tb\n",
        " table_name | column_name\n------------+------------\n t | a\n t | b\n(2 rows)\n",
        "\ufeffcolumn_name,ordinal_position,table_name\r\nb,10,t\r\na,9,t\r\n",
    ],
)
def test_csv_as_clients_and_spreadsheets_save_it(text):
    assert columns_of(read(text, "schema.csv")) == {"t": ["a", "b"]}


def test_accents_are_composed():
    assert columns_of(read("t: [pre\u0301nom]", "schema.yaml")) == {"t": ["pr\xe9nom"]}


def test_yaml_words_are_names():
    assert columns_of(read("on: [no, 007, null]", "schema.yaml")) == {"on": ["no", "007", "null"]}


@pytest.mark.parametrize(
    ("origin", "text", "message"),
    [
        ("a.sql", "select 1", "a.sql: this schema defines no table"),
        ("a.sql", "\ncreate table t (a int, b numeric(5)", "a.sql:2: a bracket in table t"),
        ("a.csv", "name,kind\na,b", "a.csv:1: no header row"),
        ("a.csv", "table_name,column_name,data_type\nt,,int", "a.csv:2: this row lacks"),
        ("a.csv", "table,column,position\nt,a,2\nt,b,", "a.csv:3: this row has no position"),
        ("a.csv", "table,column,position\nt,a,NaN", "a.csv:2: `NaN` is no position"),
        ("a.yaml", "t: [a]\nu: a", "a.yaml:2: `u` must be"),
        ("a.yaml", "t:\n\t- a", "a.yaml:2: this is not YAML"),
        ("a.json", '{\n"t": [', "a.json:2: this is not JSON"),
        ("a.json", "1" * 5000, "a.json:1: the file must be"),
        (
            "a.json",
            '{"metadata": {}, "nodes": {"a": {"metadata": {}, "columns": {}}}}',
            "a.json:1: this is not dbt's catalog.json",
        ),
    ],
)
def test_an_unusable_schema_is_refused_with_its_line(origin, text, message):
    with pytest.raises(UnusableError) as error:
        read(text, origin)
    assert str(error.value).startswith(message)


QUERY = "select a, b from t, u"


@pytest.mark.parametrize(
    "definitions",
    [
        ["create view t as select a from v", "create table v (a int)", "create table u (b int)"],
        ["alter table t add a int", "create table t (c int)", "create table u (b int)"],
        ["alter table t rename to old_t; create table t (a int)", "create table u (b int)"],
        ["create table t (a int); drop table t", "select 1 as b into u"],
    ],
)
def test_tables_are_learned_from_the_inputs_in_any_order(definitions):
    files = {"query.sql": QUERY, **{f"{n}.sql": text for n, text in enumerate(definitions)}}
    outcome = Project(files, dialect="postgres").dealias()["query.sql"]
    assert outcome.text == "select t.a, u.b from t, u"


def test_a_table_that_is_made_again_after_a_rename_is_known():
    files = {"1.sql": "alter table t rename to old_t; create table t (a int)"}
    files["2.sql"] = "select a from t, unknown"
    assert Project(files, dialect="postgres").dealias()["2.sql"].text.startswith("select t.a ")
