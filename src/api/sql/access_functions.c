/*
 * access_functions.c
 *		SQL functions for tokens and privileges.
 */
#include "postgres.h"

#include "utils/builtins.h"

#include "api/sql/arguments.h"
#include "catalog/privileges.h"
#include "catalog/tokens.h"

PG_FUNCTION_INFO_V1(oh_create_token);
Datum
oh_create_token(PG_FUNCTION_ARGS)
{
	return CStringGetTextDatum(token_create(DatumGetObjectId(required_arg(fcinfo, 0))));
}

PG_FUNCTION_INFO_V1(oh_is_administrator);
Datum
oh_is_administrator(PG_FUNCTION_ARGS)
{
	PG_RETURN_BOOL(is_administrator());
}
