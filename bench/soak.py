"""Sends mixed requests, a third of them bad, and fails if a worker's private memory grows."""

from __future__ import annotations

import argparse
import re
import sys
import time
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from catalog import SCHEMA, Catalog, Table, compact
from generator import BenchError, Target
from servers import ROLE
from support.server import Server, temporary_server

CLIENTS = 8
SAMPLES = 20
BODY_LIMIT = 16 * 1024
ALLOWED_GROWTH_KB = 1024

# The reply cache is small so that it is full, and evicting, early in the run.
SETTINGS = {"openhouse.max_body_size": BODY_LIMIT, "openhouse.reply_cache_size": "1MB"}


def setting(properties: dict[str, str], *requirements: object) -> dict[str, object]:
    updates = [{"action": "set-properties", "updates": properties}]
    return {"requirements": requirements, "updates": updates}


class Script:
    """What one client sends, over and over. Names with $N are new each time."""

    def __init__(self, catalog: Catalog, still: Table) -> None:
        self.catalog = catalog
        self.still = still
        self.own = catalog.new_table(10)
        self.path = catalog.path(self.own)
        self.native = f"/v1/databases/{catalog.namespace}/tables"

    def get(self, path: str, proof: str, status: int = 200) -> Target:
        return replace(self.catalog.get(path, (proof, "")), status=status)

    def post(self, path: str, body: object, proof: str, status: int = 200) -> Target:
        target = self.catalog.post(path, body, (proof, ""), status=status)
        return replace(target, body=body) if isinstance(body, str) else target

    def writes(self) -> Iterator[Target]:
        """A table's life is short, or the cache of histories would be filling for the whole run."""
        name = f"{self.own.name}_$N"
        path = f"{self.catalog.tables}/{name}"
        yield self.post(self.catalog.tables, {"name": name, "schema": SCHEMA}, name)
        yield self.post(path, setting({"count": "v$N"}), '"v$N"')
        yield self.post(path, setting({"count": "w$N"}), '"w$N"')
        yield self.get(path, '"w$N"')
        yield replace(self.get(f"{path}?purgeRequested=true", "", 204), method="DELETE")

    def reads(self) -> Iterator[Target]:
        tables = self.catalog.tables
        yield self.catalog.load_target(self.still)
        yield self.get(self.path, self.own.uuid)
        yield self.get(f"{self.path}?snapshots=refs", self.own.uuid)
        yield self.get(f"{self.native}/{self.own.name}", self.own.uuid)
        yield self.get(f"{tables}?pageSize=5", "identifiers")
        yield self.get(tables.removesuffix("/tables"), self.catalog.namespace)
        yield self.get("/iceberg/v1/config", "endpoints")
        yield self.get("/health", "ok")
        yield replace(self.get(self.path, "", 204), method="HEAD")

    def bad_reads(self) -> Iterator[Target]:
        stranger = {"authorization": "Bearer wrong$N"}
        yield replace(self.get(self.path, "NotAuthorized", 401), headers=stranger)
        yield replace(self.get(self.path, "NotAuthorized", 401), headers={})
        yield self.get(f"{self.path}_missing$N", "NoSuchTable", 404)
        yield self.get(f"{self.native}/missing$N", "missing$N", 404)
        yield self.get(f"{self.path}{'n' * 512}", "limit of 512", 400)
        yield self.get(f"{self.path}%FF$N", "error", 400)
        yield self.get("/nothing/$N", "/nothing/$N", 404)

    def bad_writes(self) -> Iterator[Target]:
        stale = {"type": "assert-ref-snapshot-id", "ref": "main", "snapshot-id": 1}
        twin = {"name": self.own.name, "schema": SCHEMA}
        yield self.post(self.path, compact(setting({"cut": "v$N"}))[:-3], "JSON", 400)
        yield self.post(self.path, {"requirements": [], "updates": [{"action": "a$N"}]}, "a$N", 400)
        yield self.post(self.path, setting({"lost": "v$N"}, stale), "CommitFailed", 409)
        yield self.post(self.catalog.tables, twin, "AlreadyExists", 409)
        yield self.post(self.path, "[" * 300, "nested", 400)
        yield self.post(self.path, " " * (BODY_LIMIT + 1), str(BODY_LIMIT), 413)
        yield self.post(self.native, {"tableId": "t$N"}, "schema", 400)

    def targets(self) -> list[Target]:
        reads, bad_reads = list(self.reads()), list(self.bad_reads())
        bad = [*self.bad_writes(), *bad_reads * 4]
        good = list(self.writes())
        good += [reads[i % len(reads)] for i in range(2 * len(bad) - len(good))]
        return [target for three in zip(good[::2], good[1::2], bad) for target in three]


def private_kb(pid: int) -> int:
    return int(re.findall(r"RssAnon:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())[0])


def soak(server: Server, requests: int) -> list[list[int]]:
    """Prints a row of every worker's memory after each part of the run, and returns the rows."""
    server.psql(f"CREATE ROLE {ROLE}; SELECT oh_grant('NAMESPACE_CREATOR', '/wh/oh', '{ROLE}')")
    catalog = Catalog(f"{server.url}/iceberg", server.create_token(ROLE))
    still = catalog.new_table(20)
    scripts = [Script(catalog, still).targets() for _ in range(CLIENTS)]
    targets = [target for step in zip(*scripts) for target in step]
    each = -(-requests // (SAMPLES * len(targets))) * len(scripts[0])  # whole scripts only

    workers = server.worker_pids()
    pids = [pid for group in workers.values() for pid in group]
    names = [kind.split()[-1] for kind, group in workers.items() for _ in group]
    print("| requests | seconds |", " | ".join(f"{name}, kB" for name in names), "|")
    print("|---" * (len(names) + 2) + "|")
    rows, sent, start = [], 0, time.monotonic()
    for _ in range(SAMPLES):
        result = catalog.run(targets, CLIENTS, requests=each)
        targets = [replace(old, number=number) for old, number in zip(targets, result.numbers)]
        if not all(Path(f"/proc/{pid}").exists() for pid in pids):
            raise BenchError("a worker has exited")
        sent += result.requests
        rows.append([private_kb(pid) for pid in pids])
        cells = [sent, round(time.monotonic() - start), *rows[-1]]
        print("|", " | ".join(f"{cell:,}" for cell in cells), "|", flush=True)
    return rows


def growth_kb(rows: list[list[int]]) -> int:
    """The most that a worker's peak in the run's second half is above its peak in the first."""
    half = len(rows) // 2
    growths: list[int] = [max(worker[half:]) - max(worker[:half]) for worker in zip(*rows)]
    return max(growths)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--requests", type=int, default=1_000_000)
    requests = parser.parse_args().requests
    with temporary_server(SETTINGS) as server:
        growth = growth_kb(soak(server, requests))
    print(f"\nMost growth of a worker in the second half: {growth:,} kB")
    if growth > ALLOWED_GROWTH_KB:
        raise BenchError(f"that is more than {ALLOWED_GROWTH_KB:,} kB")


if __name__ == "__main__":
    try:
        main()
    except BenchError as error:
        sys.exit(f"soak: {error}")
