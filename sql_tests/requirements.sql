-- Every table requirement.
\i sql_tests/include/warehouse.sql
\i sql_tests/include/commits.sql
SELECT try(add_schema(col(1, 'id', 'long')) || '[
    {"action": "assign-uuid", "uuid": "00000000-0000-4000-8000-00000000000a"},
    {"action": "add-spec", "spec": {"fields": []}},
    {"action": "add-sort-order", "sort-order": {"order-id": 0, "fields": []}}]'
    || add_snapshot(1, 1) || set_ref('main', 1) || set_ref('v1', 1, '{"type": "tag"}'),
    '{"type": "assert-create"}');

-- These hold.
SELECT try('[]', '[
    {"type": "assert-table-uuid", "uuid": "00000000-0000-4000-8000-00000000000A"},
    {"type": "assert-ref-snapshot-id", "ref": "main", "snapshot-id": 1},
    {"type": "assert-ref-snapshot-id", "ref": "b", "snapshot-id": null},
    {"type": "assert-ref-snapshot-id", "ref": "b"},
    {"type": "assert-last-assigned-field-id", "last-assigned-field-id": 1},
    {"type": "assert-current-schema-id", "current-schema-id": 0},
    {"type": "assert-last-assigned-partition-id", "last-assigned-partition-id": 999},
    {"type": "assert-default-spec-id", "default-spec-id": 0},
    {"type": "assert-default-sort-order-id", "default-sort-order-id": 0}]');

-- Each of these is a lost race.
\set update '{"action": "set-properties", "updates": {"k": "v"}}'
SELECT try(:'update', requirement) FROM jsonb_array_elements('[
    {"type": "assert-create"},
    {"type": "assert-table-uuid", "uuid": "00000000-0000-4000-8000-00000000000b"},
    {"type": "assert-ref-snapshot-id", "ref": "main", "snapshot-id": 2},
    {"type": "assert-ref-snapshot-id", "ref": "main", "snapshot-id": null},
    {"type": "assert-ref-snapshot-id", "ref": "v1"},
    {"type": "assert-ref-snapshot-id", "ref": "b", "snapshot-id": 0},
    {"type": "assert-last-assigned-field-id", "last-assigned-field-id": 2},
    {"type": "assert-current-schema-id", "current-schema-id": 3},
    {"type": "assert-last-assigned-partition-id", "last-assigned-partition-id": 1000},
    {"type": "assert-default-spec-id", "default-spec-id": 4},
    {"type": "assert-default-sort-order-id", "default-sort-order-id": 5}]') AS requirement;

-- Each of these is a mistake, even behind a requirement that fails.
SELECT try(:'update', '[{"type": "assert-default-spec-id", "default-spec-id": 4}]'::jsonb || requirement)
FROM jsonb_array_elements('[
    {"type": "assert-create"},
    {"type": "assert-view-uuid", "uuid": "00000000-0000-4000-8000-00000000000a"},
    {"type": "assert-table-uuid"},
    {"type": "assert-ref-snapshot-id", "snapshot-id": 1},
    {"type": "assert-ref-snapshot-id", "ref": "main", "snapshot-id": "1"},
    {"type": "assert-current-schema-id", "current-schema-id": 4294967296},
    {}, null, 7]') AS requirement;
SELECT oh_commit('s.t', '[]', requirements => '{}');

SELECT show('properties');
