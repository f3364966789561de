/*
 * warehouse_share.h
 *		The share of requests for a warehouse, for the APIs that name one.
 */
#ifndef OH_SERVER_WAREHOUSE_SHARE_H
#define OH_SERVER_WAREHOUSE_SHARE_H

#include "catalog/warehouses.h"
#include "server/http.h"

/* NULL means the default warehouse.  An unknown one is left for the handler to refuse. */
static inline HttpShare
share_of_warehouse(const char *name)
{
	const Warehouse *warehouse = warehouse_find(name);

	if (warehouse == NULL)
		return (HttpShare){0};
	return (HttpShare){warehouse->id, location_is_remote(linitial(warehouse->storage.roots))};
}

#endif
