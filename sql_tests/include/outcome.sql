\set ECHO none
-- outcome(query, arguments...) is the query's one value, or else its error.
CREATE FUNCTION outcome(query text, VARIADIC arguments text[]) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
    result text;
BEGIN
    EXECUTE query INTO result USING arguments[1], arguments[2];
    RETURN result;
EXCEPTION WHEN OTHERS THEN
    RETURN SQLSTATE || ' ' || SQLERRM;
END
$$;
\pset format unaligned
\pset tuples_only on
\pset fieldsep ' | '
\set ECHO all
