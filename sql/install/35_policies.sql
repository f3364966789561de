
CREATE FUNCTION oh_set_policies(ident oh_ident, policies json,
                                OUT version bigint, OUT metadata_location text)
    LANGUAGE c AS 'MODULE_PATHNAME';
