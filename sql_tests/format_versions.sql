-- What differs between format versions, and upgrades.
\i sql_tests/include/warehouse.sql
\i sql_tests/include/commits.sql
SELECT version FROM oh_create_table('s.t', 'id long', partition_by => 'id', properties => '{"format-version": "1"}');
CREATE VIEW state AS SELECT show('format-version', 'schema', 'partition-spec', 'last-sequence-number',
                                 'next-row-id', 'current-snapshot-id');
TABLE state;

-- Version 1 has no sequence numbers, may list manifests in place, and numbers partition fields in turn.
SELECT try(add_snapshot(1, 1));
SELECT try(add_snapshot(1, 0, '{"timestamp-ms": 5, "summary": null, "manifest-list": null, "manifests": ["m.avro"]}'));
SELECT try(add_snapshot(2, 0, '{"timestamp-ms": 6, "parent-snapshot-id": 1}'));
SELECT try('{"action": "add-spec", "spec": {"fields": [
    {"source-id": 1, "field-id": 1001, "name": "b", "transform": "bucket[4]"}]}}');

SELECT try('{"action": "upgrade-format-version", "format-version": 1}');
SELECT try('{"action": "upgrade-format-version", "format-version": 4}');
BEGIN;
SELECT try('{"action": "upgrade-format-version", "format-version": 2}');
TABLE state;
SELECT try('{"action": "upgrade-format-version", "format-version": 1}');
ROLLBACK;

-- An upgrade may skip a version, serves the rest of its commit, and leaves old snapshots alone.
SELECT try(add_schema(col(1, 'id', 'long') || col(2, 'v', 'variant')));
SELECT try('{"action": "upgrade-format-version", "format-version": 3}'
           || add_schema(col(1, 'id', 'long') || col(2, 'v', 'variant')));
TABLE state;
SELECT show('snapshots');

-- Row ids are taken on any branch, and a gap is skipped.
SELECT try(add_snapshot(3, 1, '{"first-row-id": 0, "added-rows": 10}'));
SELECT try(add_snapshot(4, 2, '{"first-row-id": 15, "added-rows": 5}') || set_ref('b', 4));
SELECT show('next-row-id');
SELECT try(add_snapshot(5, 3, extra)) FROM jsonb_array_elements('[
    {}, {"first-row-id": 20}, {"first-row-id": 19, "added-rows": 1}, {"first-row-id": -1, "added-rows": 1},
    {"first-row-id": 20, "added-rows": -1}, {"first-row-id": 20, "added-rows": 9223372036854775807}]') AS extra;

-- Defaults come back as they were sent, also after another commit.
SELECT version FROM oh_commit('s.t', '[{"action": "add-schema", "schema": {"type": "struct", "fields": [
    {"id": 3, "name": "d", "type": "double", "required": false, "initial-default": 3.0},
    {"id": 4, "name": "n", "type": "decimal(9,2)", "required": false, "write-default": "8.50"},
    {"id": 5, "name": "b", "type": "binary", "required": false, "initial-default": "000a", "write-default": null}]}}]');
SELECT try(set_ref('main', 4));
SELECT json_array_elements(oh_load_table('s.t') #> '{schemas,2,fields}');
