# Two sessions want one name, or one location.

setup
{
    DO $$
    BEGIN
        PERFORM oh_create_warehouse('oh', current_setting('test.dir') || '/oh');
        PERFORM oh_create_namespace('sales'), oh_create_namespace('empty');
        PERFORM oh_create_table('sales.a', 'id long'), oh_create_table('sales.b', 'id long');
    END
    $$;
}

teardown
{
    SET client_min_messages = warning;
    TRUNCATE openhouse.warehouses, openhouse.namespaces, openhouse.relations, openhouse.history,
             openhouse.dropped_tables, openhouse.deletions;
}

session s1
step begin1 { BEGIN; }
step create1 { SELECT version FROM oh_create_table('sales.new', 'id long'); }
step rename1 { SELECT oh_rename_table('sales.a', 'sales.new'); }
step namespace1 { SELECT oh_create_namespace('ops.eu'); }
step warehouse1 { SELECT oh_create_warehouse('w', current_setting('test.dir') || '/w'); }
step place1 { SELECT version FROM oh_create_table('sales.p', 'id long', location => current_setting('test.dir') || '/oh/d/p'); }
step commit1 { COMMIT; }
step rollback1 { ROLLBACK; }

session s2
step read_committed2 { BEGIN ISOLATION LEVEL READ COMMITTED; }
step repeatable_read2 { BEGIN ISOLATION LEVEL REPEATABLE READ; }
step create2 { SELECT version FROM oh_create_table('sales.NEW', 'id long'); }
step staged2
{
    SELECT version FROM oh_commit('sales.new', json_build_array(
        json_build_object('action', 'add-schema', 'schema', 'id long'::oh_schema::json),
        json_build_object('action', 'add-spec', 'spec',
                          json_build_object('spec-id', 0, 'fields', json_build_array())),
        json_build_object('action', 'add-sort-order', 'sort-order',
                          json_build_object('order-id', 0, 'fields', json_build_array()))),
        json_build_array(json_build_object('type', 'assert-create')));
}
step rename2 { SELECT oh_rename_table('sales.b', 'sales.new'); }
step namespace2 { SELECT oh_create_namespace('OPS.EU'); }
step sibling2 { SELECT oh_create_namespace('OPS.us'); }
step warehouse2
{
    DO $$
    BEGIN
        PERFORM oh_create_warehouse('x', current_setting('test.dir') || '/w/x');
    EXCEPTION WHEN invalid_parameter_value THEN
        RAISE NOTICE '%', substring(SQLERRM FROM 'overlaps.*');
    END
    $$;
}
step above2
{
    DO $$
    BEGIN
        PERFORM oh_create_table('sales.q', 'id long', location => current_setting('test.dir') || '/oh/d');
    EXCEPTION WHEN invalid_parameter_value THEN
        RAISE NOTICE '%', substring(SQLERRM FROM 'overlaps.*');
    END
    $$;
}
step beside2 { SELECT version FROM oh_create_table('sales.q', 'id long', location => current_setting('test.dir') || '/oh/d/q'); }
step same2 { SELECT version FROM oh_create_table('sales.p', 'id long', location => current_setting('test.dir') || '/oh/d/p'); }
step commit2 { COMMIT; }

permutation begin1 create1 read_committed2 create2 commit1 commit2
permutation begin1 create1 repeatable_read2 create2 commit1 commit2
permutation begin1 create1 read_committed2 create2 rollback1 commit2
permutation begin1 create1 read_committed2 staged2 commit1 commit2
permutation begin1 create1 read_committed2 rename2 commit1 commit2
permutation begin1 rename1 repeatable_read2 rename2 commit1 commit2
permutation begin1 rename1 read_committed2 create2 commit1 commit2
permutation begin1 namespace1 read_committed2 namespace2 commit1 commit2
permutation begin1 namespace1 read_committed2 sibling2 commit1 commit2
permutation begin1 namespace1 repeatable_read2 sibling2 commit1 commit2
permutation begin1 warehouse1 read_committed2 warehouse2 commit1 commit2
permutation begin1 warehouse1 repeatable_read2 warehouse2 commit1 commit2
permutation begin1 place1 read_committed2 above2 commit1 commit2
permutation begin1 place1 repeatable_read2 above2 commit1 commit2
permutation begin1 place1 read_committed2 beside2 commit1 commit2
permutation begin1 place1 read_committed2 same2 commit1 commit2
