"""Expiry frees the files that Spark's expire_snapshots frees."""

import functools
import shutil
from datetime import UTC, datetime
from pathlib import Path

import pytest

import support.spark
from support.expiry import expire, path_of
from support.server import wait_for

COUNTS = [
    "data_files",
    "position_delete_files",
    "equality_delete_files",
    "manifests",
    "manifest_lists",
    "statistics_files",
]


def files_in(folder):
    """Without Hadoop's checksums and the metadata files, of which each expiry writes its own."""
    return {p for p in folder.rglob("*") if p.is_file() and p.suffix not in (".crc", ".json")}


def fill(sql, table, version):
    call = f"CALL oh.system.{{}}(table => '{table}'{{}})".format
    sql(
        f"CREATE TABLE {table} (id bigint, p int) USING iceberg PARTITIONED BY (p) TBLPROPERTIES"
        f" ('format-version' = '{version}', 'write.delete.mode' = 'merge-on-read')"
    )
    sql(f"INSERT INTO {table} VALUES (1, 1), (2, 1), (3, 2), (4, 2)")
    sql(f"ALTER TABLE {table} CREATE TAG first")
    sql(f"INSERT INTO {table} VALUES (5, 1), (6, 1), (7, 3), (8, 3)")
    sql(f"ALTER TABLE {table} CREATE BRANCH kept WITH SNAPSHOT RETENTION 2 SNAPSHOTS")
    sql(f"ALTER TABLE {table} CREATE BRANCH dropped")
    sql(f"INSERT INTO {table}.branch_dropped VALUES (9, 1)")
    sql(f"ALTER TABLE {table} DROP BRANCH dropped")
    for row in (10, 11, 12):
        sql(f"INSERT OVERWRITE {table}.branch_kept VALUES ({row}, 1)")
    sql(f"DELETE FROM {table} WHERE id IN (1, 7)")
    sql(call("compute_table_stats", ""))
    sql(f"DELETE FROM {table} WHERE id = 5")
    sql(call("rewrite_data_files", ", options => map('rewrite-all', 'true')"))
    sql(call("rewrite_position_delete_files", ", options => map('rewrite-all', 'true')"))
    sql(f"INSERT INTO {table} VALUES (13, 2)")
    sql(call("rewrite_manifests", ""))


@pytest.mark.parametrize("version", [2, 3])
def test_same_files_as_spark(spark, db, namespace, version, tmp_path):
    sql = functools.partial(support.spark.run, spark)
    name = f"{namespace}.t"
    fill(sql, f"oh.{name}", version)
    [file] = db.execute(
        "SELECT metadata_location FROM oh_tables WHERE ident = %s", [name]
    ).fetchone()
    folder = path_of(file).parent.parent
    copy = Path(shutil.copytree(folder, tmp_path / "copy"))
    before, now = files_in(folder), datetime.now(UTC).isoformat()
    snapshots = f"SELECT snapshot_id FROM oh.{name}.snapshots"

    [counts] = sql(f"CALL oh.system.expire_snapshots('{name}', TIMESTAMP '{now}', 1)")
    left, kept = files_in(folder), sql(snapshots)

    # Manifests name files by their whole paths, so the copy goes where the original was.
    shutil.copytree(copy, folder, dirs_exist_ok=True)
    db.execute("SELECT oh_register_table(%s, %s, overwrite => true)", [name, file])
    assert files_in(folder) == before
    result = expire(db, name, f"older_than => '{now}', retain_last => 1")
    wait_for(lambda: not db.execute("SELECT FROM oh_deletions WHERE ident = %s", [name]).rowcount)

    sql(f"REFRESH TABLE oh.{name}")
    assert files_in(folder) == left
    assert sql(snapshots) == kept
    assert tuple(result[count] for count in COUNTS) == counts
    assert all(result[count] > 0 for count in COUNTS if count != "equality_delete_files")
    assert sql(f"SELECT id FROM oh.{name}") == [(2,), (3,), (4,), (6,), (8,), (13,)]
    assert sql(f"SELECT count(id) FROM oh.{name}.tag_first WHERE id % 9 > 0") == [(4,)]
