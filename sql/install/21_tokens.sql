CREATE TABLE openhouse.tokens (
    hash bytea PRIMARY KEY,
    role regrole NOT NULL,
    created_at timestamptz NOT NULL DEFAULT clock_timestamp()
);

-- A dropped role would be dumped as a bare number, which another role may have after a restore.
SELECT pg_extension_config_dump('openhouse.tokens',
                                'WHERE role::oid IN (SELECT oid FROM pg_catalog.pg_roles)');

CREATE FUNCTION oh_create_token(role regrole) RETURNS text
    LANGUAGE c AS 'MODULE_PATHNAME';

