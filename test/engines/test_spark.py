"""Stock Spark with the stock Iceberg runtime."""

import pytest
from pyspark.errors import AnalysisException


@pytest.fixture
def sql(spark, server):
    """Runs a statement, and returns its rows as sorted tuples."""
    return lambda statement: sorted(tuple(row) for row in spark.sql(statement).collect())


@pytest.fixture
def table(sql, namespace):
    """A table with one snapshot, of the rows (1, 'a') and (2, 'b')."""
    name = f"oh.{namespace}.t"
    sql(f"CREATE TABLE {name} (id bigint, data string) USING iceberg")
    sql(f"INSERT INTO {name} VALUES (1, 'a'), (2, 'b')")
    return name


def test_from_a_new_namespace_to_a_dropped_table(sql):
    assert ("shop",) not in sql("SHOW NAMESPACES IN oh")
    for _ in range(2):
        sql("CREATE NAMESPACE IF NOT EXISTS oh.shop")
    assert ("shop",) in sql("SHOW NAMESPACES IN oh")

    sql("DROP TABLE IF EXISTS oh.shop.orders")
    sql("CREATE TABLE oh.shop.orders (id bigint, item string) USING iceberg")
    assert sql("SHOW TABLES IN oh.shop") == [("shop", "orders", False)]

    sql("INSERT INTO oh.shop.orders VALUES (1, 'tea')")
    assert sql("SELECT * FROM oh.shop.orders") == [(1, "tea")]
    sql("INSERT INTO oh.shop.orders VALUES (2, 'rice')")
    assert sql("SELECT * FROM oh.shop.orders") == [(1, "tea"), (2, "rice")]

    sql("DROP TABLE oh.shop.orders")
    assert sql("SHOW TABLES IN oh.shop") == []
    with pytest.raises(AnalysisException, match="TABLE_OR_VIEW_NOT_FOUND"):
        sql("SELECT * FROM oh.shop.orders")
    sql("DROP NAMESPACE oh.shop")
    assert ("shop",) not in sql("SHOW NAMESPACES IN oh")


def test_create_table_as_select(sql, table):
    sql(
        f"CREATE TABLE {table}_copy USING iceberg PARTITIONED BY (bucket(4, id))"
        f" AS SELECT * FROM {table} WHERE id > 1"
    )
    assert sql(f"SELECT * FROM {table}_copy") == [(2, "b")]


def test_replace_table_as_select(sql, table):
    sql(f"REPLACE TABLE {table} USING iceberg AS SELECT 7 AS n")
    assert sql(f"SELECT n FROM {table}") == [(7,)]


def test_add_column(sql, table):
    sql(f"ALTER TABLE {table} ADD COLUMN score double")
    sql(f"INSERT INTO {table} VALUES (3, 'c', 0.5)")
    assert sql(f"SELECT id, score FROM {table}") == [(1, None), (2, None), (3, 0.5)]


def test_branch_and_time_travel(sql, table, db, namespace):
    [(first,)] = sql(f"SELECT snapshot_id FROM {table}.snapshots")
    sql(f"ALTER TABLE {table} CREATE BRANCH draft")
    sql(f"INSERT INTO {table}.branch_draft VALUES (3, 'c')")
    sql(f"INSERT INTO {table} VALUES (4, 'd')")

    assert sql(f"SELECT id FROM {table}") == [(1,), (2,), (4,)]
    assert sql(f"SELECT id FROM {table} VERSION AS OF 'draft'") == [(1,), (2,), (3,)]
    assert sql(f"SELECT id FROM {table} VERSION AS OF {first}") == [(1,), (2,)]

    audit = db.execute(
        "SELECT branch_ref_name FROM oh_audit WHERE ident = %s ORDER BY id", [f"{namespace}.t"]
    )
    assert [branch for (branch,) in audit] == [None, "main", "draft", "draft", "main"]


def test_rename_table(sql, table, namespace):
    sql(f"ALTER TABLE {table} RENAME TO {namespace}.renamed")
    assert sql(f"SHOW TABLES IN oh.{namespace}") == [(namespace, "renamed", False)]
    assert sql(f"SELECT id FROM oh.{namespace}.renamed") == [(1,), (2,)]


@pytest.mark.parametrize("version", [1, 2, 3])
def test_update_and_delete_in_each_format_version(sql, namespace, version):
    table = f"oh.{namespace}.t"
    mode = "copy-on-write" if version == 1 else "merge-on-read"
    sql(
        f"CREATE TABLE {table} (id bigint, data string) USING iceberg"
        f" TBLPROPERTIES ('format-version' = '{version}', 'write.delete.mode' = '{mode}')"
    )
    sql(f"INSERT INTO {table} VALUES (1, 'a'), (2, 'b'), (3, 'c')")
    sql(f"DELETE FROM {table} WHERE id = 1")
    sql(f"UPDATE {table} SET data = 'z' WHERE id = 3")
    assert sql(f"SELECT * FROM {table}") == [(2, "b"), (3, "z")]
    assert ("format-version", str(version)) in sql(f"SHOW TBLPROPERTIES {table}")


def test_pyiceberg_reads_what_spark_wrote(table, catalog, namespace):
    rows = catalog.load_table(f"{namespace}.t").scan().to_arrow().sort_by("id")
    assert rows.to_pydict() == {"id": [1, 2], "data": ["a", "b"]}
