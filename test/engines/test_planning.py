"""Scans that the server plans return the rows of those that the client plans.

Reading rows twice for each of 500 filters would take minutes, so the proof has three steps.
Unfiltered, Spark reads the same rows from the same files either way. Under a filter, each planned
file keeps the deletes that it had without one. So a scan's rows are those of its planned files
that pass the filter, and Spark evaluates all of a table's filters in one query.
"""

import datetime
import json
import random
import re

import pytest

from support import lake as tables
from support.planning import planned, where
from support.spark import attach, run

FILTERS_EACH = 50
ROWS = [row for batch in range(4) for row in tables.rows(batch)]
REALS = {"d", "f"}
SIGNS = {"lt": "<", "lt-eq": "<=", "gt": ">", "gt-eq": ">=", "eq": "=", "not-eq": "<>"}
# JSON has no NaN, so Java cannot read such a partition value. These tables have no deletes.
NAN_PARTITIONS = {"evolved": "f", "identities": "d"}
TIME_TYPES = {"day": "DATE", "ts": "TIMESTAMP", "ntz": "TIMESTAMP_NTZ"}


def literal(rng, column):
    """A value that occurs, or its neighbour, as JSON and as SQL."""
    values = [row["pos"] and row["pos"]["x"] if column == "pos.x" else row[column] for row in ROWS]
    value = rng.choice([value for value in values if value is not None and value == value])
    step = rng.choice([0, 0, 0, -1, 1])
    if column in TIME_TYPES:
        value += datetime.timedelta(**{"days" if column == "day" else "microseconds": step})
        return value.isoformat(), f"{TIME_TYPES[column]} '{value.isoformat()}'"
    if column == "bin":
        return value.hex(), f"X'{value.hex()}'"
    if column == "s":
        return value, f"'{value}'"
    if column != "flag":
        value += step
    return (str(value) if column == "price" else value), str(value)


def predicate(rng):
    column = rng.choice([*tables.COLUMNS.names[:-1], "pos.x", "s", "ts", "n"])
    kinds = [*SIGNS, "eq", "in", "not-in", "is-null", "not-null"]
    kinds += ["is-nan", "not-nan"] * (column in REALS)
    kinds += ["starts-with", "not-starts-with"] * 2 * (column == "s")
    kind = rng.choice(kinds)
    negation = "NOT " if kind.startswith("not-") else ""
    if kind.endswith(("null", "nan")):
        return where(column, kind), f"{negation}is{kind.partition('-')[2]}({column})"
    if kind.endswith("in"):
        values, texts = zip(*(literal(rng, column) for _ in range(3)), strict=True)
        return where(column, kind, values), f"{column} {negation}IN ({', '.join(texts)})"
    value, text = literal(rng, column)
    if kind.endswith("with"):
        prefix = value[: rng.randint(1, 20)]
        return where(column, kind, prefix), f"{negation}startswith(s, '{prefix}')"
    return where(column, kind, value), f"{column} {SIGNS[kind]} {text}"


def expression(rng, depth=2):
    kind = rng.choice(["and", "or", "not", None, None, None]) if depth else None
    if kind is None:
        return predicate(rng)
    left, left_sql = expression(rng, depth - 1)
    if kind == "not":
        return {"type": kind, "child": left}, f"NOT ({left_sql})"
    right, right_sql = expression(rng, depth - 1)
    return {"type": kind, "left": left, "right": right}, f"({left_sql}) {kind} ({right_sql})"


class JavaPlanner:
    def __init__(self, spark, name):
        self.iceberg = spark._jvm.org.apache.iceberg
        table = self.iceberg.spark.Spark3Util.loadIcebergTable(spark._jsparkSession, name)
        self.scan, self.schema = table.newScan(), table.schema()
        self.parser = self.iceberg.expressions.ExpressionParser
        self.iterables = self.iceberg.relocated.com.google.common.collect.Iterables

    def files(self, text):
        tasks = self.scan.filter(self.parser.fromJson(text, self.schema)).planFiles()
        return set(re.findall(r"file=(\S+?\.parquet)", self.iterables.toString(tasks)))


def planned_on_server(table):
    """The table's name in a catalog that leaves planning to the server."""
    catalog = f"{table.warehouse}_planned"
    properties = {"warehouse": table.warehouse, "scan-planning-mode": "server"} | table.properties
    if table.properties:
        properties["io-impl"] = "org.apache.iceberg.aws.s3.S3FileIO"
    attach(table.spark, table.server, catalog, properties)
    return f"{catalog}.{tables.NAMESPACE}.{table.name}"


@pytest.mark.parametrize("name", tables.NAMES)
def test_seeded_filters(spark, lake, rest, name):
    table, rng = lake[name], random.Random(name)
    names = table.spark_name, planned_on_server(table)
    path = f"/{table.warehouse}/namespaces/{tables.NAMESPACE}/tables/{name}"
    filters = [expression(rng) for _ in range(FILTERS_EACH)]
    client, server = (JavaPlanner(spark, each) for each in names)
    assert ["RESTTableScan" in each.scan.getClass().getName() for each in (client, server)] == [
        0,
        1,
    ]

    tests = ", ".join(f"({sql}) IS TRUE" for _, sql in filters)
    rows = run(spark, f"SELECT id, _file, {tests} FROM {names[0]}")
    readable = f"{NAN_PARTITIONS[name]} < 1000" if name in NAN_PARTITIONS else "true"
    columns = "id, _file, n, price, day, unix_micros(ts), ntz, hex(bin), pos.x"
    read = [run(spark, f"SELECT {columns} FROM {each} WHERE {readable}") for each in names]
    assert read[0] == read[1] != []
    everything = planned(rest, path, {})

    pruned = 0
    for i, (tree, sql) in enumerate(filters):
        text = json.dumps(tree)
        ours, theirs = planned(rest, path, {"filter": tree}), client.files(text)
        assert all(deletes == everything[file] for file, deletes in ours.items()), sql
        needed = {row[1] for row in rows if row[2 + i]}
        assert needed <= ours.keys(), sql
        assert name in NAN_PARTITIONS or needed <= server.files(text), sql
        # Java prunes by bounds that leave NaN out, so it loses rows that Spark would return.
        assert needed <= theirs or re.search(r"\b[df]\b", sql), sql
        if not re.search(r"\b([df]|NOT|pos)\b", sql):
            assert ours.keys() <= theirs, sql
        pruned += len(ours) < len(everything)
    assert pruned >= FILTERS_EACH // 5

    query = f"SELECT id FROM {names[1]} WHERE {readable} AND ({filters[0][1]})"
    assert set(run(spark, query)) == {row[:1] for row in rows if row[2]} & {
        row[:1] for row in read[0]
    }


def test_branch_and_earlier_snapshots(spark, lake):
    snapshots = lake["vectors"].load().snapshots()
    versions = [("evolved", "'side'"), *(("vectors", each.snapshot_id) for each in snapshots[1:3])]
    query = "SELECT id, n FROM {} VERSION AS OF {} WHERE f < 1000 AND (n < 3 OR n > 20)"
    for name, version in versions:
        names = lake[name].spark_name, planned_on_server(lake[name])
        client, server = (run(spark, query.format(each, version)) for each in names)
        assert server == client != []
