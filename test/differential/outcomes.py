"""One table or view on one server, and its answers in a form that can be compared."""

import json
import re
from dataclasses import dataclass

from differential.commits import LOCATION, UUID

FILE_UUID = re.compile(r"-[0-9a-f-]{36}(?=(\.gz)?\.metadata\.json)")

# The reference server keeps these in hash tables.
UNORDERED = {
    "statistics": "snapshot-id",
    "partition-statistics": "snapshot-id",
    "versions": "version-id",
}


@dataclass
class Outcome:
    status: int
    message: str = ""
    metadata: dict | None = None
    file: str | None = None

    @property
    def accepted(self):
        return self.status == 200

    def comparable(self):
        if not self.accepted:
            return {"status": self.status}
        return {"status": self.status, "file": self.file} | normalised(self.metadata)


def without_server_times(log, items, key):
    """An entry's time is kept if it is its snapshot's or version's, which the client chose."""
    sent = {(item[key], item["timestamp-ms"]) for item in items}
    return [e if (e[key], e["timestamp-ms"]) in sent else e[key] for e in log]


def normalised(metadata):
    result = dict(metadata)
    for name, key in UNORDERED.items():
        result[name] = sorted(result.get(name, []), key=lambda item: item[key])
    result["properties"] = dict(result.get("properties", {}))
    if "created-at" in result["properties"]:
        result["properties"]["created-at"] = "some time"
    if "view-uuid" in result:
        # The reference server gives the first version a time and a summary of its own.
        blank = {"timestamp-ms": None, "summary": None}
        versions = [v | blank if v["version-id"] == 1 else v for v in result["versions"]]
        result["versions"] = versions
        result["version-log"] = without_server_times(result["version-log"], versions, "version-id")
    else:
        log, snapshots = result["snapshot-log"], result["snapshots"]
        result["snapshot-log"] = without_server_times(log, snapshots, "snapshot-id")
        result["metadata-log"] = [entry["metadata-file"] for entry in result["metadata-log"]]
        del result["last-updated-ms"]
    return result


def differences(ours, theirs, path=""):
    """Each place where two JSON values differ, as (path, our value, their value)."""
    if isinstance(ours, dict) and isinstance(theirs, dict):
        for key in sorted(ours.keys() | theirs.keys()):
            yield from differences(ours.get(key), theirs.get(key), f"{path}/{key}")
    elif isinstance(ours, list) and isinstance(theirs, list) and len(ours) == len(theirs):
        for index, pair in enumerate(zip(ours, theirs, strict=True)):
            yield from differences(*pair, f"{path}/{index}")
    elif ours != theirs or type(ours) is not type(theirs):
        yield path, ours, theirs


class Relation:
    def __init__(self, rest, root, collection, name):
        self.rest = rest
        self.collection = collection
        self.name = name
        self.values = {LOCATION: f"{root}/{name}"}

    def create(self, body):
        return self.post(self.collection, body | {"name": self.name})

    def commit(self, body):
        return self.post(f"{self.collection}/{self.name}", body)

    def load(self):
        return self.outcome(self.rest.get(f"{self.collection}/{self.name}"))

    def post(self, path, body):
        text = json.dumps(body)
        for placeholder, value in self.values.items():
            text = text.replace(placeholder, value)
        return self.outcome(self.rest.post(path, text.encode()))

    def outcome(self, response):
        text = response.body.decode(response.headers.get_content_charset("utf-8"))
        if response.status != 200:
            is_json = text.startswith("{")
            return Outcome(
                response.status, json.loads(text)["error"]["message"] if is_json else text
            )
        if UUID not in self.values:
            metadata = json.loads(text)["metadata"]
            self.values[UUID] = metadata.get("table-uuid") or metadata["view-uuid"]
        for placeholder, value in self.values.items():
            text = text.replace(value, placeholder)
        body = json.loads(FILE_UUID.sub("", text))
        return Outcome(200, metadata=body["metadata"], file=body.get("metadata-location"))
