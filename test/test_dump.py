"""pg_dump and pg_upgrade carry the whole catalog."""

import json
import subprocess

import pyarrow as pa
import pytest

from cluster import SUPERUSER, execute, program, scratch_folder, server_prefix
from support.server import Server, temporary_server, wait_for

VIEWS = [
    "oh_warehouses",
    "oh_namespaces",
    "oh_tables",
    "oh_columns",
    "oh_snapshots",
    "oh_refs",
    "oh_views",
    "oh_grants",
    "oh_tokens",
    "oh_audit",
    "oh_column_defaults",
    "oh_read_bridge_rules",
]


REGISTRIES = (
    "SELECT oid::regclass::text, relkind FROM pg_class"
    " WHERE relnamespace = 'openhouse'::regnamespace AND relkind IN ('r', 'S')"
)
SETTINGS = {"openhouse.deletion_delay": "1h", "openhouse.audit_retention": "1d"}
FILL = """
    SELECT oh_add_read_bridge_rule('sales', '*');
    SELECT oh_set_column_default('sales.orders', 'id', '0');
    SELECT oh_create_view('sales.large', 'id long', 'SELECT 1');

    CREATE ROLE "Ana Lyst";
    SELECT oh_grant('TABLE_VIEWER', 'sales.orders', 'Ana Lyst');
    SELECT oh_grant('TABLE_VIEWER', 'sales.orders', 'public');
    SELECT oh_create_token('"Ana Lyst"');
    SELECT oh_allow_endpoint('https://s3.example.test', '"Ana Lyst"');

    SELECT oh_create_table('sales.busy', 'id long', properties => json_build_object(
        'write.data.path', :'warehouse' || '/elsewhere',
        'maintenance.ORPHAN_FILES_DELETION.enabled', 'true',
        'write.metadata.delete-after-commit.enabled', 'true',
        'write.metadata.previous-versions-max', '1'));
    SELECT oh_commit('sales.busy', json_build_array(json_build_object(
        'action', 'set-properties', 'updates', json_build_object('n', n::text))))
    FROM generate_series(1, 3) n;

    SELECT metadata_location AS file FROM oh_create_table('sales.old', 'id long') \\gset
    SELECT oh_drop_table('sales.old', purge => true);
    SELECT oh_register_table('sales.heir', :'file');

    CREATE FUNCTION allow(event json) RETURNS void LANGUAGE plpgsql AS 'BEGIN END';
    SELECT oh_add_commit_hook('allow');

    UPDATE openhouse.audit SET occurred_at = now() - interval '2 days' WHERE id = 1;
"""


def contents(db):
    """Every row and sequence.  Of origins, a restore leaves the new database's row as well."""
    queries = {view: f"SELECT v::text FROM {view} v" for view in VIEWS}
    for name, kind in db.execute(REGISTRIES).fetchall():
        columns = "v::text" if kind == "r" else "last_value, is_called"
        queries[name] = f"SELECT {columns} FROM {name} v"
    queries["openhouse.origins"] += " WHERE id IN (SELECT origin FROM openhouse.warehouses)"
    return {name: sorted(db.execute(query)) for name, query in queries.items()}


def fill(server):
    """Put a row in every registry."""
    catalog = server.catalog()
    catalog.create_namespace(("sales", "v2.größe"), {"owner": "ops"})
    rows = pa.table({"id": [1, 2]})
    table = catalog.create_table("sales.orders", rows.schema)
    table.append(rows)
    table.append(rows)
    table.manage_snapshots().create_tag(table.current_snapshot().snapshot_id, "v1").commit()
    key = {"Idempotency-Key": "01890a5d-ac96-774b-bcce-b302099a8057"}
    server.rest.post("/namespaces", {"namespace": ["keyed"]}, headers=key).expect()
    server.psql(FILL, warehouse=f"file://{server.warehouse}")
    expired = "SELECT count(*) FROM oh_expire_audit(), openhouse.audit_horizon"
    wait_for(lambda: server.psql(expired) == "1")
    with server.connect() as db:
        assert [name for name, rows in contents(db).items() if not rows] == []


@pytest.fixture(scope="module")
def filled():
    with temporary_server(SETTINGS) as server:
        fill(server)
        yield server


@pytest.fixture
def original(filled):
    yield filled
    filled.psql("DROP DATABASE IF EXISTS copy WITH (FORCE)")


def restore_copy(server):
    server.psql("CREATE DATABASE copy")
    dump = execute([program("pg_dump")], server.environment())
    server.psql(dump, database="copy")
    return server.connect("copy")


