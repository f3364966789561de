\i sql_tests/include/warehouse.sql
CREATE ROLE regress_auditee IN ROLE openhouse_admin;

CREATE FUNCTION ref(name text, type text, snapshot bigint) RETURNS json LANGUAGE sql
RETURN json_build_object('action', 'set-snapshot-ref', 'ref-name', name, 'type', type,
                         'snapshot-id', snapshot);
CREATE FUNCTION snapshot(id bigint) RETURNS json LANGUAGE sql
RETURN json_build_object('action', 'add-snapshot', 'snapshot', json_build_object(
    'snapshot-id', id, 'sequence-number', id, 'manifest-list', '/m.avro',
    'timestamp-ms', (extract(epoch FROM now()) * 1000)::bigint,
    'summary', json_build_object('operation', 'append')));
CREATE FUNCTION audited(VARIADIC updates json[],
                        OUT operation text, OUT snapshot bigint, OUT branch text, OUT moved text[])
LANGUAGE sql AS $$
    SELECT oh_commit('sales.orders', to_json(updates));
    SELECT operation, snapshot_id, branch_ref_name, moved_branches
    FROM oh_audit WHERE ident = 'sales.orders' ORDER BY id DESC LIMIT 1;
$$;

SET session_replication_role = replica;
SET ROLE regress_auditee;
SELECT oh_create_namespace('sales');
SELECT version FROM oh_create_table('sales.orders', 'id long');

SELECT * FROM audited(snapshot(1), ref('main', 'branch', 1));
-- A branch made at the head of main is reported as itself.
SELECT * FROM audited(ref('b', 'branch', 1));
-- The first branch in the request, in either order; all that moved are listed.
SELECT * FROM audited(snapshot(2), ref('t', 'tag', 2), ref('b', 'branch', 2), ref('main', 'branch', 2));
SELECT * FROM audited(snapshot(3), ref('main', 'branch', 3), ref('b', 'branch', 3));
-- A tag, a dropped branch, a staged snapshot and a property report no branch.
SELECT * FROM audited(ref('t', 'tag', 1));
SELECT * FROM audited('{"action": "remove-snapshot-ref", "ref-name": "b"}');
SELECT * FROM audited(snapshot(4));
SELECT * FROM audited('{"action": "set-properties", "updates": {"a": "b"}}');
-- No updates make no row.  Nor does a malformed one, which here fails the whole commit.
SELECT operation, branch FROM audited(VARIADIC '{}');
SELECT operation, branch FROM audited('{"action": "set-snapshot-ref"}', ref('c', 'branch', 1));
SELECT count(*) FROM oh_audit WHERE branch_ref_name = 'c';

-- Each row's old file is the new file of the row before.
SELECT bool_and(old_metadata_location IS NOT DISTINCT FROM previous) AS chained
FROM (SELECT old_metadata_location, lag(new_metadata_location) OVER (ORDER BY id) AS previous
      FROM oh_audit WHERE ident = 'sales.orders') AS rows;

SELECT oh_rename_table('sales.orders', 'sales.old');
SELECT oh_drop_table('sales.old');
SELECT * FROM oh_update_namespace('sales', '{"a": "b"}');
SELECT oh_drop_namespace('sales');
RESET ROLE;

SELECT CASE actor WHEN current_user THEN 'me' ELSE actor END AS actor, warehouse, ident,
       object_type, operation, status, version,
       old_metadata_location IS NOT NULL AS old, new_metadata_location IS NOT NULL AS new
FROM oh_audit WHERE operation <> 'COMMIT' ORDER BY id;

DROP ROLE regress_auditee;
