/*
 * warehouse_functions.c
 *		SQL functions for warehouses.
 */
#include "postgres.h"

#include "utils/builtins.h"

#include "api/sql/arguments.h"

PG_FUNCTION_INFO_V1(oh_create_warehouse);
Datum
oh_create_warehouse(PG_FUNCTION_ARGS)
{
	const Json *options = opt_json_arg(fcinfo, 2, "options");
	const Warehouse *warehouse =
		warehouse_create(text_arg(fcinfo, 0), text_arg(fcinfo, 1),
						 options ? json_as_object(options, "options") : NULL);

	return ident_to_datum(ident_make(warehouse->name, NIL));
}

PG_FUNCTION_INFO_V1(oh_drop_warehouse);
Datum
oh_drop_warehouse(PG_FUNCTION_ARGS)
{
	warehouse_drop(text_arg(fcinfo, 0));
	PG_RETURN_VOID();
}

PG_FUNCTION_INFO_V1(oh_current_warehouse);
Datum
oh_current_warehouse(PG_FUNCTION_ARGS)
{
	const Warehouse *warehouse = warehouse_find(NULL);

	if (warehouse == NULL)
		PG_RETURN_NULL();
	return CStringGetTextDatum(warehouse->name);
}
