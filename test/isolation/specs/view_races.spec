# Two sessions change one view, or want one name.  The second waits, then builds on the first or fails.

setup
{
    DO $$
    BEGIN
        PERFORM oh_create_warehouse('oh', current_setting('test.dir') || '/oh');
        PERFORM oh_create_namespace('sales');
        PERFORM oh_create_view('sales.v', 'id long', 'SELECT 0');
    END
    $$;
}

teardown
{
    TRUNCATE openhouse.warehouses, openhouse.namespaces, openhouse.relations, openhouse.history,
             openhouse.dropped_tables, openhouse.deletions;
}

session s1
setup { BEGIN; }
step replace1 { SELECT version FROM oh_replace_view('sales.v', 'id long', 'SELECT 1'); }
step drop1 { SELECT oh_drop_view('sales.v'); }
step table1 { SELECT version FROM oh_create_table('sales.new', 'id long'); }
step commit1 { COMMIT; }
step rollback1 { ROLLBACK; }

session s2
step replace2 { SELECT version FROM oh_replace_view('sales.v', 'id long', 'SELECT 2'); }
step expect2
{
    SELECT version FROM oh_replace_view('sales.v', 'id long', 'SELECT 2', expected_version => 1);
}
step view2 { SELECT version FROM oh_create_view('sales.new', 'id long', 'SELECT 2'); }
step show2 { SELECT ident, version, current_version_id, dialects FROM oh_views ORDER BY ident; }

permutation replace1 show2 replace2 commit1 show2
permutation replace1 expect2 commit1 show2
permutation replace1 expect2 rollback1 show2
permutation drop1 replace2 commit1 show2
permutation table1 view2 commit1 show2
permutation table1 view2 rollback1 show2
