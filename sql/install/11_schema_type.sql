-- oh_schema: reads Iceberg schema JSON or a column list, and holds the JSON as text.

CREATE TYPE oh_schema;

CREATE FUNCTION openhouse.schema_in(cstring) RETURNS oh_schema
    AS 'MODULE_PATHNAME', 'oh_schema_in' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE;

CREATE FUNCTION openhouse.schema_out(oh_schema) RETURNS cstring
    AS 'textout' LANGUAGE internal IMMUTABLE STRICT PARALLEL SAFE;

CREATE FUNCTION openhouse.schema_recv(internal) RETURNS oh_schema
    AS 'MODULE_PATHNAME', 'oh_schema_recv' LANGUAGE c STABLE STRICT PARALLEL SAFE;

CREATE FUNCTION openhouse.schema_send(oh_schema) RETURNS bytea
    AS 'textsend' LANGUAGE internal STABLE STRICT PARALLEL SAFE;

CREATE TYPE oh_schema (
    INPUT = openhouse.schema_in,
    OUTPUT = openhouse.schema_out,
    RECEIVE = openhouse.schema_recv,
    SEND = openhouse.schema_send,
    LIKE = pg_catalog.text
);

COMMENT ON TYPE oh_schema IS 'an Iceberg schema';

-- Implicit, so that variables and drivers' parameters can be passed to functions as they are.
CREATE CAST (text AS oh_schema) WITH INOUT AS IMPLICIT;
CREATE CAST (varchar AS oh_schema) WITH INOUT AS IMPLICIT;
CREATE CAST (json AS oh_schema) WITH INOUT AS IMPLICIT;
CREATE CAST (jsonb AS oh_schema) WITH INOUT AS IMPLICIT;

CREATE CAST (oh_schema AS json) WITHOUT FUNCTION AS ASSIGNMENT;
CREATE CAST (oh_schema AS jsonb) WITH INOUT AS ASSIGNMENT;

-- One row for each field at any depth, each followed by the fields inside it.
CREATE FUNCTION openhouse.schema_columns(schema json)
    RETURNS TABLE ("position" int, field_id int, parent_id int, name text, type text,
                   required boolean, is_identifier boolean, doc text,
                   initial_default json, write_default json)
    AS 'MODULE_PATHNAME', 'oh_schema_columns' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE ROWS 30;

