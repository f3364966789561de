"""Random creates of tables and commits to them. Most are valid."""

import base64

from differential import schemas
from differential.commits import LOCATION, UUID, Commits, recent_ms, update

REFS = ["main", "dev", "audit", "v1.0", "größe"]
ID_REQUIREMENTS = {
    "last-assigned-field-id": "last-column-id",
    "current-schema-id": "current-schema-id",
    "last-assigned-partition-id": "last-partition-id",
    "default-spec-id": "default-spec-id",
    "default-sort-order-id": "default-sort-order-id",
}


class TableCommits(Commits):
    COLLECTION = "tables"
    STEPS = {
        "append": 24,
        "set_ref": 8,
        "remove_ref": 3,
        "expire": 5,
        "evolve_schema": 10,
        "add_spec": 5,
        "add_order": 4,
        "go_back": 5,
        "remove_schemas": 2,
        "remove_specs": 2,
        "replace": 1,
        "upgrade": 2,
        "statistics": 8,
        "encryption_key": 4,
        "set_properties": 5,
        "remove_properties": 2,
        "set_location": 2,
        "assign_uuid": 2,
    }
    # The reference server lets a commit choose what it has just removed. It then cannot read the
    # table, and retries for a minute and a half before it answers.
    LAST_STEPS = ("remove_schemas", "remove_specs")
    PROPERTIES = Commits.PROPERTIES | {"write.metadata.previous-versions-max": ["0", "3", "20"]}
    BAD_PROPERTIES = [*Commits.BAD_PROPERTIES, {"write.metadata.previous-versions-max": "many"}]

    def create(self):
        version = self.rng.randint(1, 3)
        schema = schemas.new_schema(self.rng, version, self.rng.choice([1, 50]))
        properties = self.some_properties() | {"format-version": str(version)}
        return {
            "location": LOCATION,
            "partition-spec": schemas.new_spec(self.rng, schema),
            "write-order": schemas.new_order(self.rng, schema),
            "schema": schemas.damaged(self.rng, schema, 999) if self.wrong() else schema,
            "properties": self.rng.choice(self.BAD_PROPERTIES) if self.wrong() else properties,
            "stage-create": self.chance(0.4),
        }

    def finish_create(self, staged):
        self.metadata = staged
        updates = [
            update("assign-uuid", uuid=UUID),
            update("upgrade-format-version", format_version=self.version),
            update("add-schema", schema=self.schema),
            update("set-current-schema", schema_id=-1),
            update("add-spec", spec=staged["partition-specs"][0]),
            update("set-default-spec", spec_id=-1),
            update("add-sort-order", sort_order=staged["sort-orders"][0]),
            update("set-default-sort-order", sort_order_id=-1),
            update("set-location", location=LOCATION),
            update("set-properties", updates=staged["properties"]),
            *(self.append() if self.chance(0.5) else []),
        ]
        if self.wrong():
            del updates[self.rng.randrange(2, 8)]
        return {"requirements": [{"type": "assert-create"}], "updates": updates}

    @property
    def version(self):
        return self.metadata["format-version"]

    @property
    def schema(self):
        current = self.metadata["current-schema-id"]
        return next(s for s in self.metadata["schemas"] if s["schema-id"] == current)

    def head(self, ref):
        return self.metadata["refs"].get(ref, {}).get("snapshot-id")

    def some_id(self, items, key):
        ids = [item[key] for item in self.metadata[items]]
        return self.rng.choice(ids) if ids and not self.wrong() else 999

    def some_snapshot(self):
        return self.some_id("snapshots", "snapshot-id")

    def requirements(self):
        ref = self.rng.choice(REFS)
        true = [
            {"type": "assert-table-uuid", "uuid": UUID},
            {"type": "assert-ref-snapshot-id", "ref": ref, "snapshot-id": self.head(ref)},
            *({"type": f"assert-{k}", k: self.metadata[m]} for k, m in ID_REQUIREMENTS.items()),
        ]
        key = self.rng.choice(list(ID_REQUIREMENTS))
        doubtful = [
            {"type": "assert-table-uuid", "uuid": self.some_uuid()},
            {"type": "assert-ref-snapshot-id", "ref": ref, "snapshot-id": self.head("main")},
            {"type": "assert-ref-snapshot-id", "ref": ref, "snapshot-id": None},
            {"type": f"assert-{key}", key: self.rng.randint(0, 2)},
            {"type": self.rng.choice(["assert-create", "assert-nothing", f"assert-{key}"])},
        ]
        chosen = self.rng.sample(true, self.rng.randint(0, 3))
        return chosen + self.rng.sample(doubtful, self.chance(0.07))

    def new_snapshot(self, parent, sequence_number, first_row_id):
        number = self.rng.getrandbits(63)
        operation = self.rng.choice(["append", "append", "overwrite", "delete", "replace"])
        snapshot = {
            "snapshot-id": number,
            "timestamp-ms": recent_ms(),
            "manifest-list": f"{LOCATION}/snap-{number}.avro",
            "summary": {"operation": operation, "total-records": str(self.rng.randrange(9))},
        }
        if parent is not None:
            snapshot["parent-snapshot-id"] = parent
        if self.chance(0.9):
            snapshot["schema-id"] = self.metadata["current-schema-id"]
        if self.version >= 2:
            snapshot["sequence-number"] = sequence_number
        if self.version >= 3:
            snapshot |= {"first-row-id": first_row_id, "added-rows": self.rng.randrange(50)}
        if self.wrong():
            self.spoil(snapshot)
        return snapshot

    def spoil(self, snapshot):
        match self.rng.randrange(6):
            case 0:
                snapshot["snapshot-id"] = self.some_snapshot()
            case 1 | 2 if self.version >= 2:
                snapshot["sequence-number"] = self.metadata["last-sequence-number"]
            case 3 if self.version >= 3:
                snapshot["first-row-id"] += self.rng.choice([-1, 5])
            case 4:
                snapshot.pop(self.rng.choice(["summary", "first-row-id", "added-rows"]), None)
            case _:
                del snapshot[self.rng.choice(["timestamp-ms", "manifest-list"])]

    def append(self, replacing=False):
        branch = "main" if replacing or self.chance(0.7) else self.rng.choice(REFS)
        parent = None if replacing else self.head(branch)
        sequence_number = self.metadata.get("last-sequence-number", 0)
        row_id = self.metadata.get("next-row-id", 0)
        updates = []
        for _ in range(self.rng.choice([1, 1, 1, 2, 3])):
            sequence_number += self.rng.choice([1, 1, 1, 4])
            snapshot = self.new_snapshot(parent, sequence_number, row_id)
            parent = snapshot["snapshot-id"]
            row_id += snapshot.get("added-rows", 0)
            updates.append(update("add-snapshot", snapshot=snapshot))
            if self.chance(0.9):
                updates.append(
                    update("set-snapshot-ref", ref_name=branch, type="branch", snapshot_id=parent)
                )
        return updates

    def set_ref(self):
        name = self.rng.choice(REFS)
        is_branch = (name == "main" or self.chance(0.5)) != self.wrong()
        limits = ["max-ref-age-ms"]
        if is_branch or self.wrong():
            limits += ["min-snapshots-to-keep", "max-snapshot-age-ms"]
        retention = {key: 0 if self.wrong() else 5 for key in limits if self.chance(0.3)}
        ref = {"type": "branch" if is_branch else "tag", "snapshot-id": self.some_snapshot()}
        return [update("set-snapshot-ref", ref_name=name) | ref | retention]

    def remove_ref(self):
        return [update("remove-snapshot-ref", ref_name=self.rng.choice(REFS))]

    def expire(self):
        ids = [self.some_snapshot() for _ in range(self.rng.randint(1, 2))]
        return [update("remove-snapshots", snapshot_ids=[number]) for number in ids]

    def evolve_schema(self):
        last_id = self.metadata["last-column-id"]
        if self.chance(0.12):
            schema = schemas.damaged(self.rng, self.schema, last_id)
        else:
            schema = schemas.evolved(self.rng, self.schema, last_id, self.version)
        return self.add("schema", schema, update("set-current-schema", schema_id=-1))

    def add(self, noun, item, choose):
        return [update(f"add-{noun}", **{noun: item}), *([choose] if self.chance(0.85) else [])]

    def spoiled_layout(self, layout):
        if layout["fields"] and self.chance(0.1):
            changes = [{"source-id": 999}, {"transform": "hour"}, {"transform": "bucket[0]"}]
            changes += [{"transform": "void"}]
            if "spec-id" in layout:
                changes += [{"name": "id"}, {"name": ""}, {"field-id": 1000}]
            else:
                changes += [{"direction": "up"}]
            layout["fields"][-1] |= self.rng.choice(changes)
        return layout

    def add_spec(self):
        first_id = 1000 if self.version == 1 else self.metadata["last-partition-id"] + 1
        spec = self.spoiled_layout(schemas.new_spec(self.rng, self.schema, first_id))
        return self.add("spec", spec, update("set-default-spec", spec_id=-1))

    def add_order(self):
        order = self.spoiled_layout(schemas.new_order(self.rng, self.schema))
        return self.add("sort-order", order, update("set-default-sort-order", sort_order_id=-1))

    def go_back(self):
        choices = [
            update("set-current-schema", schema_id=self.some_id("schemas", "schema-id")),
            update("set-default-spec", spec_id=self.some_id("partition-specs", "spec-id")),
            update("set-default-sort-order", sort_order_id=self.some_id("sort-orders", "order-id")),
        ]
        return [self.rng.choice(choices)]

    def remove_schemas(self):
        ids = {schema["schema-id"] for schema in self.metadata["schemas"]}
        if not self.wrong():
            ids -= {self.metadata["current-schema-id"]}
        if not self.wrong():
            ids -= {snapshot.get("schema-id") for snapshot in self.metadata["snapshots"]}
        return [update("remove-schemas", schema_ids=sorted(ids))]

    def remove_specs(self):
        return [
            update("remove-partition-specs", spec_ids=[self.some_id("partition-specs", "spec-id")])
        ]

    def replace(self):
        """As Java does it: a column keeps its id if it keeps its name, whatever its new type."""
        schema = schemas.new_schema(self.rng, self.version, self.metadata["last-column-id"] + 1)
        schema.pop("identifier-field-ids", None)
        old = {field["name"]: field["id"] for field in self.schema["fields"]}
        if "id" in old:
            schema["fields"][0] |= {"id": old["id"], "type": self.rng.choice(["string", "int"])}
        return [
            update("remove-snapshot-ref", ref_name="main"),
            update("add-schema", schema=schema),
            update("set-current-schema", schema_id=-1),
            *self.choose_empty("spec", "partition-specs", "spec-id", "spec-id"),
            *self.choose_empty("sort-order", "sort-orders", "order-id", "sort-order-id"),
            *self.append(replacing=True),
        ]

    def choose_empty(self, noun, items, key, update_key):
        stored = [item[key] for item in self.metadata[items] if not item["fields"]]
        add = [] if stored else [update(f"add-{noun}", **{noun: {key: 0, "fields": []}})]
        return [*add, update(f"set-default-{noun}", **{update_key: stored[0] if stored else -1})]

    def upgrade(self):
        version = min(3, self.version + self.chance(0.4))
        if self.wrong():
            version = self.rng.choice([1, 4, 5])
        return [update("upgrade-format-version", format_version=version)]

    def statistics(self):
        noun = self.rng.choice(["statistics", "partition-statistics"])
        number = self.some_snapshot()
        if self.chance(0.4):
            return [update(f"remove-{noun}", snapshot_id=number)]
        file = {
            "snapshot-id": number,
            "statistics-path": f"{LOCATION}/{self.rng.randrange(99)}.stats",
            "file-size-in-bytes": 99,
        }
        if noun == "statistics":
            blob = {"type": "ndv", "snapshot-id": number, "sequence-number": 1, "fields": [1]}
            blob |= self.rng.choice([{}, {"properties": {"ndv": "3"}}])
            file |= {"file-footer-size-in-bytes": 9, "blob-metadata": [blob]}
        if self.wrong():
            del file[self.rng.choice(list(file))]
        return [update(f"set-{noun}", **{noun: file})]

    def encryption_key(self):
        name = f"key{self.rng.randrange(3)}"
        if self.chance(0.4):
            return [update("remove-encryption-key", key_id=name)]
        secret = base64.b64encode(self.rng.randbytes(5)).decode()
        key = {"key-id": name, "encrypted-key-metadata": "?" if self.wrong() else secret}
        key |= self.rng.choice([{}, {"encrypted-by-id": "kms"}, {"properties": {"a": "b"}}])
        return [update("add-encryption-key", encryption_key=key)]
