\i sql_tests/include/warehouse.sql
\i sql_tests/include/outcome.sql
SELECT oh_create_namespace('s');

CREATE FUNCTION tried(query text, ident text, path text) RETURNS text LANGUAGE sql
RETURN replace(outcome(query, ident, current_setting('test.dir') || '/lake' || path),
               current_setting('test.dir'), '$');
CREATE FUNCTION make(ident text, path text) RETURNS text LANGUAGE sql
RETURN tried($$SELECT version FROM oh_create_table($1, 'id long', location => $2)$$, ident, path);
CREATE FUNCTION move(ident text, path text) RETURNS text LANGUAGE sql
RETURN tried($$SELECT version FROM oh_commit($1, json_build_array(
    json_build_object('action', 'set-location', 'location', $2)))$$, ident, path);
CREATE FUNCTION send_data(ident text, path text) RETURNS text LANGUAGE sql
RETURN tried($$SELECT version FROM oh_commit($1, json_build_array(json_build_object(
    'action', 'set-properties', 'updates', json_build_object('write.data.path', $2))))$$, ident, path);

-- Names that only begin alike do not overlap.
SELECT make('s.a', '/d/a'), make('s.b', '/d/a-b'), make('s.c', '/d/a0'), make('s.d', '/d/a b');

SELECT make('s.x', '/d/a');
SELECT make('s.x', '//d//a/');
SELECT make('s.x', '/d/a/inner/most');
SELECT make('s.x', '/d');
SELECT make('s.x', '/');
SELECT move('s.b', '/d/a/b');
SELECT send_data('s.b', '/d/a/data');

-- A table may overlap its own old place, which is free once it has left.
SELECT send_data('s.a', '/d/a/data'), move('s.a', '/d/a/v2'), move('s.a', '/e'), make('s.x', '/d/a');
SELECT oh_drop_table('s.x'), make('s.y', '/d/a');

-- One transaction claims any number of places with a bounded number of locks.
BEGIN;
SELECT sum(make('s.t' || i, '/many/' || i)::int) FROM generate_series(1, 600) AS i;
SELECT count(*) < 300 FROM pg_locks WHERE locktype = 'advisory' AND pid = pg_backend_pid();
SELECT make('s.z', '/many/600');
ROLLBACK;
