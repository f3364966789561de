/*
 * warehouse_options.c
 *		The options of a warehouse.
 */
#include "postgres.h"

#include "utils/builtins.h"

#include "base/errors.h"
#include "catalog/warehouse_options.h"

typedef enum OptionKind
{
	OPTION_TEXT,
	OPTION_SECRET,
	OPTION_SWITCH,
	OPTION_LOCATIONS
} OptionKind;

static const struct
{
	const char *name;
	OptionKind kind;
} known_options[] = {
	{"allowed-locations", OPTION_LOCATIONS},
	{"check-file-on-load", OPTION_SWITCH},
	{"s3.endpoint", OPTION_TEXT},
	{"s3.region", OPTION_TEXT},
	{"s3.path-style-access", OPTION_SWITCH},
	{"s3.access-key-id", OPTION_SECRET},
	{"s3.secret-access-key", OPTION_SECRET},
	{"s3.session-token", OPTION_SECRET},
	{"s3.sts-enabled", OPTION_SWITCH},
	{"s3.sts-endpoint", OPTION_TEXT},
	{"s3.role-arn", OPTION_TEXT},
	{"s3.external-id", OPTION_SECRET},
	{"s3.remote-signing-enabled", OPTION_SWITCH},
};

static OptionKind
kind_of(const char *name)
{
	for (size_t i = 0; i < lengthof(known_options); i++)
		if (strcmp(known_options[i].name, name) == 0)
			return known_options[i].kind;
	refuse(OH_INVALID, "unknown warehouse option \"%s\"", excerpt(name));
}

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
	StrMap *strings = strmap_new();
	const char *check_files;
	ListCell *cell;

	foreach (cell, json_members(options))
	{
		const JsonMember *option = lfirst(cell);
		OptionKind kind = kind_of(option->key);

		if (option->value == NULL)
			continue;
		if (kind == OPTION_LOCATIONS)
			roots = list_concat(roots, read_locations(option));
		else if (kind == OPTION_SWITCH)
			strmap_set(strings, option->key, read_switch(option) ? "true" : "false");
		else
			strmap_set(strings, option->key, json_as_string(option->value, option->key));
	}
	check_files = strmap_get(strings, "check-file-on-load");
	warehouse->check_files = check_files == NULL || strcmp(check_files, "true") == 0;
	warehouse->storage = (Storage){.roots = roots, .options = strings};
}
