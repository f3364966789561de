\echo Use "CREATE EXTENSION openhouse" to load this file. \quit

-- Iceberg's names and metadata are Unicode, and no other encoding can hold them all.
DO $$
BEGIN
    IF pg_catalog.getdatabaseencoding() <> 'UTF8' THEN
        RAISE EXCEPTION 'openhouse needs a database with encoding UTF8, not %',
                        pg_catalog.getdatabaseencoding()
            USING ERRCODE = 'feature_not_supported',
                  HINT = 'Make one with CREATE DATABASE ... TEMPLATE template0 ENCODING ''UTF8''.';
    END IF;
END
$$;

/*
 * Registries and helpers live here.  Nobody but the extension's owner has USAGE on it.
 *
 * No registry has a foreign key: an extension's constraints exist before a restore loads its rows,
 * and a parallel restore loads tables in any order.  Instead, whoever adds a row locks its parent
 * FOR KEY SHARE, and whoever drops a parent locks it and then looks for the latest children.
 */
CREATE SCHEMA openhouse;

/*
 * Others may be able to create in the target schema, and a function of theirs could be a better
 * match for one of our calls than PostgreSQL's own.  So everything is made in the private schema,
 * and what is public moves out at the end.  Hence a function body that is kept as a string cannot
 * name a public object.
 */
SET LOCAL search_path = openhouse, pg_temp;

