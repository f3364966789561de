# One session drops or moves an object while the other grants a role on it.  No grant is left
# behind, or with its old lineage.

setup
{
    DO $$
    BEGIN
        PERFORM oh_create_warehouse('oh', current_setting('test.dir') || '/oh');
        PERFORM oh_create_warehouse('bare', current_setting('test.dir') || '/bare');
        PERFORM oh_create_namespace('sales'), oh_create_namespace('empty');
        PERFORM oh_create_table('sales.t', 'id long'), oh_create_view('sales.v', 'id long', 'SELECT 1');
    END
    $$;
}

teardown
{
    SET client_min_messages = warning;
    TRUNCATE openhouse.warehouses, openhouse.namespaces, openhouse.relations, openhouse.history,
             openhouse.dropped_tables, openhouse.deletions, openhouse.grants;
}

session s1
step read_committed1 { BEGIN ISOLATION LEVEL READ COMMITTED; }
step repeatable_read1 { BEGIN ISOLATION LEVEL REPEATABLE READ; DO 'BEGIN PERFORM 1; END'; }
step serializable1 { BEGIN ISOLATION LEVEL SERIALIZABLE; DO 'BEGIN PERFORM 1; END'; }
step drop_warehouse1 { SELECT oh_drop_warehouse('bare'); }
step drop_namespace1 { SELECT oh_drop_namespace('empty'); }
step drop_view1 { SELECT oh_drop_view('sales.v'); }
step drop_table1 { SELECT oh_drop_table('sales.t', purge => true); }
step unregister1 { DO $$ BEGIN PERFORM oh_unregister_table('sales.t'); END $$; }
step move1 { SELECT oh_rename_table('sales.t', 'empty.t'); }
step rename1 { SELECT oh_rename_table('sales.t', 'sales.u'); }
step commit1 { COMMIT; }

session s2
step begin2 { BEGIN; }
step warehouse2 { SELECT oh_grant('TABLE_VIEWER', '/wh/bare', 'public'); }
step namespace2 { SELECT oh_grant('TABLE_VIEWER', 'empty', 'public'); }
step view2 { SELECT oh_grant('TABLE_VIEWER', 'sales.v', 'public'); }
step table2 { SELECT oh_grant('TABLE_VIEWER', 'sales.t', 'public'); }
step commit2 { COMMIT; }
step grants2
{
    SELECT (SELECT ident FROM openhouse.namespaces WHERE id = lineage[2]) AS under FROM openhouse.grants;
}

permutation repeatable_read1 warehouse2 drop_warehouse1 commit1
permutation repeatable_read1 namespace2 drop_namespace1 commit1
permutation serializable1 namespace2 drop_namespace1 commit1
permutation repeatable_read1 view2 drop_view1 commit1
permutation repeatable_read1 table2 drop_table1 commit1
permutation repeatable_read1 table2 unregister1 commit1
permutation repeatable_read1 table2 move1 commit1 grants2
permutation begin2 table2 repeatable_read1 move1 commit2 commit1 grants2

# These succeed: the lineage stays, or the grant is seen.
permutation repeatable_read1 table2 rename1 commit1 grants2
permutation table2 repeatable_read1 move1 commit1 grants2
permutation begin2 table2 read_committed1 move1 commit2 commit1 grants2
permutation begin2 namespace2 read_committed1 drop_namespace1 commit2 commit1 grants2
