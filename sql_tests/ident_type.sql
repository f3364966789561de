-- The type oh_ident needs no warehouse: it is pure syntax.
\set VERBOSITY terse

SELECT input, input::oh_ident AS output, oh_warehouse_of(input), oh_levels_of(input)
FROM unnest(ARRAY[
    'sales', 'Sales.EU.Orders', '"v2.raw".t', 'v2.raw.t', '"plain"."too"', '"a""b".""""',
    'west coast.why?.50%', '" padded "', '".."', 'a/b./c', '"/wh/x".y',
    '/wh/acme', '/wh/acme/sales.orders', '/wh/"odd name"/a.b', '/wh/"a/b"/"/c"', '/wh/"a.b"'
]) AS input;

SELECT 'größe.表'::oh_ident::text = 'größe.表' AS keeps_unicode;

CREATE FUNCTION refusal(input text) RETURNS text LANGUAGE plpgsql AS $$
BEGIN
    PERFORM input::oh_ident;
    RETURN 'accepted';
EXCEPTION WHEN OTHERS THEN
    RETURN SQLSTATE || ' ' || SQLERRM;
END
$$;

\pset format unaligned
\pset tuples_only on
SELECT refusal(input) FROM unnest(ARRAY[
    '', '.', 'a.', '.a', 'a..b', '""', '"a', '"a""', 'a"b"', '"a"b', ' a', 'a ', 'a. b', '"a" .b',
    '/a', '/wh', '/WH/a', '/wh/', '/wh/a/', '/wh//a', '/wh/a//b', '/wh/a.b', '/wh/"a"b',
    E'a\tb', E'"a\nb"', E'a\x1Fb', E'/wh/a\x1Eb', E'a\x7F', U&'a\0085'
]) AS input;

-- At each limit, and just past it.
SELECT refusal(repeat('x', n)) FROM generate_series(512, 513) AS n;
SELECT refusal('a' || repeat('.a', n - 1)) FROM generate_series(32, 33) AS n;
SELECT refusal(repeat(repeat('x', 499) || '.', 3) || repeat('x', n))
FROM generate_series(499, 500) AS n;
\pset format aligned
\pset tuples_only off

SELECT oh_make_ident(ARRAY['v2.raw', 't']), oh_make_ident('{a}', 'acme'), oh_make_ident('{}', 'acme'),
       oh_make_ident(NULL, 'acme') IS NULL AS is_null;
SELECT oh_make_ident('{}'::text[]);
SELECT oh_make_ident('{a,NULL}'::text[]);
SELECT oh_make_ident('{{a},{b}}'::text[]);
SELECT oh_make_ident('{a}', '');

SELECT ident, openhouse.unqualified(ident)
FROM unnest('{a.b,/wh/acme/a.b,/wh/acme}'::oh_ident[]) AS ident;

-- Every mix of the characters that matter to the syntax reads back as it was.
WITH characters AS (SELECT unnest(ARRAY['', 'a', '.', '"', '/', ' ', '/wh/', 'é']) AS c),
names AS (
    SELECT DISTINCT x.c || y.c || z.c AS name FROM characters x, characters y, characters z
),
cases AS (
    SELECT warehouse, levels, oh_make_ident(levels, warehouse)::text AS printed
    FROM names, unnest(ARRAY[NULL, name]) AS warehouse,
         LATERAL (VALUES (ARRAY[name]), (ARRAY[name, name])) AS l (levels)
    WHERE name <> ''
)
SELECT count(*) AS cases, count(*) FILTER (
    WHERE oh_levels_of(printed) = levels AND oh_warehouse_of(printed) IS NOT DISTINCT FROM warehouse
) AS read_back
FROM cases;

-- Only ASCII case is ignored, and a string on either side is read as an identifier.
SELECT 'Sales.Orders'::oh_ident = 'sales.ORDERS' AS literal,
       'Sales.Orders'::oh_ident = 'sales.' || 'ORDERS' AS text,
       '"sales"'::varchar = 'SALES'::oh_ident AS varchar,
       'sales'::name = 'SALES'::oh_ident AS name,
       'É'::oh_ident = 'é' AS accented,
       '"a.b"'::oh_ident = 'a.b' AS dotted,
       '/wh/a'::oh_ident = 'a' AS warehouse;

-- The casts leave comparisons of strings alone.
SELECT 'a'::varchar = 'A'::varchar AS varchars, 'a'::name = 'A'::varchar AS mixed;

SELECT b, a < b AS lt, a <= b AS le, a = b AS eq, a <> b AS ne, a >= b AS ge, a > b AS gt
FROM CAST('b' AS oh_ident) AS a, unnest('{A,B,C}'::oh_ident[]) AS b;

-- What lies in a namespace sorts right after it.
SELECT ident FROM unnest('{/wh/ab,/wh/a/z,/wh/a,b,a b,A.z,a.B.c,a.b,a}'::oh_ident[]) AS ident
ORDER BY ident;

CREATE TABLE names (ident oh_ident PRIMARY KEY) PARTITION BY HASH (ident);
CREATE TABLE names_0 PARTITION OF names FOR VALUES WITH (MODULUS 2, REMAINDER 0);
CREATE TABLE names_1 PARTITION OF names FOR VALUES WITH (MODULUS 2, REMAINDER 1);
INSERT INTO names SELECT 'Sales.T' || i FROM generate_series(1, 1000) AS i;
INSERT INTO names SELECT 'sALES.t' || i FROM generate_series(1, 1000) AS i ON CONFLICT DO NOTHING;
SELECT count(*) FROM names;

-- A filter gets through a security barrier to an index of either kind.
CREATE TABLE plain AS TABLE names;
CREATE VIEW barrier WITH (security_barrier) AS TABLE plain;
SET enable_seqscan = off;
SET enable_bitmapscan = off;
CREATE INDEX by_hash ON plain USING hash (ident);
EXPLAIN (COSTS OFF) SELECT * FROM barrier WHERE ident = 'sales.t7';
SELECT * FROM barrier WHERE ident = 'sales.t7';
CREATE INDEX by_order ON plain (ident);
EXPLAIN (COSTS OFF) SELECT * FROM barrier WHERE ident > 'sales.t997';
SELECT * FROM barrier WHERE ident > 'sales.t997';

SELECT amname, amvalidate(c.oid)
FROM pg_opclass c JOIN pg_am a ON a.oid = opcmethod WHERE opcname = 'oh_ident_ops' ORDER BY 1;

-- The binary form is the text form, and is checked like it.
\getenv dir OH_TEST_DIR
\set file :dir '/binary'
CREATE TABLE copied (ident oh_ident);
COPY (SELECT '/wh/Acme/"v2.raw".T'::oh_ident) TO :'file' (FORMAT binary);
COPY copied FROM :'file' (FORMAT binary);
TABLE copied;
COPY (SELECT E'a\x1Fb'::text) TO :'file' (FORMAT binary);
COPY copied FROM :'file' (FORMAT binary);
COPY (SELECT '\x610062'::bytea) TO :'file' (FORMAT binary);
COPY copied FROM :'file' (FORMAT binary);
