\i sql_tests/include/warehouse.sql

SELECT oh_create_namespace('Sales', '{"owner": "ops"}');
SELECT oh_create_namespace('SALES');
SELECT oh_create_namespace('SALES', '{"owner": "other"}', if_not_exists => true);

-- Missing parents are made, and a parent keeps its spelling.
SELECT oh_create_namespace('sales.eu.north');
SELECT oh_create_namespace('/wh/OH/"v2.raw"');
SELECT oh_create_namespace('v2.raw');
SELECT warehouse, ident, levels, properties FROM oh_namespaces ORDER BY ident;

SELECT oh_create_namespace('/wh/oh');
SELECT oh_create_namespace('/wh/nowhere/a');
SELECT oh_create_namespace(NULL);
SELECT oh_create_namespace('a', '["owner"]');
SELECT oh_create_namespace('a', '{"retries": 3}');
\set VERBOSITY terse
SELECT oh_create_namespace('a', '{"location": "/nowhere"}');
SELECT oh_update_namespace('sales', '{"location": "/nowhere"}');

SELECT * FROM oh_update_namespace('sales', '{"tier": "gold"}', '{owner, owner, absent}');
SELECT * FROM oh_update_namespace('sales');
SELECT * FROM oh_update_namespace('sales', '{"tier": "tin"}', '{tier}');
SELECT * FROM oh_update_namespace('sales', removals => '{NULL}');
SELECT * FROM oh_update_namespace('nowhere', '{"a": "b"}');
SELECT properties FROM oh_namespaces WHERE ident = 'sales';

-- Children and tables both block a drop.
SELECT oh_drop_namespace('sales.eu');
SELECT version FROM oh_create_table('sales.eu.north.t', 'id long');
SELECT oh_drop_namespace('sales.eu.north');
SELECT oh_drop_table('sales.eu.north.t');
SELECT oh_drop_namespace('sales.eu.north');
SELECT oh_drop_namespace('sales.eu.north');
SELECT oh_drop_namespace('sales.eu.north', if_exists => true);
SELECT ident FROM oh_namespaces ORDER BY ident;
