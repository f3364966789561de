"""What a request costs with one warehouse and with a thousand. See docs/storage.md.

The two servers take turns, and the cost is their workers' CPU time, so that other work on the
machine counts for little.
"""

import contextlib
import http.client
import json
import statistics
from pathlib import Path
from urllib.parse import urlsplit

from support.server import Server, temporary_server

ROUNDS = 5
COMMIT = json.dumps(
    {"requirements": [], "updates": [{"action": "set-properties", "updates": {"a": "VALUE"}}]}
)


def fill(server: Server, warehouses: int) -> list[str]:
    """Spreads a thousand tables over the warehouses, and returns their paths."""
    paths = []
    with server.connect() as db:
        for i in range(1000):
            name = f"w{i % warehouses}"
            if i < warehouses:
                db.execute(
                    "SELECT oh_create_warehouse(%s::text, location || %s) FROM oh_warehouses"
                    " WHERE is_default",
                    [name, name],
                )
                db.execute("SELECT oh_create_namespace(%s)", [f"/wh/{name}/n"])
            db.execute("SELECT oh_create_table(%s, 'id long')", [f"/wh/{name}/n.t{i}"])
            paths.append(f"/iceberg/v1/{name}/namespaces/n/tables/t{i}")
    return paths


def cpu_ns(server: Server) -> int:
    pids = [pid for group in server.worker_pids().values() for pid in group]
    return sum(int(Path(f"/proc/{pid}/schedstat").read_text().split()[0]) for pid in pids)


def microseconds_each(server: Server, paths: list[str], body: str | None) -> float:
    headers = {"Authorization": f"Bearer {server.token}", "Content-Type": "application/json"}
    start = cpu_ns(server)
    with contextlib.closing(http.client.HTTPConnection(urlsplit(server.url).netloc)) as client:
        for path in paths:
            client.request("POST" if body else "GET", path, body, headers)
            response = client.getresponse()
            content = response.read()
            assert response.status == 200, content
    return (cpu_ns(server) - start) / len(paths) / 1000


def main() -> None:
    with temporary_server() as one, temporary_server() as many:
        cases = {"1": (one, fill(one, 1)), "1,000": (many, fill(many, 1000))}
        costs: dict[tuple[str, str], list[float]] = {}
        for i in range(ROUNDS):
            for request, body in [("load", None), ("commit", COMMIT.replace("VALUE", str(i)))]:
                for count, (server, paths) in cases.items():
                    cost = microseconds_each(server, paths, body)
                    costs.setdefault((request, count), []).append(cost)
    for (request, count), values in costs.items():
        spread = f"{min(values):.0f} to {max(values):.0f}"
        print(f"{request:6} {count:>5} warehouses: {statistics.median(values):.0f} us ({spread})")


if __name__ == "__main__":
    main()
