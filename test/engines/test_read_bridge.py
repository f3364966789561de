"""Stock Spark reads column defaults from a version 2 table."""

import functools

import pytest

import support.spark
from support.read_bridge import CLIENT_PROPERTIES, ENABLED, declare, stored_text

ROWS = [(1, "US"), (2, "US"), (3, "NO"), (4, None)]


@pytest.fixture
def sql(spark, server):
    """The catalog "bridged" sends the header, and "plain" does not."""
    uncached = {"cache-enabled": "false"}
    support.spark.attach(spark, server, "bridged", CLIENT_PROPERTIES | uncached)
    support.spark.attach(spark, server, "plain", uncached)
    return functools.partial(support.spark.run, spark)


@pytest.fixture
def table(sql, db, namespace):
    """Rows 1 and 2 are older than the column "country", whose default is "US"."""
    name = f"{namespace}.t"
    sql(f"CREATE TABLE plain.{name} (id bigint) USING iceberg TBLPROPERTIES ('{ENABLED}' = 'true')")
    sql(f"INSERT INTO plain.{name} VALUES (1), (2)")
    sql(f"ALTER TABLE plain.{name} ADD COLUMN country string")
    sql(f"INSERT INTO plain.{name} VALUES (3, 'NO'), (4, NULL)")
    declare(db, name, "country", "US")
    return name


def test_reads_the_default_now_and_in_the_past(sql, db, table):
    assert sql(f"SELECT * FROM bridged.{table}") == ROWS
    assert sql(f"SELECT id FROM bridged.{table} WHERE country = 'US'") == [(1,), (2,)]
    assert sql(f"SELECT country FROM plain.{table} WHERE id = 1") == [(None,)]

    [(past,)] = sql(f"SELECT snapshot_id FROM plain.{table}.refs")
    with pytest.raises(Exception, match="not supported until v3"):
        sql(f"ALTER TABLE bridged.{table} RENAME COLUMN country TO land")
    sql(f"ALTER TABLE plain.{table} RENAME COLUMN country TO land")
    sql(f"INSERT INTO bridged.{table} VALUES (5, 'SE')")
    assert sql(f"SELECT id, land FROM bridged.{table}") == [*ROWS, (5, "SE")]
    assert sql(f"SELECT id, country FROM bridged.{table} VERSION AS OF {past}") == ROWS

    stored = stored_text(db, table)
    assert '"format-version":2' in stored
    assert "initial-default" not in stored


def test_rewrites_only_with_the_defaults(sql, table):
    for statement in (
        "UPDATE {0} SET id = 0 WHERE id = 1",
        "REPLACE TABLE {0} USING iceberg AS SELECT * FROM {0}",
    ):
        with pytest.raises(Exception, match="COLUMN_DEFAULT_REWRITE"):
            sql(statement.format(f"plain.{table}"))
    sql(f"UPDATE bridged.{table} SET id = 0 WHERE id = 1")
    assert sql(f"SELECT * FROM plain.{table}") == [(0, "US"), *ROWS[1:]]
