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
