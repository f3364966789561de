/*
 * warehouses.h
 *		The registry of warehouses.
 */
#ifndef OH_CATALOG_WAREHOUSES_H
#define OH_CATALOG_WAREHOUSES_H

#include "catalog/privileges.h"
#include "storage/storage.h"

typedef struct Warehouse
{
	int64 id;
	const char *name;
	const char *location; /* as its maker spelled it, without trailing slashes */
	Storage storage;
	bool check_files; /* whether a load looks for the metadata file */
} Warehouse;

/* The setting openhouse.warehouse. */
extern char *warehouse_setting;

/* Operations.  A NULL name means the setting's warehouse, or else the default one. */
extern Warehouse *warehouse_create(const char *name, const char *location, const Json *options);
extern Warehouse *warehouse_load(const char *name); /* if the caller may know of it */
extern void warehouse_drop(const char *name);

/* For the catalog's own use: these check no privilege. */
extern Warehouse *warehouse_find(const char *name); /* NULL if there is none */
extern Warehouse *warehouse_get(const char *name);
extern void warehouse_keep(const Warehouse *warehouse); /* from being dropped */
extern Ident warehouse_qualify(const Warehouse *warehouse, Ident ident);
extern Securable warehouse_securable(const Warehouse *warehouse);

#endif
