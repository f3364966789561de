\i sql_tests/include/warehouse.sql
SELECT oh_create_namespace('sales');
SELECT version FROM oh_create_table('sales.orders', 'id long');
CREATE ROLE regress_stranger;
CREATE ROLE regress_admin IN ROLE openhouse_admin;

SET ROLE regress_stranger;
SELECT oh_create_warehouse('w', :'dir' || '/w');
SELECT oh_drop_warehouse('oh');
SELECT oh_create_namespace('n');
SELECT oh_update_namespace('sales', '{"a": "b"}');
SELECT oh_drop_namespace('sales');
SELECT oh_create_table('sales.t', 'id long');
SELECT oh_load_table('sales.orders');
SELECT oh_commit('sales.orders', '[]');
SELECT oh_rename_table('sales.orders', 'sales.t');
SELECT oh_drop_table('sales.orders');
SELECT (SELECT count(*) FROM oh_warehouses) + (SELECT count(*) FROM oh_namespaces) +
       (SELECT count(*) FROM oh_tables) + (SELECT count(*) FROM oh_columns) +
       (SELECT count(*) FROM oh_audit) AS rows_seen;

-- Not even an administrator reaches the registries.
SET ROLE regress_admin;
SELECT ident FROM oh_tables;
TABLE openhouse.relations;
DELETE FROM oh_warehouses;
RESET ROLE;

-- The caller's search_path has no say in what the owner runs.
CREATE SCHEMA trap AUTHORIZATION regress_admin;
SET ROLE regress_admin;
CREATE FUNCTION trap.lower(text) RETURNS text LANGUAGE sql RETURN (1 / 0)::text;
SET search_path = trap, pg_catalog, public;
SELECT version FROM oh_create_table('/wh/oh/sales.t', 'id long');
RESET ALL;
RESET ROLE;

DROP SCHEMA trap CASCADE;
DROP ROLE regress_stranger, regress_admin;
