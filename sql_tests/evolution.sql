-- Changes of schemas and specs that would make existing data unreadable.
\i sql_tests/include/warehouse.sql
\i sql_tests/include/commits.sql
SELECT version FROM oh_create_table('s.t', 'id int, at date, price decimal(9, 2), pos struct<lat float>',
                                    partition_by => 'bucket(4, id)');
\set use_schema '{"action": "set-current-schema", "schema-id": -1}'
\set asserted '{"type": "assert-current-schema-id", "current-schema-id": 0}'
\set v3 '{"action": "upgrade-format-version", "format-version": 3}'

-- Like try(), but leaves the table as it was.
CREATE FUNCTION probe(updates jsonb, requirements jsonb DEFAULT '[]') RETURNS text AS $$
BEGIN
    RAISE '%', regexp_replace(try(updates, requirements), '^version.*', 'accepted');
EXCEPTION WHEN raise_exception THEN
    RETURN SQLERRM;
END
$$ LANGUAGE plpgsql;
CREATE FUNCTION evolve(fields jsonb) RETURNS jsonb
RETURN add_schema(col(1, 'id', 'long') || fields) || :'use_schema';
CREATE FUNCTION pos(id int, fields jsonb) RETURNS jsonb
RETURN jsonb_set(col(id, 'pos', ''), '{0,type}', jsonb_build_object('type', 'struct', 'fields', fields));
CREATE FUNCTION required(field jsonb) RETURNS jsonb RETURN jsonb_set(field, '{0,required}', 'true');
CREATE FUNCTION add_spec(source int, transform text) RETURNS jsonb
RETURN format('[{"action": "add-spec", "spec": {"fields": [{"source-id": %s, "field-id": 1000,
               "name": "p", "transform": "%s"}]}}]', source, transform)::jsonb;

-- Anything goes while there are no rows.
SELECT evolve(col(2, 'at', 'string')) AS retype \gset
SELECT probe(:'retype');
SELECT try(add_snapshot(1, 1, '{"summary": {"operation": "append", "total-records": "0"}}') || set_ref('main', 1));
SELECT probe(:'retype');
SELECT try(add_snapshot(2, 2, '{"parent-snapshot-id": 1, "schema-id": 0}') || set_ref('main', 2));

SELECT name, probe(updates), probe(updates, :'asserted') = 'accepted' AS if_asserted FROM (VALUES
    ('promotions', evolve(col(3, 'cost', 'decimal(12, 2)') || pos(4, col(5, 'lat', 'double')))),
    ('string', :'retype'),
    ('scale', evolve(col(3, 'price', 'decimal(12, 3)'))),
    ('narrower', evolve(col(3, 'price', 'decimal(8, 2)'))),
    ('timestamp in v2', evolve(col(2, 'at', 'timestamp'))),
    ('timestamp in v3', :'v3' || evolve(col(2, 'at', 'timestamp'))),
    ('timestamptz in v3', :'v3' || evolve(col(2, 'at', 'timestamptz'))),
    ('made required', evolve(required(col(2, 'at', 'date')))),
    ('new and required', evolve(required(col(6, 'n', 'int')))),
    ('with a default', :'v3' || evolve(jsonb_set(required(col(6, 'n', 'int')), '{0,initial-default}', '1'))),
    ('in an old struct', evolve(pos(4, required(col(6, 'n', 'int'))))),
    ('in a new struct', evolve(pos(6, required(col(7, 'n', 'int'))))),
    ('moved out', evolve(col(5, 'lat', 'float'))),
    ('moved in', evolve(pos(4, col(2, 'at', 'date')))),
    ('flattened', evolve(col(4, 'pos', 'string'))),
    ('appended to', :'retype' || add_snapshot(3, 3, '{"parent-snapshot-id": 2}') || set_ref('main', 3)),
    ('overwritten', :'retype' || add_snapshot(3, 3, '{"parent-snapshot-id": 2, "summary": {"operation": "overwrite"}}')
                    || set_ref('main', 3)),
    ('replaced', '{"action": "remove-snapshot-ref", "ref-name": "main"}' || evolve(col(4, 'pos', 'string'))),
    ('replaced in a race', :'retype' || add_snapshot(3, 3) || set_ref('main', 3)),
    ('partition field renamed', add_spec(1, 'bucket[4]')),
    ('voided', add_spec(1, 'void')),
    ('another transform', add_spec(1, 'bucket[8]')),
    ('another source', add_spec(2, 'bucket[4]'))
) AS cases (name, updates);

-- A schema can be gone back to, and goes only with the snapshots that need it.
SELECT try(evolve('[]'));
SELECT probe('{"action": "set-current-schema", "schema-id": 0}');
\set remove_schema '{"action": "remove-schemas", "schema-ids": [0]}'
SELECT probe(:'remove_schema');
SELECT probe(:'remove_schema'::jsonb || '{"action": "remove-snapshots", "snapshot-ids": [2]}');

-- No commit could follow this.
SELECT oh_create_table('s.u', 'id int', properties => '{"write.metadata.previous-versions-max": "many"}');
