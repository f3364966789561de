/*
 * table_locks.h
 *		Freezing a table until it is unlocked, or until the lock expires.
 *
 * These locks outlive transactions: the state is the member "lockState" of the table's policies.
 */
#ifndef OH_CATALOG_TABLE_LOCKS_H
#define OH_CATALOG_TABLE_LOCKS_H

#include "catalog/relations.h"

#define LOCK_STATE "lockState"

typedef struct TableLock
{
	const char *message; /* or NULL */
	int64 creation_time_ms;
	int64 expiration_in_days; /* counted from the creation time; 0 for never */
} TableLock;

/* Operations.  A lock replaces the one before, and it is no error to release none. */
extern const CatalogRelation *table_lock_take(Ident ident, TableLock lock);
extern const CatalogRelation *table_lock_release(Ident ident);

/* An expired lock counts as none. */
extern bool table_is_locked(const CatalogRelation *relation);
extern void table_check_unlocked(const CatalogRelation *relation);

#endif
