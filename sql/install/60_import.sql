/*
 * Moves in the contents of Iceberg's JDBC catalog.  It runs as the caller, and does nothing that
 * the caller could not do by hand.
 *
 * The body names public objects by the schema that they end up in, and passes every argument with
 * its exact type, so that no function of somebody else's can be a better match.  The defaults go
 * through text in order to be looked up at the call, on the caller's search path.
 */
CREATE FUNCTION oh_import_jdbc_catalog(
    catalog_name text,
    tables regclass DEFAULT 'iceberg_tables'::text::regclass,
    namespace_properties regclass DEFAULT 'iceberg_namespace_properties'::text::regclass)
    RETURNS TABLE (outcome text, kind text, name text, reason text)
    LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $body$
DECLARE
    -- The column iceberg_type came with views.  Where it is missing or null, a row is a table.
    listing CONSTANT text := $query$
        WITH relations AS (
            SELECT table_namespace::text AS namespace, table_name::text, metadata_location::text,
                   lower(coalesce(to_jsonb(t.*) ->> 'iceberg_type', 'table')) AS kind
            FROM %s t WHERE catalog_name = $1
        ), properties AS (
            SELECT namespace::text, property_key::text AS key, property_value::text AS value
            FROM %s p WHERE catalog_name = $1
            UNION ALL
            SELECT DISTINCT namespace, NULL, NULL FROM relations WHERE namespace <> ''
        )
        SELECT 'namespace' AS kind, string_to_array(namespace, '.') COLLATE "C" AS levels,
               NULL AS location,
               coalesce(jsonb_object_agg(key, value)
                        FILTER (WHERE key <> 'exists' AND value IS NOT NULL), '{}') AS properties
        FROM properties GROUP BY namespace
        UNION ALL
        SELECT kind, string_to_array(namespace, '.') || table_name, metadata_location, NULL
        FROM relations
        ORDER BY levels, kind
    $query$;
    no_properties CONSTANT text := '(SELECT NULL AS catalog_name, NULL AS namespace,
                                            NULL AS property_key, NULL AS property_value)';
    entry record;
    target @extschema@.oh_ident;
    existing_properties jsonb;
    existing_location text;
BEGIN
    IF catalog_name IS NULL OR tables IS NULL THEN
        RAISE 'catalog_name and tables must not be null' USING ERRCODE = 'null_value_not_allowed';
    END IF;

    FOR entry IN EXECUTE format(listing, tables, coalesce(namespace_properties::text, no_properties))
        USING catalog_name
    LOOP
        outcome := 'imported';
        kind := entry.kind;
        name := array_to_string(entry.levels, '.');
        reason := NULL;
        BEGIN
            target := @extschema@.oh_make_ident(entry.levels, NULL::text);
            name := target::text;

            IF kind = 'namespace' THEN
                SELECT n.properties INTO existing_properties FROM @extschema@.oh_namespaces n
                WHERE n.ident OPERATOR(@extschema@.=) target;
                IF NOT FOUND THEN
                    PERFORM @extschema@.oh_create_namespace(target, entry.properties::json, false);
                ELSIF existing_properties @> entry.properties THEN
                    outcome := 'present';
                ELSE
                    outcome := 'skipped';
                    reason := 'it exists with other properties';
                END IF;
            ELSIF kind IN ('table', 'view') THEN
                SELECT r.metadata_location INTO existing_location
                FROM (SELECT ident, metadata_location FROM @extschema@.oh_tables
                      UNION ALL
                      SELECT ident, metadata_location FROM @extschema@.oh_views) r
                WHERE r.ident OPERATOR(@extschema@.=) target;
                IF existing_location = entry.location THEN
                    outcome := 'present';
                ELSIF FOUND THEN
                    outcome := 'skipped';
                    reason := format('it exists at %s, and the source is at %s',
                                     existing_location, entry.location);
                ELSIF kind = 'table' THEN
                    PERFORM @extschema@.oh_register_table(target, entry.location, false);
                ELSE
                    PERFORM @extschema@.oh_register_view(target, entry.location);
                END IF;
            ELSE
                outcome := 'failed';
                reason := 'iceberg_type is neither TABLE nor VIEW';
            END IF;
        EXCEPTION WHEN OTHERS THEN
            outcome := 'failed';
            reason := SQLERRM;
        END;
        RETURN NEXT;
    END LOOP;

    IF NOT FOUND THEN
        RAISE 'JDBC catalog "%" has no namespace, table or view', catalog_name
            USING ERRCODE = 'undefined_object',
                  HINT = format('The names are in the column catalog_name of %s.', tables);
    END IF;
END
$body$;

