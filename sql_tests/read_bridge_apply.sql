-- oh_read_bridge_apply(): the overlay, and its failure policy.
\i sql_tests/include/outcome.sql

CREATE FUNCTION stamp(id text, value text) RETURNS jsonb
RETURN jsonb_build_object('openhouse.read-bridge.column-default.' || id, value);
CREATE FUNCTION defaults(metadata json) RETURNS text
RETURN (SELECT string_agg(format('%s=%s', f ->> 'name', f -> 'initial-default'), ' ')
        FROM jsonb_path_query(metadata::jsonb, 'strict $.** ? (exists(@."initial-default"))') f);

SELECT 'id int, country string, pos struct<lat: double>, stops list<struct<city: string>>,
        by_day map<date, struct<n: long>>'::oh_schema AS wide, 'id int'::oh_schema AS narrow \gset
SELECT field_id, name FROM openhouse.schema_columns(:'wide');
\set metadata '{"schemas": [' :narrow ', ' :wide ']}'
CREATE FUNCTION applied(config jsonb) RETURNS text
RETURN outcome('SELECT defaults(oh_read_bridge_apply($1::json, $2::json))', :'metadata', config::text);

-- Every schema, at any depth.  A schema that lacks the id is skipped.
SELECT applied(stamp('1', '7') || stamp('2', '"US"'));
SELECT applied(stamp('6', '0.5') || stamp('8', '"Oslo"') || stamp('11', '9223372036854775807'));
SELECT applied(stamp('99', '1')) IS NULL AS skipped;

-- Version 1's "schema" too, and everything else stays as it is.
SELECT oh_read_bridge_apply(
    format('{"schema": %1$s, "schemas": [%1$s], "x": [1.10, null], "y": null}', :'narrow')::json,
    stamp('1', '7')::json);

-- No keys: the very input.  Unknown keys are ignored, whatever they hold.
SELECT oh_read_bridge_apply('{ "schemas" : 1 }', config)
FROM unnest('{NULL, "{}", "{\"token\": \"t\", \"openhouse.read-bridge.later.1\": []}"}'::json[]) config;
SELECT applied(stamp('2', '"US"') || '{"openhouse.read-bridge.later.2": "{"}');

-- A value that cannot bind.
SELECT applied(stamp('1', '"7"'));
SELECT applied(stamp('1', '2147483648'));
SELECT applied(stamp('3', '{"6": 0.5}'));
SELECT applied(stamp('9', '"2024-01-01"'));

-- A malformed entry, even for an id that no schema has.
SELECT applied(stamp(id, '1')) FROM unnest('{"", x, 1x, 01, 4294967297}'::text[]) id;
SELECT applied(stamp('99', value)) FROM unnest('{"", US, "null", NULL}'::text[]) value;
SELECT applied('{"openhouse.read-bridge.column-default.1": 7}');
SELECT applied('[]');

-- Metadata that is none.
SELECT outcome('SELECT oh_read_bridge_apply($1::json, $2::json)', metadata, stamp('1', '7')::text)
FROM unnest(ARRAY[NULL, '[]', '{"schemas": {}}', '{"schemas": [null]}']) metadata;
