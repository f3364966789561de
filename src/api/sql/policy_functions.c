/*
 * policy_functions.c
 *		SQL functions for a table's policies.
 */
#include "postgres.h"

#include "api/sql/arguments.h"
#include "catalog/policies.h"

PG_FUNCTION_INFO_V1(oh_set_policies);
Datum
oh_set_policies(PG_FUNCTION_ARGS)
{
	const Json *policies = json_parse_string(text_arg(fcinfo, 1), "policies");

	return pointer_datum(fcinfo, policies_set(ident_arg(fcinfo, 0), policies));
}
