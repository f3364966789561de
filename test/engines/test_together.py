"""One table, written by each engine in turn and read by all of them after every change."""

import functools

import pyarrow
import pytest

import support.duckdb
import support.spark
import support.trino


@pytest.fixture
def engines(spark, duckdb, server):
    return {
        "spark": functools.partial(support.spark.run, spark),
        "duckdb": functools.partial(support.duckdb.run, duckdb),
    }


def take_turns(engines, catalog, namespace):
    name = f"oh.{namespace}.t"
    table = catalog.create_table(
        f"{namespace}.t", pyarrow.schema({"id": "int64", "writer": "string"})
    )
    expected = {}

    def everyone_agrees():
        engines["spark"](f"REFRESH TABLE {name}")  # Spark keeps a table for 30 seconds
        rows = sorted(expected.items())
        for engine, sql in engines.items():
            assert sql(f"SELECT id, writer FROM {name}") == rows, engine
        scanned = table.refresh().scan().to_arrow().to_pylist()
        assert sorted((row["id"], row["writer"]) for row in scanned) == rows

    # Each engine in turn deletes a row and updates a row that another wrote.
    expected |= {0: "pyiceberg", 1: "pyiceberg"}
    table.append(pyarrow.table({"id": list(expected), "writer": list(expected.values())}))
    everyone_agrees()
    for turn, (engine, sql) in enumerate(engines.items(), 1):
        own, other = 2 * turn, 2 * turn - 2
        sql(f"INSERT INTO {name} VALUES ({own}, '{engine}'), ({own + 1}, '{engine}')")
        sql(f"DELETE FROM {name} WHERE id = {other}")
        sql(f"UPDATE {name} SET writer = '{engine}' WHERE id = {other + 1}")
        del expected[other]
        expected |= dict.fromkeys([other + 1, own, own + 1], engine)
        everyone_agrees()

    table.delete(f"id = {own}")
    del expected[own]
    everyone_agrees()


def test_pyiceberg_spark_and_duckdb(engines, catalog, namespace):
    take_turns(engines, catalog, namespace)


def test_pyiceberg_spark_duckdb_and_trino(engines, trino, catalog, namespace):
    take_turns(engines | {"trino": functools.partial(support.trino.run, trino)}, catalog, namespace)


def test_spark_and_duckdb_on_format_version_3(engines, namespace):
    spark, duckdb = engines["spark"], engines["duckdb"]
    name = f"oh.{namespace}.t"
    spark(
        f"CREATE TABLE {name} (id bigint) USING iceberg"
        " TBLPROPERTIES ('format-version' = '3', 'write.delete.mode' = 'merge-on-read')"
    )
    spark(f"INSERT INTO {name} VALUES (1), (2), (3)")
    spark(f"DELETE FROM {name} WHERE id = 1")
    duckdb(f"INSERT INTO {name} VALUES (4)")
    duckdb(f"DELETE FROM {name} WHERE id = 2")
    spark(f"REFRESH TABLE {name}")
    lineage = f"SELECT id, _row_id FROM {name}"
    assert spark(lineage) == duckdb(lineage) == [(3, 2), (4, 3)]
