
CREATE TABLE openhouse.grants (
    object_id bigint NOT NULL,
    granted_at timestamptz NOT NULL DEFAULT clock_timestamp(),
    expires_at timestamptz,
    grantee regrole NOT NULL, -- 0 for PUBLIC
    role text COLLATE "C" NOT NULL, -- a bundle or a privilege; see privileges.c
    grantor text NOT NULL,
    lineage bigint[] NOT NULL, -- the ids from the warehouse down to the object itself
    properties json NOT NULL,
    PRIMARY KEY (object_id, grantee, role)
);

-- The grants inside an object whose lineage is L sort between L and L || NULL.
-- The predicate keeps the index to statements that compare the lineage. A lookup by object and
-- grantee that was planned while there were few grants would take it, and read all of a role's.
CREATE INDEX ON openhouse.grants (grantee, lineage) WHERE lineage IS NOT NULL;

-- A dropped role would be dumped as a bare number, which another role may have after a restore.
SELECT pg_extension_config_dump('openhouse.grants',
    'WHERE grantee::oid = 0 OR grantee::oid IN (SELECT oid FROM pg_catalog.pg_roles)');

-- The privileges of a bundle, as bits that are good within one build only.
CREATE FUNCTION openhouse.privileges_of(role text) RETURNS integer
    STABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'oh_privileges_of';

-- The grantees whose grants count for the current role, PUBLIC among them.
CREATE FUNCTION openhouse.caller_roles() RETURNS regrole[]
    STABLE LANGUAGE c AS 'MODULE_PATHNAME', 'oh_caller_roles';

-- A worker's statement_timestamp() is that of its request.
CREATE VIEW openhouse.live_grants AS
SELECT *, openhouse.privileges_of(role) AS privileges
FROM openhouse.grants
WHERE expires_at IS NULL OR expires_at > statement_timestamp();
