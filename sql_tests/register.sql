\i sql_tests/include/warehouse.sql
\i sql_tests/include/outcome.sql
SELECT oh_create_namespace('sales');

CREATE FUNCTION register(ident text, file text, overwrite boolean DEFAULT false) RETURNS text
LANGUAGE sql RETURN replace(
    outcome(format('SELECT version FROM oh_register_table($1, $2, %L)', overwrite), ident, file),
    current_setting('test.dir'), '$');
CREATE FUNCTION write_file(name text, content text) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
    path text := current_setting('test.dir') || '/lake/' || name;
    object oid := lo_from_bytea(0, convert_to(content, 'UTF8'));
BEGIN
    PERFORM lo_export(object, path), lo_unlink(object);
    RETURN path;
END
$$;

SELECT metadata_location AS first
FROM oh_create_table('sales.orders', 'id long', location => :'lake' || '/orders') \gset
SELECT metadata_location AS second FROM oh_commit('sales.orders', '[
    {"action": "set-properties", "updates": {"write.metadata.compression-codec": "gzip"}},
    {"action": "add-snapshot", "snapshot": {"snapshot-id": 7, "sequence-number": 1,
     "timestamp-ms": 1700000000000, "manifest-list": "/m.avro", "summary": {"operation": "append"}}}
]') \gset
SELECT oh_load_table('sales.orders') AS loaded \gset

-- Neither the name nor the files of a live table can be registered.
SELECT register('sales.orders', :'second');
SELECT register('sales.copy', :'second') ~ '^22023 location .* overlaps that of sales.orders$';

-- Out and in again, from a gzip file: the pointer is that very file.
SELECT version, metadata_location = :'second' FROM oh_unregister_table('sales.orders');
SELECT outcome('SELECT oh_commit($1, $2::json)', 'sales.orders', '[]');
SELECT outcome('SELECT oh_unregister_table($1)', 'sales.orders');
SELECT :'second' LIKE '%.gz.metadata.json', register('sales.back', :'second');
SELECT metadata_location = :'second', oh_load_table(ident)::text = :'loaded' FROM oh_tables;
SELECT metadata_location ~ '/orders/metadata/00002-'
FROM oh_commit('sales.back', '[{"action": "set-properties", "updates": {"a": "b"}}]');

-- Overwriting replaces the history too, and is one more version of the same table.
SELECT register('sales.back', :'first', overwrite => true);
SELECT count(*) FROM oh_snapshots;
SELECT operation, ident, version FROM oh_audit WHERE object_type = 'TABLE' ORDER BY id;

-- The oldest layout of version 1.
SELECT register('sales.old', write_file('v1.metadata.json', format($${
    "format-version": 1, "location": "%s/old", "last-updated-ms": 1600000000000, "last-column-id": 1,
    "schema": {"type": "struct", "fields": [{"id": 1, "name": "x", "required": true, "type": "int"}]},
    "partition-spec": [{"name": "x", "transform": "identity", "source-id": 1}],
    "current-snapshot-id": 5, "vendor": {"kept": 1.50},
    "snapshots": [{"snapshot-id": 5, "timestamp-ms": 1600000000000, "manifests": ["/a.avro"]}]
}$$, :'lake')), overwrite => true);
SELECT version FROM oh_commit('sales.old', '[{"action": "set-properties", "updates": {"a": "b"}}]');
SELECT m -> 'partition-specs', m -> 'refs', m -> 'snapshots', m -> 'vendor'
FROM oh_load_table('sales.old') AS m;

SELECT register('sales.bad', :'lake' || '/absent.metadata.json');
SELECT register('sales.bad', :'lake' || '/old');
SELECT register('sales.bad', '/etc/passwd');
SELECT register('nowhere.bad', :'first');
SELECT register('sales.bad', write_file('empty.json', ''));
SELECT register('sales.bad', write_file('array.json', '[]'));
SELECT register('sales.bad', write_file('future.json', '{"format-version": 9}'));
SELECT register('sales.bad', write_file('away.json', jsonb_set(:'loaded', '{location}', '"/srv"')::text));
SELECT register('sales.bad', write_file('twin.json', :'loaded'));
SELECT ident FROM oh_tables ORDER BY 1;
