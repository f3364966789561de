"""Stores a catalog of this version for test_releases.py. Call it by "make record-release"."""

import json
import re
import tarfile
from pathlib import Path

from cluster import execute, program
from support.full_catalog import SETTINGS, fill
from support.releases import RELEASES, answers, interface, script_hashes, warehouse_folder
from support.server import Server, temporary_server


def dump(server: Server) -> str:
    """Without psql's commands, which only later minor versions know."""
    text = execute([program("pg_dump")], server.environment())
    return 'CREATE ROLE "Ana Lyst";\n\n' + re.sub(r"(?m)^\\(un)?restrict .*$", "", text).strip()


def without_owner(member: tarfile.TarInfo) -> tarfile.TarInfo:
    member.uid, member.gid, member.uname, member.gname = 0, 0, "", ""
    return member


def record(server: Server, folder: Path) -> None:
    tokens = {"administrator": server.create_token()}
    server.token = tokens["administrator"]
    tokens["Ana Lyst"] = fill(server)
    facts: dict[str, object] = {"scripts": script_hashes(), "settings": SETTINGS, "tokens": tokens}
    facts |= answers(server, server.token)

    folder.mkdir(exist_ok=True)
    (folder / "catalog.sql").write_text(dump(server) + "\n")
    (folder / "facts.json").write_text(json.dumps(facts, indent=1, ensure_ascii=False) + "\n")
    with server.connect() as db:
        (folder / "interface.txt").write_text("\n".join(interface(db)) + "\n")
    with tarfile.open(folder / "warehouse.tar.gz", "w:gz") as archive:
        archive.add(server.warehouse, ".", filter=without_owner)


def main() -> None:
    with warehouse_folder() as warehouse, temporary_server(SETTINGS, install=False) as server:
        server.warehouse = warehouse
        server.install_catalog()
        server.wait_until_serving()
        version = server.psql("SELECT extversion FROM pg_extension WHERE extname = 'openhouse'")
        record(server, RELEASES / version)
    print(f"Recorded test/releases/{version}")


if __name__ == "__main__":
    main()
