\i sql_tests/include/warehouse.sql
\pset format unaligned
\set VERBOSITY terse
SELECT oh_create_namespace('sales.eu'), oh_create_namespace('archive');
SELECT version FROM oh_create_table('sales.orders', 'id long');

SELECT version,
       metadata_location ~ '/lake/sales/eu/Big-[-0-9a-f]{36}/metadata/00000-.*\.gz\.metadata\.json$'
       AS in_place
FROM oh_create_view('sales.eu.Big', 'id long', 'SELECT id FROM orders',
                    properties => '{"comment": "large"}');
SELECT version FROM oh_create_view(
    'sales.two', 'n long', E'SELECT ''é''\n"x"', dialect => 'trino',
    other_dialects => '{"spark": "SELECT 2"}', default_catalog => 'prod', default_namespace => '{}',
    location => :'lake' || '/two/');
SELECT warehouse, ident, version, current_version_id, dialects, default_catalog, default_namespace,
       properties, location = :'lake' || '/two' AS as_asked
FROM oh_views ORDER BY ident;
SELECT ident FROM oh_tables;

-- Tables and views share one name space, and neither passes for the other.
SELECT oh_create_view('SALES.TWO', 'id long', 'SELECT 1');
SELECT oh_create_view('sales.orders', 'id long', 'SELECT 1');
SELECT oh_create_table('sales.two', 'id long');
SELECT oh_rename_view('sales.two', 'sales.orders');
SELECT oh_rename_table('sales.orders', 'sales.two');
SELECT oh_load_view('sales.orders');
SELECT oh_load_table('sales.two');
SELECT oh_replace_view('sales.orders', 'id long', 'SELECT 1');
SELECT oh_drop_view('sales.orders');
SELECT oh_drop_namespace('sales.eu');

SELECT oh_create_view('nowhere.v', 'id long', 'SELECT 1');
SELECT oh_create_view('v', 'id long', 'SELECT 1');
SELECT oh_create_view('sales.v', 'id long', NULL);
SELECT oh_create_view('sales.v', 'id long', 'SELECT 1', other_dialects => '{"Spark": "SELECT 2"}');
SELECT oh_create_view('sales.v', 'id long', 'SELECT 1', other_dialects => '{"trino": ["secret"]}');
SELECT oh_create_view('sales.v', 'id long', 'SELECT 1', default_namespace => '{a,NULL}');
SELECT oh_create_view('sales.v', 'id long', 'SELECT 1',
                      properties => '{"version.history.num-entries": "0"}');
DO $$
BEGIN
    PERFORM oh_create_view('sales.v', 'id long', 'SELECT 1',
                           location => current_setting('test.dir') || '/outside');
EXCEPTION WHEN OTHERS THEN
    RAISE NOTICE '%', replace(SQLERRM, current_setting('test.dir'), '');
END
$$;

-- A replacement that is the same changes nothing, and one seen before gets its old id back.
SELECT version FROM oh_replace_view('sales.eu.big', 'id long', 'SELECT id FROM orders');
SELECT version FROM oh_replace_view('sales.eu.big', 'id long, n int', 'SELECT id, 1 FROM orders',
                                    expected_version => 1);
SELECT oh_replace_view('sales.eu.big', 'id long', 'SELECT 3', expected_version => 1);
\echo :LAST_ERROR_SQLSTATE
SELECT version FROM oh_replace_view('sales.eu.big', 'id long', 'SELECT id FROM orders');
SELECT jsonb_path_query_array(oh_load_view('sales.eu.big')::jsonb, '$."version-log"."version-id"');

-- A query in another dialect is neither left stale nor lost unasked.
SELECT oh_replace_view('sales.two', 'n long', 'SELECT 3');
SELECT version FROM oh_replace_view('sales.two', 'n long', 'SELECT 3',
                                    other_dialects => '{"TRINO": "VALUES 3"}');
SELECT version FROM oh_replace_view('sales.two', 'n long', 'SELECT 4',
                                    properties => '{"replace.drop-dialect.allowed": "true"}');
SELECT current_version_id, dialects FROM oh_views WHERE ident = 'sales.two';

-- A rollback leaves no view and no file.
BEGIN;
SELECT metadata_location AS file FROM oh_create_view('sales.undone', 'id long', 'SELECT 1') \gset
SELECT (pg_stat_file(substr(:'file', 8), true)).size IS NOT NULL AS is_there;
ROLLBACK;
SELECT (pg_stat_file(substr(:'file', 8), true)).size IS NOT NULL AS is_there;

-- A drop leaves the file, and registering that brings the view back.
SELECT oh_rename_view('sales.two', 'archive.two');
SELECT metadata_location AS file, oh_load_view(ident) AS before FROM oh_views
WHERE ident = 'archive.two' \gset
SELECT oh_drop_view('archive.two'), oh_drop_view('archive.two', if_exists => true);
SELECT version, metadata_location = :'file' AS same FROM oh_register_view('archive.back', :'file');
SELECT oh_load_view('archive.back')::text = :'before' AS same;
SELECT oh_register_view('archive.back', :'file');
SELECT oh_register_view('sales.orders', :'file');

SELECT ident, operation FROM oh_audit WHERE object_type = 'VIEW' ORDER BY id;
SELECT count(*) AS rows_with_sql FROM oh_audit a WHERE a::text LIKE '%SELECT%';

CREATE ROLE regress_view_stranger;
SET ROLE regress_view_stranger;
SELECT count(*) FROM oh_views;
SELECT oh_load_view('archive.back');
SELECT oh_create_view('sales.v', 'id long', 'SELECT 1');
SELECT oh_commit_view('archive.back', '[]');
SELECT oh_register_view('sales.v', :'file');
RESET ROLE;
CREATE ROLE regress_view_administrator IN ROLE openhouse_admin;
SET ROLE regress_view_administrator;
SELECT ident, dialects FROM oh_views ORDER BY ident;
RESET ROLE;
DROP ROLE regress_view_stranger, regress_view_administrator;
