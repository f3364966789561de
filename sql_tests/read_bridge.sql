-- Declaring column defaults, switching them on, and what commits must then pass.
\i sql_tests/include/warehouse.sql
\i sql_tests/include/commits.sql
\i sql_tests/include/outcome.sql

CREATE FUNCTION switch(value text) RETURNS text RETURN try(jsonb_build_object(
    'action', 'set-properties',
    'updates', jsonb_build_object('read-bridge.column-default.enabled', value)));
CREATE FUNCTION is_on() RETURNS boolean RETURN oh_read_bridge_config('s.t')::text <> '{}';
CREATE FUNCTION evolve(fields jsonb) RETURNS jsonb
RETURN add_schema(fields) || '{"action": "set-current-schema", "schema-id": -1}';
CREATE FUNCTION shown(fields jsonb, value jsonb) RETURNS jsonb
RETURN jsonb_set(fields, '{0,initial-default}', value);
CREATE FUNCTION snapshot(id bigint, operation text) RETURNS jsonb RETURN add_snapshot(
    id, id, jsonb_build_object('parent-snapshot-id', 1,
                               'summary', jsonb_build_object('operation', operation)));
CREATE FUNCTION stored_defaults() RETURNS jsonb RETURN (
    SELECT jsonb_path_query_array(pg_read_file(substr(metadata_location, 8))::jsonb,
                                  'strict $.**."initial-default"', silent => true)
    FROM oh_tables WHERE ident = 's.t');
\set set_default 'SELECT oh_set_column_default(''s.t'', $1, $2::json)'

SELECT version FROM oh_create_table('s.t', 'n int, country string, pos struct<lat: double>, tags list<string>');

-- A value is checked against the column's type.
SELECT outcome(:'set_default', name, value)
FROM (VALUES ('n', '"1"'), ('n', 'null'), ('n', NULL), ('pos', '{}'), ('pos.lat', 'true'),
             ('tags.element', '"a"'), ('nope', '1'),
             ('country', to_json(repeat('x', 4095))::text)) v (name, value);

-- Declaring while the bridge is off says so.  Only a change is a new version, and is audited.
SELECT oh_set_column_default('s.t', 'country', '"US"'), is_on();
SELECT switch('true');
SELECT oh_set_column_default('s.t', 'country', '"US"'), oh_set_column_default('s.t', 'n', '7'),
       oh_set_column_default('s.t', 'pos.lat', '0.5');
SELECT oh_read_bridge_config('s.t');
SELECT oh_drop_column_default('s.t', 'pos.lat'), oh_drop_column_default('s.t', 'pos.lat');
SELECT version, operation FROM oh_audit WHERE ident = 's.t' ORDER BY id;

