/*
 * warehouse_options.h
 *		The options of a warehouse.
 */
#ifndef OH_CATALOG_WAREHOUSE_OPTIONS_H
#define OH_CATALOG_WAREHOUSE_OPTIONS_H

#include "catalog/warehouses.h"

/* Fill in the fields that come from options.  Refuses an unknown option and a wrong value. */
extern void warehouse_apply_options(Warehouse *warehouse, const char *root, const Json *options);

#endif
