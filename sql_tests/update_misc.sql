-- The other updates, metadata-log, and the names of metadata files.
\i sql_tests/include/warehouse.sql
\i sql_tests/include/commits.sql
SELECT version FROM oh_create_table('s.t', 'id long', location => :'lake' || '/t');
CREATE FUNCTION put(properties jsonb) RETURNS text
    RETURN try(jsonb_build_object('action', 'set-properties', 'updates', properties));
CREATE FUNCTION short(file text) RETURNS text
    RETURN regexp_replace(regexp_replace(file, '^.*/lake/', ''), '-[0-9a-f-]{36}', '-UUID');
CREATE VIEW files AS
    SELECT short(metadata_location) AS file,
           ARRAY(SELECT short(entry ->> 'metadata-file')
                 FROM json_array_elements(oh_load_table(ident) -> 'metadata-log') AS entry) AS log
    FROM oh_tables;

SELECT try(jsonb_build_array(u)) FROM jsonb_array_elements('[
    {"action": "enable-row-lineage"}, {"action": "add-view-version"}, {"action": 1}, {}, null, []]') AS u;
SELECT oh_commit('s.t', '{}');

-- A commit that changes nothing writes nothing.
SELECT try(jsonb_build_array(
    jsonb_build_object('action', 'assign-uuid', 'uuid', upper(m ->> 'table-uuid')),
    jsonb_build_object('action', 'set-location', 'location', m ->> 'location' || '/'))
    || '[{"action": "set-properties", "updates": {}}, {"action": "remove-properties", "removals": []}]')
FROM oh_load_table('s.t') AS m;
TABLE files;
SELECT try('{"action": "assign-uuid", "uuid": "00000000-0000-4000-8000-00000000000a"}');

-- metadata-log has the previous file, at that file's time.
SELECT oh_load_table('s.t') ->> 'last-updated-ms' AS created \gset
SELECT try('{"action": "remove-properties", "removals": ["write.parquet.compression-codec"]}');
SELECT show('properties');
SELECT oh_load_table('s.t') #>> '{metadata-log,0,timestamp-ms}' = :'created';
SELECT try('[{"action": "set-properties", "updated": {"a": "1", "b": "2"}},
             {"action": "remove-properties", "removed": ["b", "c"]}]');
SELECT show('properties');
TABLE files;
SELECT put('{"a": 1}');
SELECT put('{"a": null}');
SELECT try('{"action": "remove-properties", "removals": "a"}');

-- Java's parser has limits.
SELECT put(jsonb_build_object(repeat('k', 50001), 'v'));
SELECT put(jsonb_build_object('k', repeat('v', 20000001)));
SELECT try(add_snapshot(1, 1, jsonb_build_object('x', repeat('9', 1001)::numeric)));

-- The commit's own properties govern its log and its file.
SELECT put('{"write.metadata.previous-versions-max": "many"}');
SELECT put('{"write.metadata.previous-versions-max": "2"}');
TABLE files;
SELECT put('{"write.metadata.compression-codec": "zip"}');
SELECT put('{"write.metadata.previous-versions-max": "0", "write.metadata.compression-codec": "GZIP"}');
TABLE files;
SELECT try(jsonb_build_object('action', 'set-location', 'location', :'lake' || '/moved/'));
TABLE files;
SELECT put(jsonb_build_object('write.metadata.path', :'lake' || '/moved/meta/', 'write.metadata.compression-codec', 'none'));
TABLE files;
SELECT try('{"action": "set-location", "location": ""}');

-- A snapshot has one statistics file of each kind, and they go with it.
CREATE FUNCTION set_statistics(id int, path text, blob jsonb DEFAULT '{}') RETURNS jsonb
RETURN jsonb_build_array(
    jsonb_build_object('action', 'set-statistics', 'snapshot-id', 77, 'statistics', jsonb_build_object(
        'snapshot-id', id, 'statistics-path', path, 'file-size-in-bytes', 9, 'file-footer-size-in-bytes', 4,
        'blob-metadata', jsonb_build_array(
            '{"type": "ndv", "snapshot-id": 1, "sequence-number": 1, "fields": [1], "properties": null}' || blob))),
    jsonb_build_object('action', 'set-partition-statistics', 'partition-statistics', jsonb_build_object(
        'snapshot-id', id, 'statistics-path', path, 'file-size-in-bytes', 9, 'x-new', true)));
SELECT try(add_snapshot(1, 1) || set_statistics(1, 'old') || set_statistics(2, 'other'));
SELECT try(set_statistics(1, 'new', '{"properties": {"ndv": "3"}, "x-new": 1}'));
SELECT show('statistics', 'partition-statistics');
SELECT try(set_statistics(1, 'bad', '{"fields": ["id"]}'));
SELECT try(set_statistics(1, NULL) -> 1);
SELECT try('[{"action": "remove-statistics", "snapshot-id": 9}, {"action": "remove-partition-statistics", "snapshot-id": 9}]');
SELECT try('{"action": "remove-statistics", "snapshot-id": 2}');
SELECT try('{"action": "remove-snapshots", "snapshot-ids": [1]}');
SELECT show('statistics."snapshot-id"', 'partition-statistics."snapshot-id"');
SELECT try('{"action": "remove-partition-statistics", "snapshot-id": 2}');
SELECT show('partition-statistics');

-- An encryption key is never replaced.
CREATE FUNCTION add_key(id text, metadata text) RETURNS text
RETURN try(jsonb_build_object('action', 'add-encryption-key', 'encryption-key', jsonb_build_object(
    'key-id', id, 'encrypted-key-metadata', metadata, 'encrypted-by-id', 'root', 'properties', null)));
SELECT add_key('k1', 'AQ=='), add_key('k1', 'AgI='), add_key('k2', 'AgI');
SELECT add_key('k3', metadata) FROM unnest('{A, AQ=, AQ==AQ==, "A Q=", AA-_}'::text[]) AS metadata;
SELECT show('encryption-keys');
SELECT try('{"action": "remove-encryption-key", "key-id": "k3"}');
SELECT try('[{"action": "remove-encryption-key", "key-id": "k1"}, {"action": "remove-encryption-key", "key-id": "k2"}]');
SELECT show('encryption-keys');
