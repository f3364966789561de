\i sql_tests/include/warehouse.sql
\i sql_tests/include/outcome.sql
SELECT oh_create_namespace('s');
SELECT version FROM oh_create_table('s.plain', 'id long, ds string, inner struct<ds: string>');
SELECT version FROM oh_create_table('s.daily', 'id long, at timestamptz', 'bucket(4, id), day(at)');

-- What is stored, or the error.  A schedule's random start is hidden.
CREATE FUNCTION store(name oh_ident, value json) RETURNS text LANGUAGE sql AS $$
    SELECT oh_set_policies(name, value);
    SELECT regexp_replace(policies::text, '"0 (0|15|30|45) 1?\d\M|"0 (0|15|30|45) 2[0-3]', '"0 m h', 'g')
    FROM oh_tables WHERE ident = name
$$;
CREATE FUNCTION try(name text, VARIADIC cases text[]) RETURNS SETOF text LANGUAGE sql AS $$
    SELECT outcome('SELECT store($1::oh_ident, $2::json)', name, c) FROM unnest(cases) c
$$;

SELECT try('s.plain', '{}', '{"sharingEnabled": true, "unknown": 1, "history": null}', 'null', '[]',
           '{"sharingEnabled": "yes"}', '{"retention": 3}', NULL);
SELECT try('s.missing', '{}');

-- Retention
SELECT try('s.daily', format('{"retention": %s}', r)) FROM unnest(ARRAY[
    '{"count": 30, "granularity": "DAY"}',
    '{"count": 0, "granularity": "DAY"}',
    '{"count": 1}',
    '{"count": 1, "granularity": "day"}',
    '{"count": 1, "granularity": "HOUR"}',
    '{"count": 1, "granularity": "DAY", "columnPattern": {"columnName": "at"}}']) r;
SELECT try('s.plain', format('{"retention": {"count": 1, "granularity": "%s", "columnPattern": %s}}', g, c))
FROM (VALUES ('DAY', 'null'), ('DAY', '{}'), ('DAY', '{"columnName": "DS"}'),
             ('DAY', '{"columnName": "inner.ds"}'), ('HOUR', '{"columnName": "ds", "pattern": ""}'),
             ('MONTH', '{"columnName": "ds"}'), ('YEAR', '{"columnName": "ds", "pattern": "yyyy"}')) v (g, c);
SELECT p, try('s.plain', format('{"retention": {"count": 1, "granularity": "DAY",
                                  "columnPattern": {"columnName": "ds", "pattern": "%s"}}}', p)) ^@ '{'
FROM unnest(ARRAY['yyyyMMdd', 'yyyy-MM-dd''T''HH[:mm]', 'yyyy''''MM', 'yyyy年', 'yyyy-MM-ddTHH',
                  'yyyy-MM-ddd', 'yyyy''T', 'yyyy]', '{yyyy}']) p;

-- History
SELECT try('s.plain', format('{"history": %s}', h)) FROM unnest(ARRAY[
    '{"versions": 2}', '{"maxAge": 3, "granularity": "DAY", "versions": 100}',
    '{"maxAge": 24, "granularity": "HOUR", "versions": 0}', '{}', '{"versions": 1}', '{"versions": 101}',
    '{"maxAge": 1}', '{"granularity": "DAY", "versions": 5}', '{"maxAge": 4, "granularity": "DAY"}',
    '{"maxAge": -1, "granularity": "DAY"}', '{"maxAge": 23, "granularity": "HOUR"}',
    '{"maxAge": 73, "granularity": "HOUR"}', '{"maxAge": 1, "granularity": "MONTH"}']) h;

-- Column tags
SELECT try('s.plain', format('{"columnTags": %s}', t)) FROM unnest(ARRAY[
    '{"later": {"tags": ["HC", "PII", "HC"]}, "id": {}}', '{"id": {"tags": ["pii"]}}',
    '{"id": {"tags": [null]}}', '{"id": ["PII"]}']) t;

-- Replication
SELECT try('s.plain', format('{"replication": {"config": %s}}', c)) FROM unnest(ARRAY[
    '[{"destination": "b"}, {"destination": "c", "interval": "12H"}]',
    '[{"destination": "b", "interval": "48H"}]',
    '[{"destination": "b", "interval": "3D", "cronSchedule": "0 1 2 * * ?"}]',
    'null', '[null]', '[{}]', '[{"destination": "b", "interval": "0H"}]',
    '[{"destination": "b", "interval": "1W"}]', '[{"destination": "b", "interval": "99999999999D"}]',
    (SELECT json_agg(json_build_object('destination', 'c' || i))::text FROM generate_series(0, 100) i)]) c;

-- A change is a version and an audit row.  The same again is neither, whatever its order.
SELECT version FROM oh_create_table('s.t', 'id long');
SELECT version FROM oh_set_policies('s.t',
    '{"replication": {"config": [{"destination": "b"}]}, "columnTags": {"a": {}, "b": {}}}');
SELECT version FROM oh_set_policies('s.t',
    '{"columnTags": {"b": {}, "a": {}}, "replication": {"config": [{"destination": "B"}]}}');
SELECT operation, version FROM oh_audit WHERE ident = 's.t' ORDER BY id;

-- The lock is neither taken nor released this way.
SELECT try('s.t', '{"lockState": {"locked": true}}', '{"lockState": {"locked": false}}');
SELECT FROM oh_lock_table('s.t', 'mine');
SELECT try('s.t', '{"lockState": {"locked": false}}', 'null');
SELECT FROM oh_unlock_table('s.t');

CREATE ROLE regress_policies;
SET ROLE regress_policies;
SELECT try('s.t', '{}');
RESET ROLE;
DROP ROLE regress_policies;
