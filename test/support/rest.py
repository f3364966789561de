"""Bodies and checks for tests that speak Iceberg REST by hand."""

import gzip
import json
import time
from dataclasses import dataclass
from pathlib import Path

from support.client import Client, segment
from support.server import wait_for


def column(number, name, kind, **more):
    return {"id": number, "name": name, "required": False, "type": kind, **more}


def struct(*fields):
    return {"type": "struct", "fields": list(fields)}


SCHEMA = struct(column(1, "id", "long"), column(2, "note", "string"))


def set_properties(**properties):
    return {"action": "set-properties", "updates": properties}


def append(snapshot_id, sequence_number, branch="main", **more):
    """The two updates that add a snapshot and move a branch to it."""
    snapshot = {
        "snapshot-id": snapshot_id,
        "sequence-number": sequence_number,
        "timestamp-ms": int(time.time() * 1000),
        "manifest-list": f"file:///lake/snap-{snapshot_id}.avro",
        "summary": {"operation": "append"},
        **more,
    }
    ref = {"ref-name": branch, "type": "branch", "snapshot-id": snapshot_id}
    return [{"action": "add-snapshot", "snapshot": snapshot}, {"action": "set-snapshot-ref", **ref}]


def staged_updates(staged):
    """The updates that make a table out of a staged create's metadata."""
    return [
        {"action": "assign-uuid", "uuid": staged["table-uuid"]},
        {"action": "upgrade-format-version", "format-version": staged["format-version"]},
        {"action": "add-schema", "schema": staged["schemas"][0]},
        {"action": "set-current-schema", "schema-id": -1},
        {"action": "add-spec", "spec": staged["partition-specs"][0]},
        {"action": "set-default-spec", "spec-id": -1},
        {"action": "add-sort-order", "sort-order": staged["sort-orders"][0]},
        {"action": "set-default-sort-order", "sort-order-id": -1},
        {"action": "set-location", "location": staged["location"]},
    ]


def view_version(sql="SELECT 1", dialects=("spark",), schema_id=0):
    return {
        "version-id": 1,
        "schema-id": schema_id,
        "timestamp-ms": int(time.time() * 1000),
        "summary": {},
        "default-namespace": [],
        "representations": [{"type": "sql", "sql": sql, "dialect": name} for name in dialects],
    }


def replace_query(sql):
    return [
        {"action": "add-view-version", "view-version": view_version(sql)},
        {"action": "set-current-view-version", "view-version-id": -1},
    ]


def local(location):
    return Path(location.removeprefix("file://"))


def stored(reply):
    """What the metadata file of a reply holds."""
    file = local(reply["metadata-location"])
    data = file.read_bytes()
    return json.loads(gzip.decompress(data) if file.name.endswith(".gz.metadata.json") else data)


def drain_deletions(db):
    """Returns once the queue is empty, whoever has emptied it."""
    query = "SELECT oh_process_deletions()"
    wait_for(lambda: db.execute(query) and not db.execute("TABLE openhouse.deletions").fetchall())


def refused(response, status, kind="BadRequestException"):
    """Assert Iceberg's error envelope, and return its message."""
    body = response.expect(status)
    assert response.headers["Content-Type"].startswith("application/json")
    assert body == {"error": {"message": body["error"]["message"], "type": kind, "code": status}}
    return body["error"]["message"]


@dataclass(frozen=True)
class Tables:
    """The table routes of one namespace."""

    rest: Client
    namespace: str

    collection = "tables"
    register_route = "register"

    def path(self, name=None):
        collection = f"/namespaces/{segment(self.namespace)}/{self.collection}"
        return collection if name is None else f"{collection}/{segment(name)}"

    def identifier(self, name):
        return {"namespace": [self.namespace], "name": name}

    def create(self, name, members=None):
        return self.rest.post(self.path(), {"name": name, "schema": SCHEMA} | (members or {}))

    def load(self, name, query="", **options):
        return self.rest.get(self.path(name) + query, **options)

    def commit(self, name, updates, requirements=()):
        return self.rest.post(self.path(name), {"requirements": requirements, "updates": updates})

    def rename(self, name, new_name):
        body = {"source": self.identifier(name), "destination": self.identifier(new_name)}
        return self.rest.post(f"/{self.collection}/rename", body)

    def names(self):
        return [item["name"] for item in self.rest.get(self.path()).expect()["identifiers"]]

    def drop(self, name, query=""):
        return self.rest.delete(self.path(name) + query)

    def register(self, name, location, **more):
        path = f"/namespaces/{segment(self.namespace)}/{self.register_route}"
        return self.rest.post(path, {"name": name, "metadata-location": str(location), **more})

    def unregister(self, name):
        return self.rest.post(f"{self.path(name)}/unregister")

    def change(self, name, updates, requirements=()):
        """One table's part in a transaction."""
        identifier = self.identifier(name)
        return {"identifier": identifier, "requirements": requirements, "updates": updates}

    def transact(self, *changes):
        return self.rest.post("/transactions/commit", {"table-changes": changes})


class Views(Tables):
    """The view routes of one namespace."""

    collection = "views"
    register_route = "register-view"

    def create(self, name, members=None):
        return super().create(name, {"view-version": view_version()} | (members or {}))
