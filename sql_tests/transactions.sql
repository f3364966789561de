\i sql_tests/include/warehouse.sql
SELECT oh_create_namespace('sales');
SELECT version FROM oh_create_table('sales.orders', 'id long');
CREATE TABLE offsets AS SELECT 0 AS position;

CREATE FUNCTION set_step(step integer) RETURNS bigint LANGUAGE sql
RETURN (oh_commit('sales.orders', json_build_array(json_build_object(
    'action', 'set-properties', 'updates', json_build_object('step', step::text))))).version;

CREATE VIEW state AS
SELECT version, properties ->> 'step' AS step, (SELECT position FROM offsets),
       (SELECT count(*) FROM oh_audit WHERE ident = t.ident) AS audit_rows,
       (SELECT count(*) FROM pg_ls_dir(substr(location, 8) || '/metadata')) AS files
FROM oh_tables t WHERE ident = 'sales.orders';

BEGIN;
SELECT set_step(1);
UPDATE offsets SET position = 1;
TABLE state;
ROLLBACK;
TABLE state;

BEGIN;
SELECT set_step(1);
UPDATE offsets SET position = 1;
SAVEPOINT s;
SELECT set_step(2), set_step(3);
ROLLBACK TO s;
COMMIT;
TABLE state;

-- An error later in the statement takes the commit with it.
SELECT set_step(2) / 0;
TABLE state;

-- A statement sees its own commits, at every isolation level.
BEGIN ISOLATION LEVEL SERIALIZABLE;
SELECT set_step(2), oh_load_table('sales.orders') -> 'properties' ->> 'step' AS step;
COMMIT;

BEGIN;
SELECT version FROM oh_create_table('sales.other', 'id long');
SELECT oh_drop_table('sales.orders');
ROLLBACK;
SELECT ident FROM oh_tables;
SELECT count(*) AS folders FROM pg_ls_dir(:'dir' || '/lake/sales');

BEGIN READ ONLY;
SELECT oh_load_table('sales.orders') -> 'properties' ->> 'step' AS step;
\set SHOW_CONTEXT never
SELECT set_step(9);
ROLLBACK;
TABLE state;

-- The caller's role and settings are as they were, after success and after an error.
SET search_path = public, pg_catalog;
DO $$
BEGIN
    PERFORM set_step(3);
    BEGIN
        PERFORM oh_create_namespace('sales');
    EXCEPTION WHEN duplicate_schema THEN
        RAISE NOTICE '% / %', current_setting('search_path'), current_setting('enable_seqscan');
    END;
END
$$;
