"""What the tests of snapshot expiry and orphan removal share."""

import os
import time
from pathlib import Path

import pyarrow as pa
from psycopg.rows import dict_row

SCHEMA = pa.schema([("id", pa.int64())])
LAST_ONLY = "older_than => clock_timestamp() + '1 s', retain_last => 1"


def batch(*ids):
    return pa.table([ids], schema=SCHEMA)


def ids(table, snapshot_id=None):
    return sorted(table.scan(snapshot_id=snapshot_id).to_arrow()["id"].to_pylist())


def overwritten(catalog, name, times=2, **properties):
    """A table whose one row is `times`. Each overwrite makes two snapshots."""
    table = catalog.create_table(name, SCHEMA, properties=properties)
    table.append(batch(0))
    for number in range(1, times + 1):
        table.overwrite(batch(number))
    return table


def call(db, function, name, arguments):
    query = f"SELECT * FROM {function}(%s{', ' + arguments if arguments else ''})"
    return db.cursor(row_factory=dict_row).execute(query, [name]).fetchall()


def expire(db, name, arguments=LAST_ONLY):
    return call(db, "oh_expire_snapshots", name, arguments)[0]


def remove_orphans(db, name, arguments=""):
    return {row["location"] for row in call(db, "oh_remove_orphan_files", name, arguments)}


def path_of(location):
    return Path(location.removeprefix("file:"))


def files_of(table):
    return {path for path in path_of(table.location()).rglob("*") if path.is_file()}


def reached(table):
    """The locations that PyIceberg finds from the table's snapshots."""
    found = set()
    for snapshot in table.snapshots():
        found.add(snapshot.manifest_list)
        for manifest in snapshot.manifests(table.io):
            found.add(manifest.manifest_path)
            found |= {e.data_file.file_path for e in manifest.fetch_manifest_entry(table.io)}
    return found


def age(*paths):
    """Makes files a week old."""
    for path in paths:
        os.utime(path, (time.time() - 7 * 86400,) * 2)


def litter(table, name="data/stray.parquet"):
    """An old file in the table's location."""
    path = path_of(table.location()) / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("stray")
    age(path)
    return path
