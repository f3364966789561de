"""Stock DuckDB with its iceberg extension, in this process."""

import duckdb
from duckdb_extensions import import_extension

from cluster import WAREHOUSE

EXTENSIONS = ("avro", "httpfs", "iceberg")


def start(folder):
    """A connection without catalogs, which keeps its extensions in `folder` and downloads none."""
    settings = {"extension_directory": str(folder), "autoinstall_known_extensions": False}
    connection = duckdb.connect(config=settings)
    for name in EXTENSIONS:
        import_extension(name, con=connection)
        connection.load_extension(name)
    return connection


def attach(connection, server, name=WAREHOUSE, options=None, warehouse=WAREHOUSE):
    """Adds a catalog. `options` go over an administrator's; None leaves one out."""
    defaults = {"ENDPOINT": f"{server.url}/iceberg", "TOKEN": server.token}
    given = (defaults | (options or {})).items()
    clauses = ", ".join(f"{key} {literal(value)}" for key, value in given if value is not None)
    connection.execute(f"ATTACH {literal(warehouse)} AS {name} (TYPE iceberg, {clauses})")


def literal(value):
    return str(duckdb.ConstantExpression(value))


def run(connection, statement):
    """The statement's rows, as sorted tuples."""
    return sorted(connection.execute(statement).fetchall())
