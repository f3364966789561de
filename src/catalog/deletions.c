/*
 * deletions.c
 *		The queue of files to delete once the transaction that let go of them has committed.
 *
 * A drain locks a row, deletes the file, and then deletes the row.  If it fails in between, the
 * next drain finds the file gone, which is no error.
 */
#include "postgres.h"

#include "access/xact.h"
#include "access/xlog.h"
#include "catalog/pg_type.h"
#include "miscadmin.h"
#include "tcop/utility.h"
#include "utils/memutils.h"
#include "utils/resowner.h"
#include "utils/timestamp.h"

#include "base/errors.h"
#include "catalog/deletions.h"
#include "catalog/maintenance.h"
#include "catalog/privileges.h"
#include "catalog/query.h"

/* A batch ends at either limit, so that slow storage does not keep rows locked for long. */
#define BATCH_FILES 500
#define BATCH_MS 1000

/* The wait after a failure doubles from one second up to this. */
#define MAX_BACK_OFF_SECONDS 3600

/* One pass over the files that were due at its start. */
typedef struct Drain
{
	TimestampTz cutoff;
	TimestampTz last_waits_from; /* with last_id, how far it has come */
	int64 last_id;
	int64 deleted;
} Drain;

int deletion_delay;

static bool
is_in_warehouse(const char *location, const Warehouse *warehouse)
{
	ListCell *cell;

	foreach (cell, warehouse->storage.roots)
	{
		if (location_within(location, lfirst(cell)))
			return true;
	}
	return false;
}

/* A NULL warehouse stands for anywhere. */
static List *
canonical_locations(const List *files, const Warehouse *warehouse)
{
	List *locations = NIL;
	ListCell *cell;

	foreach (cell, files)
	{
		char *location = location_try_canonical(lfirst(cell));

		CHECK_FOR_INTERRUPTS();
		if (location != NULL && (warehouse == NULL || is_in_warehouse(location, warehouse)))
			locations = lappend(locations, location);
	}
	return locations;
}

void
deletions_enqueue(const Warehouse *warehouse, Ident owner, const List *files)
{
	static Statement insert = {"INSERT INTO openhouse.deletions (warehouse, ident, location) "
							   "SELECT $1, $2, unnest($3)"};
	List *locations = canonical_locations(files, warehouse);

	if (locations != NIL)
		query_run(&insert,
				  ARGS(arg_text(warehouse->name), arg_ident(warehouse_qualify(warehouse, owner)),
					   arg_texts(locations)));
}

void
deletions_cancel(const List *files)
{
	static Statement delete = {"DELETE FROM openhouse.deletions WHERE location = ANY ($1)"};
	static Statement any = {"SELECT FROM openhouse.deletions WHERE location = ANY ($1) LIMIT 1"};
	List *locations = canonical_locations(files, NULL);

	if (locations == NIL)
		return;
	query_run(&delete, ARGS(arg_texts(locations)));
	if (IsolationUsesXactSnapshot() && query_latest_row(&any, ARGS(arg_texts(locations))) != NULL)
		refuse(OH_CONFLICT, "a concurrent transaction has queued these files for deletion");
}

void
deletions_discard(void)
{
	static Statement delete = {"DELETE FROM openhouse.deletions"};

	require_administrator();
	query_run(&delete, NO_ARGS);
}

static QueryArg
arg_moment(TimestampTz value)
{
	return (QueryArg){TIMESTAMPTZOID, TimestampTzGetDatum(value), false};
}

/* Files that began to wait by then are due. */
static TimestampTz
current_cutoff(void)
{
	return GetCurrentTimestamp() - deletion_delay * USECS_PER_SEC;
}

/* A restore under way may have added a warehouse since maintenance_may_run() was asked. */
static List *
claim_batch(const Drain *drain)
{
	static Statement claim = {"SELECT id, waits_from, warehouse, location FROM openhouse.deletions "
							  "WHERE (waits_from, id) > ($1, $2) AND waits_from <= $3 "
							  "AND queued_by IS DISTINCT FROM pg_current_xact_id_if_assigned() "
							  "AND warehouse = ANY (ARRAY(SELECT name FROM openhouse.warehouses "
							  "WHERE origin = (SELECT id FROM openhouse.origins))) "
							  "ORDER BY waits_from, id LIMIT $4 FOR UPDATE SKIP LOCKED"};
	List *rows =
		query_rows(&claim, ARGS(arg_moment(drain->last_waits_from), arg_int64(drain->last_id),
								arg_moment(drain->cutoff), arg_int64(BATCH_FILES)));

	/*
	 * We can see an asynchronous commit that a crash would still undo.  Its record comes before
	 * those of our row locks.
	 */
	if (rows != NIL)
		XLogFlush(XactLastRecEnd);
	return rows;
}

