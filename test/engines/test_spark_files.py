"""oh_files, oh_manifests and oh_partitions agree with Spark's metadata tables, column by column."""

import base64
import datetime
import decimal
import json
import math
import re

import pytest
from psycopg.rows import dict_row

from support.lake import NAMES


def plain(value):
    """As Iceberg's single-value JSON. Nulls in structs are left out, since Spark pads with them."""
    match value:
        case dict():
            members = {key: plain(member) for key, member in value.items()}
            return {key: member for key, member in members.items() if member not in (None, {})}
        case [tuple(), *_]:
            return {str(key): plain(member) for key, member in value}
        case list():
            return [plain(item) for item in value] or None
        case bytes():
            return value.hex().upper()
        case datetime.datetime() if value.tzinfo:
            return value.astimezone(datetime.UTC).isoformat()
        case datetime.date():
            return value.isoformat()
        case decimal.Decimal():
            return str(value)
        case float() if math.isnan(value):
            return "NaN"
    return value


def ordered(rows):
    return sorted(map(plain, rows), key=lambda row: json.dumps(row, sort_keys=True))


def both(db, table, name, ref=None):
    frame = table.spark.sql(
        f"SELECT * FROM {table.spark_name}.{name}" + (f" VERSION AS OF '{ref}'" if ref else "")
    )
    query = f"SELECT * FROM oh_{name}(%s, ref => %s)"
    cursor = db.cursor(row_factory=dict_row).execute(query, [table.ident, ref])
    assert [column.name for column in cursor.description] == frame.columns
    ours, sparks = cursor.fetchall(), frame.toArrow().to_pylist()
    assert ours
    return ours, sparks


CASES = [(name, None) for name in NAMES] + [("evolved", "first"), ("evolved", "side")]


@pytest.mark.parametrize(("name", "ref"), CASES)
def test_files(lake, db, name, ref):
    ours, sparks = both(db, lake[name], "files", ref)
    assert ordered(ours) == ordered(sparks)


def merged_as_by_spark(partitions):
    """Spark has one row for the partitions of equally long specs that differ only in nulls."""
    merged = {}
    for row in sorted(partitions, key=lambda row: row["last_updated_at"]):
        key = (len(row["partition"]), json.dumps(plain(row["partition"]), sort_keys=True))
        totals = {k: v for k, v in merged.get(key, {}).items() if k.endswith(("count", "bytes"))}
        merged[key] = row | {column: row[column] + total for column, total in totals.items()}
    return merged.values()


@pytest.mark.parametrize(("name", "ref"), CASES)
def test_partitions(lake, db, name, ref):
    ours, sparks = both(db, lake[name], "partitions", ref)
    assert ordered(merged_as_by_spark(ours)) == ordered(sparks)


def as_spark_prints(transform, bound):
    if bound is None:
        return "null"
    epoch = datetime.datetime(1970, 1, 1)
    match transform:
        case "year":
            return str(1970 + bound)
        case "month":
            return f"{1970 + bound // 12}-{bound % 12 + 1:02}"
        case "hour":
            return f"{epoch + datetime.timedelta(hours=bound):%Y-%m-%d-%H}"
    if isinstance(bound, str):
        return re.sub(r"(:\d\d\.\d*[1-9])0+\b", r"\1", bound)  # no zeros end a fraction of a second
    return json.dumps(bound)


@pytest.mark.parametrize(("name", "ref"), CASES)
def test_manifests(lake, db, name, ref):
    ours, sparks = both(db, lake[name], "manifests", ref)
    specs = lake[name].load().specs()
    for row in ours:
        fields = specs[row["partition_spec_id"]].fields
        for field, summary in zip(fields, row["partition_summaries"], strict=True):
            for key in ("lower_bound", "upper_bound"):
                summary[key] = as_spark_prints(str(field.transform), summary[key])
                if field.name == "bin":
                    summary[key] = base64.b64encode(bytes.fromhex(summary[key])).decode()
    assert ordered(ours) == ordered(sparks)


@pytest.mark.parametrize(
    ("name", "kind"),
    [("positions", (1, "PARQUET")), ("vectors", (1, "PUFFIN")), ("equalities", (2, "PARQUET"))],
)
def test_lake_has_each_kind_of_delete(lake, db, name, kind):
    query = "SELECT DISTINCT content, file_format FROM oh_files(%s) WHERE content > 0"
    assert db.execute(query, [lake[name].ident]).fetchall() == [kind]


@pytest.mark.parametrize("name", NAMES)
def test_health_adds_up(lake, db, name):
    table = lake[name]
    health = db.execute(
        "SELECT size_in_bytes, records, data_files, small_files, delete_files"
        " FROM oh_table_health WHERE warehouse = %s AND ident::text LIKE %s",
        [table.warehouse, f"%lake.{name}"],
    )
    files = db.execute(
        "SELECT sum(coalesce(content_size_in_bytes, file_size_in_bytes)),"
        " sum(record_count) FILTER (WHERE content = 0),"
        " count(*) FILTER (WHERE content = 0), count(*) FILTER (WHERE content = 0),"
        " count(*) FILTER (WHERE content > 0) FROM oh_files(%s)",
        [table.ident],
    )
    assert health.fetchall() == files.fetchall()
