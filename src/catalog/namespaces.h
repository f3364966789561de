/*
 * namespaces.h
 *		The registry of namespaces.
 */
#ifndef OH_CATALOG_NAMESPACES_H
#define OH_CATALOG_NAMESPACES_H

#include "catalog/page.h"
#include "catalog/warehouses.h"

/* The property that says where new tables and views go. */
#define NAMESPACE_LOCATION "location"

typedef struct Namespace
{
	int64 id;
	int64 parent_id; /* at the top, the warehouse's */
	const Warehouse *warehouse;
	Ident ident; /* with its warehouse, spelled as stored */
	StrMap *properties;
} Namespace;

/* Lists of keys. */
typedef struct PropertyChanges
{
	List *updated;
	List *removed;
	List *missing;
} PropertyChanges;

/* Makes missing parents too.  With if_not_exists, returns one that is there already. */
extern Namespace *namespace_create(Ident ident, const StrMap *properties, bool if_not_exists);
extern Namespace *namespace_load(Ident ident);
extern bool namespace_exists(Ident ident);

/* Where new tables and views go, and a folder there that is named after "name". */
extern char *namespace_location(const Namespace *namespace);
extern char *namespace_folder(const Namespace *namespace, const char *name);

/* The children of a namespace, or of a warehouse if the identifier has no levels. */
extern IdentPage namespace_list(Ident parent, PageRequest request);
extern PropertyChanges namespace_update(Ident ident, const StrMap *updates, const List *removals);

/* Returns false only with if_exists. */
extern bool namespace_drop(Ident ident, bool if_exists);

/* Check the privileges, and then keep it from being dropped. */
extern Namespace *namespace_open(const Warehouse *warehouse, Ident ident, Privileges needed);

/* For the catalog's own use: these check no privilege. */
extern Securable namespace_securable(const Namespace *namespace);
extern Namespace *namespace_get(const Warehouse *warehouse, Ident ident);
extern Namespace *namespace_find(const Warehouse *warehouse, Ident ident); /* or NULL */

/* The namespace, or else the nearest above it that exists, or else the warehouse. */
extern Securable namespace_nearest(const Warehouse *warehouse, Ident ident);

#endif
