-- The first metadata of a table, from a definition or from a staged commit.
\i sql_tests/include/warehouse.sql
\i sql_tests/include/commits.sql

-- Ids are fresh, and the spec and the order follow them.
SELECT version FROM oh_create_table('s.t', '{"type": "struct", "schema-id": 7, "identifier-field-ids": [30], "fields": [
    {"id": 10, "name": "pos", "required": false, "type": {"type": "struct", "fields": [
        {"id": 12, "name": "lat", "required": false, "type": "double"},
        {"id": 11, "name": "lon", "required": false, "type": "double"}]}},
    {"id": 30, "name": "id", "required": true, "type": "long"}]}',
    partition_by => 'pos.lat, bucket(4, id)', sort_by => 'id desc');
SELECT key, value FROM json_each(oh_load_table('s.t'))
WHERE key NOT IN ('table-uuid', 'location', 'last-updated-ms');
SELECT oh_drop_table('s.t');

-- Reserved properties are not stored, and the default codec gives way.
SELECT version FROM oh_create_table('s.t', 'id long', location => :'lake' || '/t//', properties =>
    '{"format-version": "3", "uuid": "x", "snapshot-count": "1", "current-schema": "x",
      "write.parquet.compression-codec": "gzip", "write.metadata.metrics.column.id": "full"}');
SELECT show('format-version', 'properties', 'last-partition-id', 'default-sort-order-id');
SELECT oh_load_table('s.t') ->> 'location' = :'lake' || '/t';
SELECT oh_drop_table('s.t');

SELECT oh_create_table('s.t', 'id long', properties => '{"format-version": "4"}');
SELECT oh_create_table('s.t', 'id long', properties => '{"format-version": "two"}');
SELECT oh_create_table('s.t', 'id long', properties => '{"commit.retry.num-retries": "-1"}');
SELECT oh_create_table('s.t', 'id long', properties => '{"commit.retry.max-wait-ms": "4294967296"}');
SELECT oh_create_table('s.t', 'id long', properties => '{"encryption.key-id": "k"}');
SELECT oh_create_table('s.t', 'id long', properties => '{"write.metadata.metrics.column.x": "full"}');
SELECT oh_create_table('s.t', 'v variant');

-- A staged commit needs a schema, a spec and an order.
\set create '{"type": "assert-create"}'
\set spec '[{"action": "add-spec", "spec": {"type": "struct", "fields": []}}]'
\set order '[{"action": "add-sort-order", "sort-order": {"order-id": 0, "fields": []}}]'
SELECT try('[]', :'create');
SELECT try(add_schema(col(5, 'id', 'long')), :'create');
SELECT try(add_schema(col(5, 'id', 'long')) || :'spec', :'create');
SELECT try(add_schema(col(5, 'id', 'long')) || add_snapshot(1, 1), :'create');
SELECT try('{"action": "assign-uuid", "uuid": "1-2-3-4-5"}', :'create');

-- It keeps field ids, adds no properties, and starts with id 0 in use for all three.
SELECT try(:'spec'::jsonb || :'order' || add_schema(col(5, 'id', 'long'))
           || '{"action": "set-current-schema", "schema-id": 0}'
           || '{"action": "assign-uuid", "uuid": "00000000-0000-4000-8000-00000000000a"}'
           || add_snapshot(1, 1) || set_ref('main', 1), :'create');
SELECT show('format-version', 'table-uuid', 'schemas', 'last-column-id', 'last-partition-id',
            'properties', 'current-snapshot-id', 'metadata-log');
SELECT metadata_location ~ '/metadata/00000-[0-9a-f-]{36}\.metadata\.json$' FROM oh_tables;
SELECT oh_drop_table('s.t');

-- Version 1 is not a downgrade here.
SELECT try(add_schema(col(1, 'id', 'long')) || :'spec' || :'order'
           || '{"action": "upgrade-format-version", "format-version": 1}', :'create');
SELECT show('format-version');
