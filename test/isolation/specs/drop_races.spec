# One session drops a namespace while the other puts something into it.  They never both succeed.

setup
{
    DO $$
    BEGIN
        PERFORM oh_create_warehouse('oh', current_setting('test.dir'));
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
step read_committed1 { BEGIN ISOLATION LEVEL READ COMMITTED; }
step repeatable_read1 { BEGIN ISOLATION LEVEL REPEATABLE READ; }
step drop1 { SELECT oh_drop_namespace('empty'); }
step commit1 { COMMIT; }

session s2
step read_committed2 { BEGIN ISOLATION LEVEL READ COMMITTED; }
step repeatable_read2 { BEGIN ISOLATION LEVEL REPEATABLE READ; }
step table2 { SELECT version FROM oh_create_table('empty.t', 'id long'); }
step rename2 { SELECT oh_rename_table('sales.a', 'empty.a'); }
step child2 { SELECT oh_create_namespace('empty.child'); }
step commit2 { COMMIT; }
step list2 { SELECT ident FROM oh_namespaces ORDER BY 1; }

permutation read_committed2 table2 read_committed1 drop1 commit2 commit1
permutation read_committed2 table2 repeatable_read1 drop1 commit2 commit1
permutation read_committed2 rename2 repeatable_read1 drop1 commit2 commit1
permutation read_committed2 child2 read_committed1 drop1 commit2 commit1
permutation read_committed2 child2 repeatable_read1 drop1 commit2 commit1
permutation read_committed1 drop1 read_committed2 table2 commit1 commit2
permutation read_committed1 drop1 repeatable_read2 table2 commit1 commit2
permutation read_committed1 drop1 read_committed2 rename2 commit1 commit2
permutation read_committed1 drop1 repeatable_read2 child2 commit1 commit2

# Here the child makes its parent afresh.
permutation read_committed1 drop1 read_committed2 child2 commit1 commit2 list2
