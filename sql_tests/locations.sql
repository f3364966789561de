-- Which locations a warehouse and its tables may have.  "$" stands for the test's folder.
\getenv dir OH_TEST_DIR
\pset format unaligned
\pset tuples_only on

-- Runs a statement with a location as its parameter, and undoes it.
CREATE FUNCTION attempt(statement text, location text) RETURNS text LANGUAGE plpgsql AS $f$
DECLARE
    dir text := current_setting('test.dir');
BEGIN
    EXECUTE statement USING replace(location, '$', dir);
    RAISE SQLSTATE 'OH000';
EXCEPTION
    WHEN SQLSTATE 'OH000' THEN RETURN 'accepted ' || location;
    WHEN OTHERS THEN
        RETURN SQLSTATE || ' '
            || regexp_replace(replace(SQLERRM, dir, '$'), '(x{20}|00000-)[^"]*', '...');
END
$f$;

SELECT attempt($$SELECT oh_create_warehouse('w', $1)$$, location) FROM unnest(ARRAY[
    '$/w', 'file:$/w', 'file://$/w', 'file://$//a///b/', '$/with space/50%/a:b',
    '', 'lake', 'file:lake', 'file://', 'file://host/lake', '//host/lake', 'ftp://host/lake',
    '$/a/../b', '$/./b', E'$/a\nb', '$/' || repeat('x', 256)
]) AS location;
SELECT count(*) AS left_behind FROM pg_ls_dir(:'dir');

SELECT oh_create_warehouse('oh', 'file://' || :'dir' || '/lake',
                           json_build_object('allowed-locations', ARRAY[:'dir' || '/extra/']))
\g /dev/null
SELECT oh_create_namespace('s') \g /dev/null
\set file :dir '/lake/file'
COPY (SELECT) TO :'file';

SELECT attempt($$SELECT oh_create_table('s.t', 'id long', location => $1)$$, location)
FROM unnest(ARRAY[
    '$/lake/t', 'file:$/lake/t', 'file://$//lake//t/', '$/extra/t', '$/lake/..t', '$/lake/%2e%2e/t',
    '$/t', '$/lake2/t', '$/LAKE/t', '$/extras/t', '$/lake/../t', '$/lake/a/../t',
    '$/lake/file', '$/lake/file/t', '$/lake/' || repeat('x', 256)
]) AS location;

-- At the limit, and just past it.
SELECT split_part(attempt($$SELECT oh_create_table('s.t', 'id long', location => $1)$$,
                          rpad(:'dir' || '/lake/', bytes, repeat('x', 99) || '/')), ' /', 1)
FROM generate_series(1024, 1025) AS bytes;

SELECT attempt($$SELECT oh_create_table('s.t', 'id long',
                                        properties => json_build_object('$$ || key || $$', $1))$$,
               location)
FROM unnest(ARRAY['write.data.path', 'write.metadata.path']) AS key,
     unnest(ARRAY['$/extra/files', '$/files']) AS location;

SELECT name FROM pg_ls_dir(:'dir') AS name
UNION ALL SELECT 'lake/' || name FROM pg_ls_dir(:'dir' || '/lake') AS name;
