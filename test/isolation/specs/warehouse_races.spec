# One session drops a warehouse while the other adds to it.  Nothing outlives the warehouse.

setup { DO $$ BEGIN PERFORM oh_create_warehouse('oh', current_setting('test.dir')); END $$; }
teardown { TRUNCATE openhouse.warehouses, openhouse.namespaces, openhouse.read_bridge_rules; }

session s1
step read_committed1 { BEGIN ISOLATION LEVEL READ COMMITTED; }
step repeatable_read1 { BEGIN ISOLATION LEVEL REPEATABLE READ; }
step drop1 { SELECT oh_drop_warehouse('oh'); }
step commit1 { COMMIT; }

session s2
setup { BEGIN; }
step rule2 { SELECT oh_add_read_bridge_rule('sales', '*'); }
step namespace2 { SELECT oh_create_namespace('sales'); }
step commit2 { COMMIT; }
step count2 { SELECT count(*) FROM openhouse.read_bridge_rules; }

permutation rule2 read_committed1 drop1 commit2 commit1 count2
permutation rule2 repeatable_read1 drop1 commit2 commit1 count2
permutation read_committed1 drop1 rule2 commit1 commit2 count2
permutation namespace2 repeatable_read1 drop1 commit2 commit1
