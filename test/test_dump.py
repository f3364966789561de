"""pg_dump carries the whole catalog."""

import json

import pyarrow as pa
import pytest

from cluster import execute, program

VIEWS = [
    "oh_warehouses",
    "oh_namespaces",
    "oh_tables",
    "oh_columns",
    "oh_snapshots",
    "oh_refs",
    "oh_audit",
    "oh_column_defaults",
    "oh_read_bridge_rules",
]


def contents(db):
    return {view: sorted(db.execute(f"SELECT v::text FROM {view} v")) for view in VIEWS}


@pytest.fixture
def original(start_server):
    server = start_server()
    catalog = server.catalog()
    catalog.create_namespace(("sales", "v2.größe"), {"owner": "ops"})
    rows = pa.table({"id": [1, 2]})
    table = catalog.create_table("sales.orders", rows.schema)
    table.append(rows)
    table.append(rows)
    table.manage_snapshots().create_tag(table.current_snapshot().snapshot_id, "v1").commit()
    server.psql("SELECT oh_add_read_bridge_rule('sales', '*')")
    server.psql("SELECT oh_set_column_default('sales.orders', 'id', '0')")
    return server


def restore_copy(server):
    server.psql("CREATE DATABASE copy")
    dump = execute([program("pg_dump")], server.environment())
    server.psql(dump, database="copy")
    return server.connect("copy")


def test_restored_copy_is_the_same_and_takes_a_commit(original):
    with original.connect() as db, restore_copy(original) as copy:
        assert all(contents(db).values())
        assert contents(copy) == contents(db)
        load = "SELECT oh_load_table('sales.orders')::text"
        assert copy.execute(load).fetchone() == db.execute(load).fetchone()

        update = json.dumps([{"action": "set-properties", "updates": {"restored": "yes"}}])
        commit = "SELECT version FROM oh_commit('sales.orders', %s, expected_version => 5)"
        assert copy.execute(commit, [update]).fetchone() == (6,)
        copy.execute("SELECT oh_create_table('sales.next', 'id long')")
        last = copy.execute("SELECT ident::text, operation FROM oh_audit ORDER BY id DESC LIMIT 2")
        assert last.fetchall() == [("sales.next", "CREATE"), ("sales.orders", "UPDATE")]


def test_dropped_table_can_be_brought_back_in_the_copy(original):
    load = "SELECT oh_load_table('sales.orders')::text"
    with original.connect() as db:
        before = db.execute(load).fetchone()
        db.execute("SELECT oh_drop_table('sales.orders', purge => true)")
        dropped = db.execute("TABLE oh_dropped_tables").fetchall()
    with restore_copy(original) as copy:
        assert copy.execute("TABLE oh_dropped_tables").fetchall() == dropped != []
        copy.execute("SELECT oh_undrop('sales.orders')")
        assert copy.execute(load).fetchone() == before


def test_token_of_a_dropped_role_is_left_out(original):
    original.psql("CREATE ROLE gone; SELECT oh_create_token('gone'); DROP ROLE gone")
    with restore_copy(original) as copy:
        assert copy.execute("SELECT role::text FROM openhouse.tokens").fetchall() == [("postgres",)]


def test_every_table_and_sequence_is_dumped(db):
    left_out = db.execute(
        "SELECT relname FROM pg_class, pg_extension"
        " WHERE extname = 'openhouse' AND relnamespace = 'openhouse'::regnamespace"
        " AND relkind IN ('r', 'S') AND pg_class.oid <> ALL (extconfig)"
    )
    assert left_out.fetchall() == []
