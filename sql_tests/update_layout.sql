-- Updates to schemas, partition specs and sort orders.
\i sql_tests/include/warehouse.sql
\i sql_tests/include/commits.sql
SELECT version FROM oh_create_table('s.t', 'id long, at date');
SELECT col(1, 'id', 'long') || col(2, 'at', 'date') AS base \gset
\set use_schema '{"action": "set-current-schema", "schema-id": -1}'
\set use_spec '{"action": "set-default-spec", "spec-id": -1}'
\set use_order '{"action": "set-default-sort-order", "sort-order-id": -1}'

-- An equal schema keeps its id, and -1 finds it.
SELECT try(add_schema(:'base') || :'use_schema');
SELECT try(add_schema(:'base' || col(7, 'price', 'decimal(9,2)')) || :'use_schema');
SELECT try(add_schema(:'base' || col(7, 'price', 'decimal(9, 2)')) || :'use_schema');
SELECT show('current-schema-id', 'last-column-id', 'schemas."schema-id"');
SELECT try(add_schema(:'base') || :'use_schema');
SELECT show('current-schema-id', 'last-column-id', 'schemas."schema-id"');

SELECT try(:'use_schema');
SELECT try('{"action": "set-current-schema", "schema-id": 9}');
SELECT try(add_schema(:'base' || col(1, 'again', 'int')));
SELECT try(add_schema(:'base' || col(3, 'v', 'variant')));
SELECT try('{"action": "add-schema"}');

-- The highest id, once removed, is handed out again.
SELECT try('{"action": "remove-schemas", "schema-ids": [0, 1]}');
SELECT try('{"action": "remove-schemas", "schema-ids": [9]}');
SELECT try('{"action": "remove-schemas", "schema-ids": [1, 9]}');
SELECT try(add_schema(:'base' || col(8, 'note', 'string')) || :'use_schema');
SELECT show('schemas."schema-id"', 'last-column-id');

-- A spec keeps its field ids, but they do not tell it from another.
SELECT try('[{"action": "add-spec", "spec": {"spec-id": 9, "fields": [
    {"source-id": 2, "field-id": 1005, "name": "m", "transform": "month"}]}}]'::jsonb || :'use_spec');
SELECT try('[{"action": "add-spec", "spec": {"fields": [
    {"source-id": 2, "field-id": 1009, "name": "m", "transform": "month"}]}}]'::jsonb || :'use_spec');
SELECT show('default-spec-id', 'last-partition-id', 'partition-specs');

SELECT try(:'use_spec');
SELECT try('{"action": "set-default-spec", "spec-id": 9}');
SELECT try('{"action": "add-spec", "spec": {"fields": [{"source-id": 1, "name": "m", "transform": "month"}]}}');
SELECT try('{"action": "remove-partition-specs", "spec-ids": [1]}');

-- The default spec's column cannot go, but a retired spec's can.
SELECT try(add_schema(col(1, 'id', 'long')) || :'use_schema');
BEGIN;
SELECT try(add_schema(col(1, 'id', 'long')) || :'use_schema' || '{"action": "set-default-spec", "spec-id": 0}');
SELECT try('{"action": "set-default-spec", "spec-id": 1}');
ROLLBACK;

-- Java cannot load a table in which even a retired partition field has another column's name.
SELECT try('{"action": "set-default-spec", "spec-id": 0}');
SELECT try(add_schema(:'base' || col(9, 'm', 'int')) || :'use_schema');
SELECT try('{"action": "remove-partition-specs", "spec-ids": [1]}');
SELECT show('default-spec-id', 'last-partition-id', 'partition-specs');

\set by_note '[{"action": "add-sort-order", "sort-order": {"order-id": 9, "fields": [{"source-id": 8, "transform": "identity", "direction": "asc", "null-order": "nulls-first"}]}}]'
SELECT try(:'by_note'::jsonb || :'use_order');
SELECT try(:'by_note'::jsonb || :'use_order');
SELECT show('default-sort-order-id', 'sort-orders');
SELECT try(add_schema(:'base') || :'use_schema');
SELECT try(:'use_order');
SELECT try('{"action": "set-default-sort-order", "sort-order-id": 9}');
SELECT try('{"action": "add-sort-order", "sort-order": {"order-id": 2, "fields": []}}');
SELECT try(replace(:'by_note', '8', '99')::jsonb);

-- The unsorted order has id 0 whenever it arrives.
SELECT oh_drop_table('s.t');
SELECT version FROM oh_create_table('s.t', 'id long', sort_by => 'id');
SELECT try('[{"action": "add-sort-order", "sort-order": {"order-id": 0, "fields": []}}]'::jsonb || :'use_order');
SELECT show('default-sort-order-id', 'sort-orders."order-id"');

SELECT try(jsonb_agg(add_schema(col(i, 'c', 'int')) -> 0)) FROM generate_series(1, 1001) AS i;
SELECT try(jsonb_agg(add_schema(col(i, 'c', 'int')) -> 0)) FROM generate_series(1, 1000) AS i;
SELECT show('schemas.size()');

-- Each of these is compared with all before it, default by default, in memory that is reused.
SELECT oh_drop_table('s.t');
SELECT version FROM oh_create_table('s.t', 'id long');
SELECT jsonb_agg(col(i, 'd' || i, 'decimal(9, 2)') -> 0 || '{"write-default": "1.50"}') AS priced
FROM generate_series(1, 50) AS i \gset
SELECT try(jsonb_agg(add_schema(:'priced' || col(100 + i % 200, 'c', 'int')) -> 0))
FROM generate_series(1, 300) AS i;
SELECT show('schemas.size()');

SELECT oh_create_table('s.wide', 'id long', sort_by => repeat('id, ', 100001) || '?');
