"""oh_check() finds the files that the catalog points at and storage lacks."""

from pathlib import Path

import psycopg
import pyarrow as pa
import pytest

ROWS = pa.table({"id": [1, 2]})


def check(db, ident, deep=False):
    query = "SELECT ident::text, kind, location, missing FROM oh_check(%s, %s)"
    return sorted(db.execute(query, [ident, deep]))


def path(location):
    return Path(location.removeprefix("file://"))


def written(catalog, name, appends, **properties):
    table = catalog.create_table(name, ROWS.schema, properties=properties)
    for _ in range(appends):
        table.append(ROWS)
    return table


def test_metadata_files(db, namespace):
    n = namespace
    files = {}
    for name in ["a", "ab", "c"]:
        create = "SELECT metadata_location FROM oh_create_table(%s, 'id long')"
        [files[name]] = db.execute(create, [f"{n}.{name}"]).fetchone()
    create = "SELECT metadata_location FROM oh_create_view(%s, 'id long', 'SELECT 1')"
    [files["v"]] = db.execute(create, [f"{n}.v"]).fetchone()
    assert check(db, n) == check(db, n, deep=True) == []

    path(files["a"]).unlink()
    path(files["ab"]).write_text('{"cut')
    path(files["v"]).unlink()
    expected = [(f"{n}.{x}", "metadata", files[x], x != "ab") for x in ["a", "ab", "v"]]
    assert check(db, n) == check(db, n.upper(), deep=True) == expected
    assert check(db, f"{n}.a") == expected[:1]
    assert set(check(db, "/wh/oh")) >= set(expected)


def test_deep_goes_on_past_each_loss(server, db, catalog, namespace):
    name = f"{namespace}.t"
    table = written(catalog, name, 3)
    outside = {"write.data.path": f"file://{server.warehouse}/{namespace}-data"}
    other = written(catalog, f"{namespace}.u", 1, **outside)
    assert check(db, namespace, deep=True) == []

    first, _, last = table.snapshots()
    newest, middle, _ = last.manifests(table.io)
    lost = [
        (name, "manifest list", first.manifest_list),
        (name, "manifest", newest.manifest_path),
        (name, "data", middle.fetch_manifest_entry(table.io)[0].data_file.file_path),
        (f"{namespace}.u", "data", next(iter(other.scan().plan_files())).file.file_path),
    ]
    for _, _, location in lost:
        path(location).unlink()
    statistics = {
        "snapshot-id": last.snapshot_id,
        "statistics-path": f"{table.location()}/metadata/never.stats",
        "file-size-in-bytes": 9,
        "file-footer-size-in-bytes": 1,
        "blob-metadata": [],
    }
    update = {"action": "set-statistics", "statistics": statistics}
    body = {"requirements": [], "updates": [update]}
    server.rest.post(f"/namespaces/{namespace}/tables/t", body).expect()
    lost.append((name, "statistics", statistics["statistics-path"]))

    assert check(db, namespace) == []
    assert check(db, namespace, deep=True) == sorted((*row, True) for row in lost)


def test_unknown_names_are_refused(db, namespace):
    assert check(db, namespace) == []
    for name in [f"{namespace}.typo", "/wh/typo"]:
        with pytest.raises(psycopg.ProgrammingError, match="typo"):
            check(db, name)


def test_in_a_bucket(server, db, s3_warehouse):
    bucket = s3_warehouse()
    catalog = server.catalog(warehouse=bucket.name, **bucket.options)
    catalog.create_namespace("n")
    table = written(catalog, "n.t", 1)
    warehouse = f"/wh/{bucket.name}"
    assert check(db, warehouse, deep=True) == []

    [task] = table.scan().plan_files()
    table.io.delete(task.file.file_path)
    lost = (f"{warehouse}/n.t", "data", task.file.file_path, True)
    assert check(db, warehouse, deep=True) == [lost]
