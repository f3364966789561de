"""Bodies and checks for tests that speak Iceberg REST by hand."""

import time
from dataclasses import dataclass

from support.client import Client, segment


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

    def path(self, name=None):
        collection = f"/namespaces/{segment(self.namespace)}/tables"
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
        return self.rest.post("/tables/rename", body)

    def names(self):
        return [item["name"] for item in self.rest.get(self.path()).expect()["identifiers"]]
