
CREATE TABLE openhouse.commit_hooks (
    added_at timestamptz NOT NULL DEFAULT clock_timestamp(),
    role openhouse.role_reference NOT NULL,
    schema text COLLATE "C" NOT NULL,
    name text COLLATE "C" NOT NULL,
    fingerprint text NOT NULL, -- of the function's definition; see hooks.c
    PRIMARY KEY (schema, name)
);
SELECT pg_extension_config_dump('openhouse.commit_hooks', '');

CREATE FUNCTION oh_add_commit_hook(function text) RETURNS void
    LANGUAGE c AS 'MODULE_PATHNAME';

CREATE FUNCTION oh_remove_commit_hook(function text, if_exists boolean DEFAULT false)
    RETURNS boolean LANGUAGE c AS 'MODULE_PATHNAME';

CREATE FUNCTION openhouse.commit_hook_problem(text, text, openhouse.role_reference, text)
    RETURNS text STABLE STRICT LANGUAGE c AS 'MODULE_PATHNAME', 'oh_commit_hook_problem';

CREATE VIEW oh_commit_hooks WITH (security_barrier) AS
SELECT format('%I.%I', schema, name) AS function, nullif(role::text, '') AS role, added_at,
       openhouse.commit_hook_problem(schema, name, role, fingerprint) AS problem
FROM openhouse.commit_hooks
WHERE (SELECT openhouse.is_administrator());
GRANT SELECT ON oh_commit_hooks TO PUBLIC;
