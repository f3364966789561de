\getenv dir OH_TEST_DIR
\set acme 'file://' :dir '/acme'
\set beta :dir '/beta/'

SELECT oh_current_warehouse() IS NULL AS none_yet;
SELECT oh_create_namespace('sales');

SELECT oh_create_warehouse('Acme', :'acme');
SELECT oh_create_warehouse('beta', :'beta', '{"check-file-on-load": "false"}');
SELECT warehouse, ident, replace(location, :'dir', '') AS location, options, is_default
FROM oh_warehouses ORDER BY warehouse;

SELECT oh_create_warehouse('ACME', :'dir' || '/other');
SELECT oh_create_warehouse('', :'dir' || '/other');
SELECT oh_create_warehouse('c', :'dir' || '/other', '{"allowed-location": []}');
SELECT oh_create_warehouse('c', :'dir' || '/other', '{"allowed-locations": "/srv"}');
SELECT oh_create_warehouse('c', :'dir' || '/other', '{"check-file-on-load": "perhaps"}');
SELECT oh_create_warehouse('c', :'dir' || '/other', '[]');

-- Locations never overlap, however they are spelled.
\set VERBOSITY sqlstate
SELECT oh_create_warehouse('c', :'dir' || '/acme/inner');
SELECT oh_create_warehouse('c', 'file:' || :'dir' || '//acme/');
SELECT oh_create_warehouse('c', :'dir');
\set VERBOSITY default
SELECT oh_create_warehouse('c', :'acme' || '2');

-- Equal names in two warehouses never meet.
SELECT oh_create_namespace('sales'), oh_create_namespace('/wh/beta/sales');
SELECT version FROM oh_create_table('/wh/beta/sales.orders', 'id long');
SELECT oh_load_table('sales.orders');
SELECT oh_rename_table('/wh/beta/sales.orders', '/wh/acme/sales.orders');
SELECT warehouse, ident FROM oh_namespaces ORDER BY warehouse;

SET openhouse.warehouse = 'BETA';
SELECT oh_current_warehouse(), oh_load_table('sales.orders') ->> 'format-version' AS format;
SELECT warehouse, ident FROM oh_namespaces ORDER BY warehouse;
SET openhouse.warehouse = 'nowhere';
SELECT oh_load_table('sales.orders');
SELECT warehouse, ident FROM oh_namespaces ORDER BY warehouse;
RESET openhouse.warehouse;

SELECT oh_drop_warehouse('beta');
SELECT oh_drop_warehouse('c');
SELECT oh_drop_warehouse('c');
SELECT warehouse FROM oh_warehouses ORDER BY 1;
