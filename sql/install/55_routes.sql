
CREATE FUNCTION openhouse.routes(OUT api text, OUT method text, OUT path text,
                                 OUT needs_token boolean, OUT enabled boolean)
    RETURNS SETOF record
    LANGUAGE c STABLE AS 'MODULE_PATHNAME', 'oh_list_routes';

-- It says nothing of the catalog's contents, so everybody may read it.
CREATE VIEW oh_routes WITH (security_barrier) AS
SELECT * FROM openhouse.routes();
GRANT SELECT ON oh_routes TO PUBLIC;
