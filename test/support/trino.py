"""Stock Trino with its Iceberg connector: one node, on loopback."""

import contextlib
import subprocess

import trino

from cluster import LOOPBACK, WAREHOUSE, free_port
from support import conda
from support.server import wait_for

VERSION = "434"
JAVA_OPTIONS = [
    "-Xmx2g",
    "-XX:TieredStopAtLevel=1",
    "-Dfile.encoding=UTF-8",
    "-Djdk.attach.allowAttachSelf=true",
]


def catalog(server, properties=None):
    """A catalog's properties. `properties` go over an administrator's; None leaves one out."""
    defaults = {
        "connector.name": "iceberg",
        "iceberg.catalog.type": "rest",
        "iceberg.rest-catalog.uri": f"{server.url}/iceberg",
        "iceberg.rest-catalog.warehouse": WAREHOUSE,
        "iceberg.rest-catalog.security": "OAUTH2",
        "iceberg.rest-catalog.oauth2.token": server.token,
    }
    return defaults | (properties or {})


@contextlib.contextmanager
def start(folder, catalogs, java_options=()):
    """Runs a server that has `catalogs`, as {name: properties}, and gives a connection to it."""
    # It runs on the Java that Spark needs anyway.
    home = conda.install("trino-server", VERSION, dependencies=False) / "opt" / "trino-server"
    port = free_port()
    configure(folder, home, port, catalogs)

    log = folder / "trino.log"
    command = ["java", *JAVA_OPTIONS, *java_options, "-cp", f"{home}/lib/*"]
    command += ["-Dconfig=etc/config.properties", "io.trino.server.TrinoServer"]
    with (
        log.open("w") as output,
        subprocess.Popen(command, cwd=folder, stdout=output, stderr=output) as process,
    ):
        try:
            wait_for(lambda: has_started(process, log), "Trino", seconds=400)
            with trino.dbapi.connect(host=LOOPBACK, port=port, user="test") as connection:
                yield connection
        finally:
            process.kill()


def configure(folder, home, port, catalogs):
    # Loading the other plugins would take most of the start-up time.
    (folder / "plugin").mkdir()
    (folder / "plugin" / "iceberg").symlink_to(home / "plugin" / "iceberg")

    (folder / "etc" / "catalog").mkdir(parents=True)
    for name, properties in catalogs.items():
        write_properties(folder / "etc" / "catalog" / f"{name}.properties", properties)
    settings = {
        "node.environment": "test",
        "node.bind-ip": LOOPBACK,
        "node.internal-address": LOOPBACK,
        "http-server.http.port": port,
        "http-server.log.enabled": "false",
        "discovery.uri": f"http://{LOOPBACK}:{port}",
        "plugin.dir": folder / "plugin",
        # Otherwise the node announces its catalogs late, and a first query may find no node.
        "catalog.management": "dynamic",
    }
    write_properties(folder / "etc" / "config.properties", settings)


def write_properties(path, properties):
    lines = [f"{key}={value}\n" for key, value in properties.items() if value is not None]
    path.write_text("".join(lines))


def has_started(process, log):
    text = log.read_text(errors="replace")
    assert process.poll() is None, text[-4000:]
    return "SERVER STARTED" in text


def run(connection, statement):
    """The statement's rows, as sorted tuples."""
    return sorted(tuple(row) for row in connection.cursor().execute(statement).fetchall())
