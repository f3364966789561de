"""A plan that was made while the registries were small must not scan them once they have grown."""

import pytest

ENTRIES_READ = """
    SELECT sum(pg_stat_get_xact_tuples_returned(oid)) FROM pg_class
    WHERE relnamespace = 'openhouse'::regnamespace
"""


@pytest.mark.parametrize("analyzed", [False, True])
def test_a_load_reads_no_more_in_a_larger_catalog(start_server, analyzed):
    server = start_server({"autovacuum": "off"})
    with server.connect() as db:

        def cost_of_load():
            with db.transaction():
                [before] = db.execute(ENTRIES_READ).fetchone()
                db.execute("SELECT oh_load_table('n.t'), oh_has_privilege('SELECT', 'n')")
                return db.execute(ENTRIES_READ).fetchone()[0] - before

        db.execute("CREATE ROLE maker; SELECT oh_grant('OWNER', '/wh/oh', 'maker'); SET ROLE maker")
        db.execute("SELECT oh_create_namespace('n'), oh_create_table('n.t', 'id long')")
        if analyzed:
            db.execute("RESET ROLE; ANALYZE; SET ROLE maker")
        cost_of_load()
        small = cost_of_load()
        db.execute(
            "SELECT oh_create_namespace(('m' || i)::oh_ident),"
            " oh_create_table(('n.t' || i)::oh_ident, 'id long') FROM generate_series(1, 40) i"
        )
        assert 0 < cost_of_load() <= small