-- The property decides; without it, the rules, which are case-sensitive globs.
SELECT oh_add_read_bridge_rule('s', '*'), oh_add_read_bridge_rule('s', '*');
TABLE oh_read_bridge_rules;
SELECT value, switch(value), is_on() FROM unnest('{false, " TRUE ", yes, "true!", ""}'::text[]) value;
SELECT try('{"action": "remove-properties", "removals": ["read-bridge.column-default.enabled"]}'), is_on();
SELECT oh_remove_read_bridge_rule('s', '*'), oh_remove_read_bridge_rule('s', '*'), is_on();
SELECT d, t, oh_add_read_bridge_rule(d, t), is_on(), oh_remove_read_bridge_rule(d, t)
FROM (VALUES ('*', '?'), ('s*', '*t'), ('S', 't'), ('s', '??'), ('%', 't'), ('s', '_'), ('s', '!'),
             ('s', '\')) v (d, t);
SELECT oh_add_read_bridge_rule('s', repeat('*', 1001));
SELECT oh_create_warehouse('other', :'dir' || '/other'), oh_add_read_bridge_rule('*', '*', 'other'), is_on();
SELECT oh_drop_warehouse('other');
SELECT count(*) FROM oh_read_bridge_rules;

-- While it is off, anybody may rewrite.
SELECT try(add_snapshot(1, 1) || set_ref('main', 1));
SELECT try(snapshot(2, 'overwrite'));
SELECT switch('true');

-- Rewrites are refused: on main, on a branch, on no ref, as a replacement, while switching off.
SELECT try(snapshot(3, 'overwrite') || set_ref('main', 3));
SELECT left(try(updates), 28) FROM unnest(ARRAY[
    snapshot(3, 'replace') || set_ref('audit', 3),
    snapshot(3, 'overwrite'),
    snapshot(3, 'overwrite') || snapshot(4, 'append') || set_ref('main', 4),
    snapshot(3, 'delete') || snapshot(4, 'append') || set_ref('main', 4),
    add_snapshot(3, 3) || set_ref('main', 3),
    snapshot(3, 'overwrite') || '{"action": "set-properties",
                                  "updates": {"read-bridge.column-default.enabled": "false"}}'
]) updates;

-- Appends and deletes pass, and an old overwrite at the head does not count.
SELECT try(snapshot(3, 'append')), try(snapshot(4, 'delete')), try(set_ref('main', 2)),
       try(set_ref('audit', 2));

-- A writer says which defaults it read with.  They must be all of them, and still current.
\set rewrite 'SELECT version FROM oh_commit(''s.t'', $1::json, read_bridge_config => $2::json)'
SELECT oh_read_bridge_config('s.t') AS config \gset
SELECT outcome(:'rewrite', snapshot(5, 'overwrite')::text, :'config');
SELECT outcome(:'rewrite', snapshot(6, 'overwrite')::text,
               (:'config'::jsonb - 'openhouse.read-bridge.column-default.1')::text);
SELECT oh_set_column_default('s.t', 'country', '"NO"');
SELECT outcome(:'rewrite', snapshot(6, 'overwrite')::text, :'config');

-- An overlay that comes back counts as well, and reaches no file.  Defaults follow their ids
-- through a rename and a promotion.
SELECT try(evolve(shown(col(1, 'n', 'long'), '7') || shown(col(2, 'land', 'string'), '"NO"'))
           || snapshot(6, 'overwrite'));
SELECT stored_defaults();
SELECT field_id, name, value, is_active FROM oh_column_defaults ORDER BY 1;

BEGIN;
SELECT oh_rename_table('s.t', 's.renamed');
SELECT ident, count(*) FROM oh_column_defaults GROUP BY 1;
ROLLBACK;

-- A default that was never declared is not dropped in silence.
SELECT try(add_schema(shown(col(20, 'new', 'int'), '1')));

-- A default must fit every schema, old and new.
SELECT oh_set_column_default('s.t', 'n', '2147483648');
SELECT try(evolve(col(1, 'n', 'string')), '{"type": "assert-current-schema-id", "current-schema-id": 1}');

-- A dropped column keeps its default for time travel, and no writer needs to have seen it.
BEGIN;
SELECT try(evolve(col(20, 'new', 'int')) || snapshot(7, 'overwrite'));
SELECT field_id, name, value FROM oh_column_defaults ORDER BY 1;
SELECT oh_drop_column_default('s.t', 'land');
SELECT try('{"action": "remove-schemas", "schema-ids": [0, 1]}');
SELECT count(*) FROM oh_column_defaults;
ROLLBACK;

-- Registering over the table: its own file keeps the defaults, and another table's has none.
SELECT metadata_location AS own FROM oh_tables \gset
SELECT oh_create_table('s.u', 'n int') \g /dev/null
SELECT metadata_location AS foreign FROM oh_unregister_table('s.u') \gset
BEGIN;
SELECT version > 0, is_on() FROM oh_register_table('s.t', :'own', overwrite => true);
SELECT version > 0, is_on() FROM oh_register_table('s.t', :'foreign', overwrite => true);
ROLLBACK;
SELECT format('%s/lake/v3.metadata.json', :'dir') AS v3 \gset
COPY (SELECT oh_load_table('s.t')::jsonb || '{"format-version": 3, "next-row-id": 0}') TO :'v3';
SELECT oh_register_table('s.t', 'file://' || :'v3', overwrite => true);

-- An upgrade drops defaults that are not active, and makes active ones real in every schema.
\set upgrade '{"action": "upgrade-format-version", "format-version": 3}'
BEGIN;
SELECT switch('false'), try(:'upgrade');
SELECT stored_defaults(), count(*) FROM oh_column_defaults;
ROLLBACK;
SELECT try(:'upgrade');
SELECT stored_defaults(), is_on();

-- Real defaults are never stripped, and need no bridge.
SELECT try(evolve(shown(col(2, 'country', 'string'), '"NO"') || shown(col(20, 'new', 'int'), '1')));
SELECT name, initial_default FROM oh_columns;
SELECT oh_set_column_default('s.t', 'country', '"US"');

-- All of it is for administrators.
SELECT oh_add_read_bridge_rule('*', '*');
CREATE ROLE regress_bridge_user;
SET ROLE regress_bridge_user;
SELECT oh_set_column_default('s.t', 'country', '"US"');
SELECT oh_remove_read_bridge_rule('*', '*');
SELECT oh_read_bridge_config('s.t');
SELECT count(*) FROM oh_read_bridge_rules;
RESET ROLE;
DROP ROLE regress_bridge_user;
