/*
 * warehouses.c
 *		The registry of warehouses.
 */
#include "postgres.h"

#include "base/errors.h"
#include "base/util.h"
#include "catalog/audit.h"
#include "catalog/grants.h"
#include "catalog/warehouse_options.h"
#include "catalog/warehouses.h"

#define SELECT_WAREHOUSE "SELECT id, name, location, root, options FROM openhouse.warehouses "

char *warehouse_setting;

static Warehouse *
warehouse_from_row(const Row *row)
{
	Warehouse *warehouse;

	if (row == NULL)
		return NULL;
	warehouse = palloc0(sizeof(Warehouse));
	warehouse->id = row_int64(row, 0);
	warehouse->name = row_text(row, 1);
	warehouse->location = row_text(row, 2);
	warehouse_apply_options(warehouse, row_text(row, 3),
							json_parse_string(row_text(row, 4), "warehouse options"));
	return warehouse;
}

/* NULL stands for the default warehouse. */
static const char *
name_or_setting(const char *name)
{
	if (name == NULL && warehouse_setting != NULL && warehouse_setting[0] != '\0')
		return warehouse_setting;
	return name;
}

Warehouse *
warehouse_find(const char *name)
{
	static Statement by_name = {SELECT_WAREHOUSE "WHERE lower(name) = $1"};
	static Statement by_default = {SELECT_WAREHOUSE "WHERE is_default"};

	name = name_or_setting(name);
	if (name == NULL)
		return warehouse_from_row(query_row(&by_default, NO_ARGS));
	return warehouse_from_row(query_row(&by_name, ARGS(arg_text(ascii_lower(name)))));
}

static void
refuse_missing(const char *name)
{
	if (name != NULL)
		refuse(OH_NO_WAREHOUSE, "Warehouse does not exist: %s", excerpt(name));
	ereport(ERROR, errcode(OH_NO_WAREHOUSE), errmsg("there is no default warehouse"),
			errhint("Name a warehouse, or make one with oh_create_warehouse()."));
}

Warehouse *
warehouse_get(const char *name)
{
	Warehouse *warehouse = warehouse_find(name);

	if (warehouse == NULL)
		refuse_missing(name_or_setting(name));
	return warehouse;
}

Warehouse *
warehouse_load(const char *name)
{
	Warehouse *warehouse = warehouse_get(name);

	if (!is_visible(warehouse_securable(warehouse)))
		refuse_privilege(0, SECURABLE_WAREHOUSE, (Ident){name});
	return warehouse;
}

void
warehouse_keep(const Warehouse *warehouse)
{
	static Statement lock = {"SELECT FROM openhouse.warehouses WHERE id = $1 FOR KEY SHARE"};

	if (query_run(&lock, ARGS(arg_int64(warehouse->id))) == 0)
		refuse_missing(warehouse->name);
}

Ident
warehouse_qualify(const Warehouse *warehouse, Ident ident)
{
	return ident_make(warehouse->name, ident.levels);
}

Securable
warehouse_securable(const Warehouse *warehouse)
{
	return (Securable){SECURABLE_WAREHOUSE, warehouse->id, 0, ident_make(warehouse->name, NIL)};
}

/* The lock lets one warehouse be made at a time, and holds up nothing else. */
static void
claim_name_and_root(const char *name, const char *root)
{
	static Statement lock = {"LOCK TABLE openhouse.warehouses IN SHARE UPDATE EXCLUSIVE MODE"};
	static Statement same_name = {"SELECT name FROM openhouse.warehouses WHERE lower(name) = $1"};
	static Statement overlapping = {"SELECT name FROM openhouse.warehouses "
									"WHERE starts_with(root || '/', $1 || '/') "
									"OR starts_with($1 || '/', root || '/') LIMIT 1"};
	Row *other;

	query_run(&lock, NO_ARGS);
	other = query_latest_row(&same_name, ARGS(arg_text(ascii_lower(name))));
	if (other != NULL)
		refuse(OH_WAREHOUSE_EXISTS, "Warehouse already exists: %s", row_text(other, 0));
	other = query_latest_row(&overlapping, ARGS(arg_text(root)));
	if (other != NULL)
		refuse(OH_INVALID, "location \"%s\" overlaps that of warehouse \"%s\"", excerpt(root),
			   row_text(other, 0));
}

static char *
without_trailing_slashes(const char *location)
{
	size_t length = strlen(location);

	while (length > 0 && location[length - 1] == '/')
		length--;
	return pnstrdup(location, length);
}

Warehouse *
warehouse_create(const char *name, const char *location, const Json *options)
{
	static Statement has_default = {"SELECT FROM openhouse.warehouses WHERE is_default"};
	static Statement insert = {
		"INSERT INTO openhouse.warehouses (name, ident, location, root, options, is_default) "
		"VALUES ($1, $2, $3, $4, $5, $6) RETURNING id"};
	Warehouse *warehouse = palloc0(sizeof(Warehouse));
	Ident ident = ident_make(name, NIL);
	const char *root;
	Row *row;

	require_administrator();
	root = location_canonical(location);
	warehouse->name = name;
	warehouse->location = without_trailing_slashes(location);
	warehouse_apply_options(warehouse, root, options);
	storage_check_location(&warehouse->storage, location);

	claim_name_and_root(name, root);
	row = audited_change(AUDIT_AS("CREATE"), &insert,
						 ARGS(arg_text(name), arg_ident(ident), arg_text(warehouse->location),
							  arg_text(root), arg_json(options == NULL ? "{}" : json_text(options)),
							  arg_bool(query_latest_row(&has_default, NO_ARGS) == NULL)));
	warehouse->id = row_int64(row, 0);
	grants_own(warehouse_securable(warehouse));
	storage_probe(&warehouse->storage);
	return warehouse;
}

void
warehouse_drop(const char *name)
{
	static Statement lock = {"SELECT FROM openhouse.warehouses WHERE id = $1 FOR UPDATE"};
	static Statement any_child = {"SELECT FROM openhouse.namespaces WHERE parent_id = $1 LIMIT 1"};
	static Statement delete = {"DELETE FROM openhouse.warehouses WHERE id = $1"};
	const Warehouse *warehouse;

	require_administrator();
	warehouse = warehouse_get(name);
	if (query_run(&lock, ARGS(arg_int64(warehouse->id))) == 0)
		refuse_missing(warehouse->name);
	if (query_latest_row(&any_child, ARGS(arg_int64(warehouse->id))) != NULL)
		refuse(OH_NOT_EMPTY, "Warehouse %s is not empty", warehouse->name);
	audited_change(AUDIT_AS("DELETE"), &delete, ARGS(arg_int64(warehouse->id)));
	grants_forget(warehouse->id);
}
