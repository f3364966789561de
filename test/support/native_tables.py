"""A client of the native table routes that builds its requests as OpenHouse's Java client does."""

import json
import time
from dataclasses import dataclass
from pathlib import Path

from support.client import Client
from support.native import CLUSTER, INITIAL_VERSION

ECHOED = ("schema", "tableProperties", "timePartitioning", "clustering", "sortOrder", "policies")


def column(field_id, name, kind, required=False):
    return {"id": field_id, "name": name, "type": kind, "required": required}


COLUMNS = [column(1, "id", "int"), column(2, "name", "string"), column(3, "at", "timestamptz")]


def schema(*columns):
    return json.dumps({"type": "struct", "fields": columns})


def metadata_of(table):
    return json.loads(Path(table["tableLocation"].removeprefix("file://")).read_text())


def snapshot(table, number, parent=None):
    """A snapshot in the table's folder, whose id is also its sequence number."""
    return {
        "snapshot-id": number,
        "parent-snapshot-id": parent,
        "sequence-number": number,
        "timestamp-ms": int(time.time() * 1000),
        "summary": {"operation": "append"},
        "manifest-list": f"{metadata_of(table)['location']}/metadata/snap-{number}.avro",
    }


def branch(snapshot_id):
    return {"type": "branch", "snapshot-id": snapshot_id}


def tag(snapshot_id):
    return {"type": "tag", "snapshot-id": snapshot_id}


@dataclass(frozen=True)
class NativeTable:
    """`base` is a table as a route returned it, or None for one that is new."""

    client: Client
    database: str
    name: str = "t"

    @property
    def ident(self):
        return f"{self.database}.{self.name}"

    @property
    def path(self):
        return f"/databases/{self.database}/tables/{self.name}"

    def body(self, base=None, properties=None, **members):
        body = {
            "tableId": self.name,
            "databaseId": self.database,
            "clusterId": CLUSTER,
            "schema": schema(*COLUMNS),
            "tableProperties": {},
            "baseTableVersion": INITIAL_VERSION,
        }
        if base is not None:
            body |= {key: base[key] for key in (*ECHOED, "tableType")}
            body["baseTableVersion"] = base["tableLocation"]
        return body | {"tableProperties": body["tableProperties"] | (properties or {})} | members

    def get(self):
        return self.client.get(self.path).expect(200)

    def post(self, base=None, **members):
        return self.client.post(f"/databases/{self.database}/tables", self.body(base, **members))

    def create(self, **members):
        return self.post(**members).expect(201)

    def put(self, base=None, **members):
        return self.client.put(self.path, self.body(base, **members))

    def commit(self, base, snapshots, refs, updates=None, **members):
        table = self.body(base, **members)
        body = {
            "baseTableVersion": table["baseTableVersion"],
            "createUpdateTableRequestBody": table,
            "jsonSnapshots": [json.dumps(item) for item in snapshots],
            "snapshotRefs": refs and {name: json.dumps(ref) for name, ref in refs.items()},
            "jsonMetadataUpdates": updates,
        }
        return self.client.put(f"{self.path}/iceberg/v2/snapshots", body)

    def append(self, base):
        """Add a snapshot to main, keeping all that the base has."""
        metadata = metadata_of(base)
        number = metadata["last-sequence-number"] + 1
        refs = metadata.get("refs", {})
        new = snapshot(base, number, refs.get("main", {}).get("snapshot-id"))
        return self.commit(base, [*metadata["snapshots"], new], refs | {"main": branch(number)})

    def snapshot_ids(self):
        return [item["snapshot-id"] for item in metadata_of(self.get())["snapshots"]]

    def rename(self, name, database=None):
        query = f"toDatabaseId={database or self.database}&toTableId={name}"
        return self.client.request("PATCH", f"{self.path}/rename?{query}")