/* Returns the error's message, or NULL.  The warehouse is kept from one call to the next. */
static const char *
try_to_delete(const Row *row, const Warehouse **warehouse)
{
	MemoryContext context = CurrentMemoryContext;
	ResourceOwner owner = CurrentResourceOwner;
	ErrorData *volatile error = NULL;

	BeginInternalSubTransaction(NULL);
	MemoryContextSwitchTo(context);
	PG_TRY();
	{
		if (*warehouse == NULL || strcmp((*warehouse)->name, row_text(row, 2)) != 0)
			*warehouse = warehouse_get(row_text(row, 2));
		storage_delete_file(&(*warehouse)->storage, row_text(row, 3));
		ReleaseCurrentSubTransaction();
	}
	PG_CATCH();
	{
		MemoryContextSwitchTo(context);
		error = CopyErrorData();
		FlushErrorState();
		RollbackAndReleaseCurrentSubTransaction();
	}
	PG_END_TRY();
	MemoryContextSwitchTo(context);
	CurrentResourceOwner = owner;

	if (error != NULL && error->sqlerrcode == ERRCODE_QUERY_CANCELED)
		ReThrowError(error);
	return error == NULL ? NULL : error->message;
}

static void
settle(Drain *drain, const Row *row, const char *error)
{
	static Statement done = {"DELETE FROM openhouse.deletions WHERE id = $1"};
	static Statement put_off = {
		"UPDATE openhouse.deletions SET failures = failures + 1, last_error = $2, "
		"waits_from = $3 + make_interval(secs => least(2 ^ least(failures, 30), $4)) "
		"WHERE id = $1"};

	drain->last_id = row_int64(row, 0);
	drain->last_waits_from = DatumGetTimestampTz(row->values[1]);
	if (error == NULL)
		drain->deleted += query_run(&done, ARGS(arg_int64(drain->last_id)));
	else
		query_run(&put_off, ARGS(arg_int64(drain->last_id), arg_text(error),
								 arg_moment(current_cutoff()), arg_int64(MAX_BACK_OFF_SECONDS)));
}

/* False if there was nothing to do. */
static bool
drain_batch(Drain *drain)
{
	MemoryContext batch =
		AllocSetContextCreate(CurrentMemoryContext, "openhouse deletions", ALLOCSET_DEFAULT_SIZES);
	MemoryContext previous = MemoryContextSwitchTo(batch);
	List *rows = claim_batch(drain);
	bool found = rows != NIL;
	TimestampTz start = GetCurrentTimestamp();
	const Warehouse *warehouse = NULL;
	ListCell *cell;

	foreach (cell, rows)
	{
		CHECK_FOR_INTERRUPTS();
		settle(drain, lfirst(cell), try_to_delete(lfirst(cell), &warehouse));
		if (TimestampDifferenceExceeds(start, GetCurrentTimestamp(), BATCH_MS))
			break;
	}
	MemoryContextSwitchTo(previous);
	MemoryContextDelete(batch);
	return found;
}

static Drain
begin_drain(void)
{
	return (Drain){.cutoff = current_cutoff(), .last_waits_from = DT_NOBEGIN};
}

bool
deletions_drain_some(void)
{
	Drain drain = begin_drain();

	return drain_batch(&drain);
}

int64
deletions_process(void)
{
	Drain drain = begin_drain();

	require_administrator();
	PreventCommandIfReadOnly("oh_process_deletions()");
	if (!maintenance_may_run())
	{
		ereport(NOTICE, errmsg("nothing is deleted while the state of maintenance is \"%s\"",
							   maintenance_state()));
		return 0;
	}
	while (drain_batch(&drain))
		CHECK_FOR_INTERRUPTS();
	return drain.deleted;
}
