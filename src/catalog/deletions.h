/*
 * deletions.h
 *		The queue of files to delete once the transaction that let go of them has committed.
 */
#ifndef OH_CATALOG_DELETIONS_H
#define OH_CATALOG_DELETIONS_H

#include "base/strset.h"
#include "catalog/warehouses.h"

/* The setting openhouse.deletion_delay, in seconds. */
extern int deletion_delay;

/*
 * For the catalog's own use: these check no privilege.  Files are locations in any spelling.  One
 * that is malformed or outside the warehouse is passed over, and so never deleted.
 */
extern void deletions_enqueue(const Warehouse *warehouse, Ident owner, const List *files);
extern void deletions_enqueue_later(const Warehouse *warehouse, Ident owner, const List *files,
									int grace_seconds); /* on top of the delay */

/* The queued files in a place; see places.h. */
extern StrSet *deletions_under(const char *place);
extern bool deletions_any_under(const char *place);

/*
 * Take files back.  This waits for a drain that holds one, which may have deleted it by then: look
 * for a file after this call, not before.
 */
extern void deletions_cancel(const List *files);

/* A job: deletes some files, and says whether more may be due.  Ask maintenance_may_run() first. */
extern bool deletions_drain_some(void);

/* Operations. */
extern int64 deletions_process(void); /* all that are due; returns how many it deleted */
extern void deletions_discard(void);

#endif
