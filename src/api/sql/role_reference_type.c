/*
 * role_reference_type.c
 *		The type openhouse.role_reference: a role's OID, written as its name, also in binary.
 */
#include "postgres.h"

#include "fmgr.h"
#include "libpq/pqformat.h"
#include "miscadmin.h"
#include "utils/acl.h"

PG_FUNCTION_INFO_V1(oh_role_reference_in);
PG_FUNCTION_INFO_V1(oh_role_reference_out);
PG_FUNCTION_INFO_V1(oh_role_reference_recv);
PG_FUNCTION_INFO_V1(oh_role_reference_send);

static char *
name_of(Oid role)
{
	char *name = GetUserNameFromId(role, true);

	return name != NULL ? name : pstrdup("");
}

Datum
oh_role_reference_in(PG_FUNCTION_ARGS)
{
	PG_RETURN_OID(get_role_oid(PG_GETARG_CSTRING(0), true));
}

Datum
oh_role_reference_out(PG_FUNCTION_ARGS)
{
	PG_RETURN_CSTRING(name_of(PG_GETARG_OID(0)));
}

Datum
oh_role_reference_recv(PG_FUNCTION_ARGS)
{
	StringInfo message = (StringInfo) PG_GETARG_POINTER(0);
	int length;

	PG_RETURN_OID(
		get_role_oid(pq_getmsgtext(message, message->len - message->cursor, &length), true));
}

Datum
oh_role_reference_send(PG_FUNCTION_ARGS)
{
	const char *name = name_of(PG_GETARG_OID(0));
	StringInfoData message;

	pq_begintypsend(&message);
	pq_sendtext(&message, name, (int) strlen(name));
	PG_RETURN_BYTEA_P(pq_endtypsend(&message));
}
