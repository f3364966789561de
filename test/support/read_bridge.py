"""What the tests of the read bridge share."""

import json

HEADER = "X-OpenHouse-Read-Bridge"
APPLY = {HEADER: "apply"}
CLIENT_PROPERTIES = {f"header.{HEADER}": "apply"}
ENABLED = "read-bridge.column-default.enabled"


def stamp(field_id, value):
    return {f"openhouse.read-bridge.column-default.{field_id}": json.dumps(value)}


def declare(db, table, column, value):
    db.execute("SELECT oh_set_column_default(%s, %s, %s)", [table, column, json.dumps(value)])


def stored_text(db, table):
    """The table's current metadata file."""
    query = "SELECT pg_read_file(substr(metadata_location, 8)) FROM oh_tables WHERE ident = %s"
    return db.execute(query, [table]).fetchone()[0]