def restore_archive(server, folder, dump_options, restore_options):
    archive = folder / "archive"
    server.psql("CREATE DATABASE copy")
    execute([program("pg_dump"), "-f", archive, *dump_options], server.environment())
    execute([program("pg_restore"), "-d", "copy", *restore_options, archive], server.environment())
    return server.connect("copy")


def check_same_and_working(copy, expected):
    assert contents(copy) == expected
    assert copy.execute("SELECT * FROM oh_check(deep => true)").fetchall() == []
    assert copy.execute("TABLE oh_maintenance").fetchall() == [("copy",)]

    update = json.dumps([{"action": "set-properties", "updates": {"restored": "yes"}}])
    commit = "SELECT version FROM oh_commit('sales.orders', %s, expected_version => 5)"
    assert copy.execute(commit, [update]).fetchone() == (6,)
    copy.execute("SELECT oh_create_table('sales.next', 'id long')")
    last = copy.execute("SELECT ident::text, operation FROM oh_audit ORDER BY id DESC LIMIT 2")
    assert last.fetchall() == [("sales.next", "CREATE"), ("sales.orders", "UPDATE")]


def test_plain_dump(original):
    with original.connect() as db, restore_copy(original) as copy:
        check_same_and_working(copy, contents(db))


@pytest.mark.parametrize(
    ("dump", "restore"),
    [(["-Fc"], []), (["-Fc"], ["-j4"]), (["-Fd", "-j2"], ["-j4"])],
    ids=["custom", "custom-parallel", "directory-parallel"],
)
def test_archive(original, tmp_path, dump, restore):
    with original.connect() as db, restore_archive(original, tmp_path, dump, restore) as copy:
        check_same_and_working(copy, contents(db))


def test_no_registry_has_a_foreign_key(db):
    """A parallel restore would break it, though not every time."""
    keys = "SELECT conname FROM pg_constraint WHERE connamespace = 'openhouse'::regnamespace"
    assert db.execute(f"{keys} AND contype = 'f'").fetchall() == []


def test_pg_upgrade(start_server):
    old = start_server(SETTINGS)
    if (old.folder / "staged-build" / program("postgres").relative_to("/")).exists():
        pytest.skip("pg_upgrade cannot point this build of PostgreSQL at the stage")
    fill(old)
    with old.connect() as db:
        expected = contents(db)
    old.stop()

    with scratch_folder() as folder:
        new = Server(folder, old.settings)
        new.token = old.token
        try:
            new.start()
            new.stop()
            options = ["-b", program(""), "-B", program(""), "-d", old.data, "-D", new.data]
            subprocess.run(
                [*server_prefix(), program("pg_upgrade"), *options, "-U", SUPERUSER, "-N", "-r"],
                env=new.environment(),
                cwd=folder,
                check=True,
            )
            [log] = new.data.rglob("pg_upgrade_server.log")
            assert "openhouse listening" not in log.read_text()

            new.restart()
            with new.connect() as copy:
                check_same_and_working(copy, expected)
            new.rest.post("/namespaces", {"namespace": ["upgraded"]}).expect()
        finally:
            new.stop("immediate")


def test_dropped_table_can_be_brought_back_in_the_copy(original):
    load = "SELECT oh_load_table('sales.lost')::text"
    with original.connect() as db:
        db.execute("SELECT oh_create_table('sales.lost', 'id long')")
        before = db.execute(load).fetchone()
        db.execute("SELECT oh_drop_table('sales.lost', purge => true)")
        dropped = db.execute("TABLE oh_dropped_tables").fetchall()
    with restore_copy(original) as copy:
        assert copy.execute("TABLE oh_dropped_tables").fetchall() == dropped != []
        copy.execute("SELECT oh_undrop('sales.lost')")
        assert copy.execute(load).fetchone() == before


def test_token_of_a_dropped_role_is_left_out(original):
    original.psql("CREATE ROLE gone; SELECT oh_create_token('gone'); DROP ROLE gone")
    with restore_copy(original) as copy:
        roles = copy.execute("SELECT role::text FROM openhouse.tokens ORDER BY id")
        assert roles.fetchall() == [("postgres",), ('"Ana Lyst"',)]
    original.psql("DELETE FROM openhouse.tokens WHERE role::oid NOT IN (SELECT oid FROM pg_roles)")


def test_every_table_and_sequence_is_dumped(db):
    left_out = db.execute(
        "SELECT relname FROM pg_class, pg_extension"
        " WHERE extname = 'openhouse' AND relnamespace = 'openhouse'::regnamespace"
        " AND relkind IN ('r', 'S') AND pg_class.oid <> ALL (extconfig)"
    )
    assert left_out.fetchall() == []
