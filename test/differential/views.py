"""Random creates of views and commits to them. Most are valid."""

from differential import schemas
from differential.commits import LOCATION, UUID, Commits, recent_ms, update


class ViewCommits(Commits):
    COLLECTION = "views"
    STEPS = {
        "replace": 12,
        "go_back": 4,
        "add_schema": 1,
        "upgrade": 1,
        "set_properties": 4,
        "remove_properties": 2,
        "set_location": 1,
        "assign_uuid": 1,
    }
    PROPERTIES = Commits.PROPERTIES | {
        "version.history.num-entries": ["1", "3", "20"],
        "replace.drop-dialect.allowed": ["true", "true", "false"],
    }
    BAD_PROPERTIES = [
        *Commits.BAD_PROPERTIES,
        {"version.history.num-entries": "0"},
        {"version.history.num-entries": "many"},
    ]

    def create(self):
        # No later version has this summary, so neither server finds one equal to the first.
        version = self.new_version(self.rng.randint(0, 2), 1, ["spark"]) | {"summary": {"a": "b"}}
        return {
            "location": LOCATION,
            "schema": schemas.new_schema(self.rng, 2, self.rng.choice([1, 50])),
            "view-version": version,
            "properties": self.some_properties(),
        }

    def requirements(self):
        uuid = self.some_uuid() if self.wrong() else UUID
        return [{"type": "assert-view-uuid", "uuid": uuid}] if self.chance(0.6) else []

    def new_version(self, schema_id, version_id, dialects):
        if self.chance(0.1):
            dialects = [*dialects, self.rng.choice(["trino", "flink", "SPARK"])]
        elif self.chance(0.1):
            dialects = dialects[1:] or ["hive"]
        sql = f"SELECT {self.rng.randrange(20)}"
        return {
            "version-id": version_id,
            "schema-id": schema_id,
            "timestamp-ms": recent_ms(),
            "summary": self.rng.choice([{}, {"engine-name": "spark"}]),
            "representations": [{"type": "sql", "sql": sql, "dialect": d} for d in dialects],
            "default-namespace": self.rng.choice([["a"], ["a"], ["a", "b"], []]),
        } | ({"default-catalog": "oh"} if self.chance(0.2) else {})

    def add_schema(self):
        schema = self.rng.choice(self.metadata["schemas"])
        if self.wrong():
            schema = schemas.damaged(self.rng, schema, 999)
        elif self.chance(0.7):
            schema = schemas.new_schema(self.rng, 2)
        return [update("add-schema", schema=schema)]

    def replace(self):
        versions = {version["version-id"]: version for version in self.metadata["versions"]}
        current = versions[self.metadata["current-version-id"]]
        dialects = [item["dialect"] for item in current["representations"]]
        updates = self.add_schema() if self.chance(0.3) else []
        schema_id = -1 if updates else current["schema-id"]
        for _ in range(self.rng.choice([1, 1, 1, 2, 3])):
            version = self.new_version(
                self.rng.choice([-1, 999]) if self.wrong() else schema_id,
                max(versions) + self.rng.choice([1, 1, 1, 0, 5]),
                dialects,
            )
            updates.append(update("add-view-version", view_version=version))
            if self.chance(0.85):
                updates.append(update("set-current-view-version", view_version_id=-1))
        return updates

    def go_back(self):
        ids = [-1, 999] if self.wrong() else [v["version-id"] for v in self.metadata["versions"]]
        return [update("set-current-view-version", view_version_id=self.rng.choice(ids))]

    def upgrade(self):
        return [update("upgrade-format-version", format_version=0 if self.wrong() else 1)]
