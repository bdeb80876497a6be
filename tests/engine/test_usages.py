import json

import pytest

import sqlalias
from tests import cli

SCHEMA = "create table orders (id int, total int); create table items (id int, total int);"


def found(sql, name="orders.total", schema=SCHEMA):
    outcome = sqlalias.usages(sql, name, dialect="postgres", schema=schema)
    return [usage.code for usage in (*outcome.usages, *outcome.diagnostics)]


@pytest.mark.parametrize(
    ("sql", "kinds"),
    [
        ("select total from items", []),
        ("select 1 from items where exists (select * from orders)", []),
        ("update orders o set total = o.total + 1", ["write", "read"]),
        ("insert into orders values (1, 2)", ["write"]),
        ("select 1 from orders join items using (total)", ["join"]),
        ("select 1 from orders natural join items", ["join"]),
        ("with c as (select total as t from orders) select t from c", ["read", "read"]),
        ("select x.total from (select * from orders) x", ["read", "star"]),
        ("select to_json(o) from orders o", ["read"]),
        ("create index on orders (total)", ["ddl"]),
        ("select total from orders, items", ["possible-usage"]),
        (
            "select id from orders pivot (sum(id) for id in (any order by total))",
            ["star", "possible-usage"],
        ),
        ("select total from orders where = =", ["possible-usage"]),
        ("do $$ begin execute 'select total from ' || t; end $$", ["possible-usage"]),
        ("select {{ f('total') }} from orders", ["possible-usage"]),
    ],
)
def test_a_column(sql, kinds):
    assert found(sql) == kinds


def test_a_table():
    sql = "create view v as select total from orders; select 1 from v, orders; delete from orders"
    assert found(sql, "orders") == ["read", "indirect", "join", "write"]


def test_without_a_schema():
    assert found("select total from orders; select total from orders, items", schema=None) == [
        "read",
        "possible-usage",
    ]


def test_through_a_view_of_another_file(folder):
    files = {
        "a.sql": "select 1\nfrom big where t > 1",
        "b.sql": "create view big as select total t from orders",
    }
    cli.write(folder, {"schemas/s.sql": SCHEMA, **files})
    report = json.loads(cli.sqlalias("usages", "orders.total", "--output-format", "json").stdout)
    assert [(u["path"], u["line"], u["kind"]) for u in report["usages"]] == [
        ("a.sql", 2, "read"),
        ("b.sql", 1, "read"),
    ]


def test_a_misspelled_name_is_not_found_unused():
    with pytest.raises(sqlalias.UnusableError, match="did you mean `total`"):
        found("select 1", "orders.totl")
