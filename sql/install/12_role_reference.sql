
/*
 * A role's OID, written as its name.  Unlike with regrole, a role that is gone is written as '',
 * and an unknown name is read as a role that is gone.  So a restore neither loses a row nor gives
 * it to the role that now has its number.
 */
CREATE TYPE openhouse.role_reference;
CREATE FUNCTION openhouse.role_reference_in(cstring) RETURNS openhouse.role_reference
    STABLE STRICT LANGUAGE c AS 'MODULE_PATHNAME', 'oh_role_reference_in';
CREATE FUNCTION openhouse.role_reference_out(openhouse.role_reference) RETURNS cstring
    STABLE STRICT LANGUAGE c AS 'MODULE_PATHNAME', 'oh_role_reference_out';
CREATE FUNCTION openhouse.role_reference_recv(internal) RETURNS openhouse.role_reference
    STABLE STRICT LANGUAGE c AS 'MODULE_PATHNAME', 'oh_role_reference_recv';
CREATE FUNCTION openhouse.role_reference_send(openhouse.role_reference) RETURNS bytea
    STABLE STRICT LANGUAGE c AS 'MODULE_PATHNAME', 'oh_role_reference_send';
CREATE TYPE openhouse.role_reference (
    INPUT = openhouse.role_reference_in, OUTPUT = openhouse.role_reference_out,
    RECEIVE = openhouse.role_reference_recv, SEND = openhouse.role_reference_send, LIKE = oid
);

-- This lends it oid's operators and indexes.
CREATE CAST (openhouse.role_reference AS oid) WITHOUT FUNCTION AS IMPLICIT;
CREATE CAST (oid AS openhouse.role_reference) WITHOUT FUNCTION AS ASSIGNMENT;
