\i sql_tests/include/warehouse.sql
\i sql_tests/include/outcome.sql
SELECT oh_create_namespace(n) FROM unnest(ARRAY['sales.eu', 'sales.us', 'hr']) n;
SELECT count(oh_create_table(t, 'id long'))
FROM unnest(ARRAY['sales.eu.orders', 'sales.eu.refunds', 'sales.us.orders', 'hr.pay']) t;
SELECT version FROM oh_create_view('sales.eu.recent', 'id long', 'SELECT 1');
CREATE ROLE regress_team;
CREATE ROLE regress_user IN ROLE regress_team;

CREATE FUNCTION seen() RETURNS TABLE (what text, names text) LANGUAGE sql SET role = regress_user AS $$
    SELECT what, string_agg(name, ', ' ORDER BY name COLLATE "C")
    FROM (SELECT 'warehouses', concat(warehouse, options) FROM oh_warehouses
          UNION ALL SELECT 'namespaces', ident::text FROM oh_namespaces
          UNION ALL SELECT 'tables', ident::text FROM oh_tables
          UNION ALL SELECT 'columns', ident::text FROM oh_columns
          UNION ALL SELECT 'views', ident::text FROM oh_views
          UNION ALL SELECT 'audit', operation || ' ' || ident::text FROM oh_audit) s (what, name)
    GROUP BY what
    UNION ALL
    SELECT 'feed agrees', (events = (SELECT coalesce(jsonb_agg(a ORDER BY id), '[]') FROM oh_audit a))::text
    FROM oh_changes()
    ORDER BY 1
$$;
SELECT * FROM seen();

-- A grant on a table shows its parents, and only one to read shows its metadata.
SELECT oh_grant('DELETE_TABLE', 'sales.eu.orders', 'regress_team');
SELECT * FROM seen();
SELECT oh_grant('TABLE_VIEWER', 'sales.eu.orders', 'regress_team');
SELECT * FROM seen();

-- The readers of a namespace keep the history of what is dropped or moved out of it.
SELECT oh_grant('TABLE_VIEWER', 'sales', 'regress_user');
SELECT oh_drop_table('sales.us.orders'), oh_drop_namespace('sales.us');
SELECT oh_rename_table('sales.eu.refunds', 'hr.refunds');
SELECT * FROM seen();
SELECT oh_revoke('TABLE_VIEWER', 'sales', 'regress_user');

-- A namesake does not inherit it.
SELECT oh_create_namespace('sales.us');
SELECT oh_grant('OWNER', 'sales.us', 'regress_user');
REVOKE regress_team FROM regress_user;
SELECT * FROM seen();

-- Failures are for administrators.
INSERT INTO openhouse.audit (actor, operation, status, object_type, warehouse, ident, api)
VALUES ('someone', 'CREATE', 'FAILED', 'TABLE', 'oh', '/wh/oh/sales.us.t', 'rest');
SELECT names FROM seen() WHERE what = 'audit';

-- The answers are the same once all grants are read at once, and the feed's pages are full.
SELECT count(oh_create_table('hr.t' || i, 'id long')) FROM generate_series(1, 150) i;
SELECT count(oh_grant('TABLE_VIEWER', 'hr.t' || i, 'regress_user')) FROM generate_series(30, 150, 30) i;
SELECT names FROM seen() WHERE what IN ('tables', 'feed agrees');
SET ROLE regress_user;
WITH RECURSIVE pages AS (
    SELECT * FROM oh_changes(NULL, 3)
    UNION ALL
    SELECT c.* FROM pages p, oh_changes(p.next_cursor, 3) c WHERE p.events <> '[]')
SELECT jsonb_path_query_array(events, '$[*].ident') FROM pages;
RESET ROLE;

DROP ROLE regress_user, regress_team;
