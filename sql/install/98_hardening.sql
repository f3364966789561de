/*
 * A write to a simple view goes to its table with the owner's rights, and GRANT ALL ON ALL TABLES
 * IN SCHEMA public is common.  These are rules because the TRIGGER privilege can replace a trigger.
 */
CREATE FUNCTION openhouse.refuse_write(view_name text) RETURNS void
    LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    RAISE 'view "%" is read-only', view_name USING ERRCODE = 'insufficient_privilege';
END
$$;

DO $$
DECLARE
    view_name name;
    command text;
BEGIN
    FOR view_name, command IN
        SELECT relname, c FROM pg_class, unnest(ARRAY['INSERT', 'UPDATE', 'DELETE']) c
        WHERE relnamespace = 'openhouse'::regnamespace AND relkind = 'v'
          AND starts_with(relname, 'oh_') AND pg_relation_is_updatable(oid, false) <> 0
    LOOP
        EXECUTE format('CREATE RULE %I AS ON %s TO openhouse.%I '
                       'DO INSTEAD SELECT openhouse.refuse_write(%L)',
                       'no_' || lower(command), command, view_name, view_name);
    END LOOP;
END
$$;

-- ALTER DEFAULT PRIVILEGES applies to what an extension makes, too.
DO $$
DECLARE
    object text;
    grantee oid;
BEGIN
    FOR object, grantee IN
        SELECT 'SCHEMA openhouse', a.grantee FROM pg_namespace, aclexplode(nspacl) a
        WHERE nspname = 'openhouse' AND a.grantee <> nspowner
        UNION
        SELECT format('openhouse.%I', relname), a.grantee FROM pg_class, aclexplode(relacl) a
        WHERE relnamespace = 'openhouse'::regnamespace AND NOT starts_with(relname, 'oh_')
          AND a.grantee <> relowner
    LOOP
        EXECUTE format('REVOKE ALL ON %s FROM %s', object,
                       CASE grantee WHEN 0 THEN 'PUBLIC' ELSE grantee::regrole::text END);
    END LOOP;
END
$$;

