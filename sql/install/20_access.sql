-- Roles belong to the cluster, so another database may have made this one.
DO $$
BEGIN
    IF pg_catalog.to_regrole('openhouse_admin') IS NULL THEN
        CREATE ROLE openhouse_admin;
    END IF;
END
$$;

CREATE FUNCTION openhouse.is_administrator() RETURNS boolean
    STABLE LANGUAGE c AS 'MODULE_PATHNAME', 'oh_is_administrator';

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

