"""A manifest list that is cut between two blocks shows only against its snapshot's totals."""

import json

import psycopg
import pytest

from support.manifests import (
    LIST_SCHEMA,
    SYNC,
    HandmadeTable,
    entry,
    entry_schema,
    optional,
    record,
    written,
)

SCHEMA = record(
    "manifest_file",
    *LIST_SCHEMA["fields"],
    optional(517, "content", "int"),
    optional(504, "added", "int"),
    optional(505, "existing", "int"),
)


def table_with(db, namespace, totals, *manifests):
    """Each manifest has a block of its own in the list."""
    table = HandmadeTable(db, f"{namespace}.t")
    table.commit({"manifest-list": str(table.list), "sequence-number": 1, "summary": totals})
    table.write(written(entry_schema(), [entry(1)]))
    common = {"manifest_path": str(table.manifest), "manifest_length": 1, "partition_spec_id": 0}
    table.list.write_bytes(written(SCHEMA, [common | m for m in manifests], sync_interval=1))
    return table


@pytest.mark.parametrize("blocks_left", [0, 1])
@pytest.mark.parametrize(("content", "key"), [(0, "total-data-files"), (1, "total-delete-files")])
def test_a_cut_list_is_refused(db, namespace, content, key, blocks_left):
    manifest = {"content": content, "added": 1, "existing": 2}
    table = table_with(db, namespace, {key: "6"}, manifest, manifest)
    assert len(table.select(function="oh_manifests")) == 2

    parts = table.list.read_bytes().split(SYNC)
    table.list.write_bytes(SYNC.join(parts[: blocks_left + 1]) + SYNC)
    message = f'counts {3 * blocks_left} files where its snapshot\'s "{key}" is 6'
    with pytest.raises(psycopg.errors.InvalidTextRepresentation, match=message):
        table.select()

    update = {"action": "set-properties", "updates": {"read.check-snapshot-totals": "false"}}
    db.execute("SELECT oh_commit(%s, %s)", [table.name, json.dumps([update])])
    assert len(table.select(function="oh_manifests")) == blocks_left


@pytest.mark.parametrize(
    ("total", "counts"),
    [
        ("1", {"added": 1, "existing": 2}),
        ("-1", {"added": 1, "existing": 0}),
        ("unknown", {"added": 1, "existing": 0}),
        ("9", {"added": 1}),
    ],
)
def test_a_low_total_or_an_absent_count_proves_nothing(db, namespace, total, counts):
    table = table_with(db, namespace, {"total-data-files": total}, counts)
    assert len(table.select(function="oh_manifests")) == 1
