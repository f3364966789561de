CREATE FUNCTION oh_check(ident oh_ident DEFAULT NULL, deep boolean DEFAULT false)
    RETURNS TABLE (ident oh_ident, kind text, location text, missing boolean, problem text)
    LANGUAGE c AS 'MODULE_PATHNAME';
