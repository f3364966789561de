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

-- Registries and helpers live here. Nobody but the extension's owner has USAGE on it.
CREATE SCHEMA openhouse;

