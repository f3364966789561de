/*
 * grant_functions.c
 *		SQL functions for grants.
 */
#include "postgres.h"

#include "api/sql/arguments.h"
#include "catalog/grants.h"

PG_FUNCTION_INFO_V1(oh_privileges_of);
Datum
oh_privileges_of(PG_FUNCTION_ARGS)
{
	const GrantableRole *role = grantable_role_find(text_arg(fcinfo, 0));

	PG_RETURN_INT32(role != NULL ? role->privileges : 0);
}

PG_FUNCTION_INFO_V1(oh_caller_roles);
Datum
oh_caller_roles(PG_FUNCTION_ARGS)
{
	return arg_caller_roles().value;
}
