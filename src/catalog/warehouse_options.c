/*
 * warehouse_options.c
 *		The options of a warehouse.
 */
#include "postgres.h"

#include "utils/builtins.h"

#include "base/errors.h"
#include "catalog/warehouse_options.h"

static bool
read_switch(const JsonMember *option)
{
	bool value;

	if (json_kind(option->value) != JSON_STRING)
		return json_as_bool(option->value, option->key);
	if (!parse_bool(json_as_string(option->value, option->key), &value))
		refuse(OH_INVALID, "warehouse option \"%s\" must be true or false", option->key);
	return value;
}

static List *
read_locations(const JsonMember *option)
{
	List *locations = json_strings(option->value, option->key);
	ListCell *cell;

	foreach (cell, locations)
		lfirst(cell) = location_canonical(lfirst(cell));
	return locations;
}

void
warehouse_apply_options(Warehouse *warehouse, const char *root, const Json *options)
{
	List *roots = list_make1(pstrdup(root));
	ListCell *cell;

	warehouse->check_files = true;
	foreach (cell, json_members(options))
	{
		const JsonMember *option = lfirst(cell);

		if (option->value == NULL)
			continue;
		if (strcmp(option->key, "allowed-locations") == 0)
			roots = list_concat(roots, read_locations(option));
		else if (strcmp(option->key, "check-file-on-load") == 0)
			warehouse->check_files = read_switch(option);
		else
			refuse(OH_INVALID, "unknown warehouse option \"%s\"", excerpt(option->key));
	}
	warehouse->storage.roots = roots;
}
