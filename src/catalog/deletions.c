/*
 * deletions.c
 *		The queue of files to delete once the transaction that let go of them has committed.
 *
 * A drain locks a row, deletes the file, and then deletes the row.  If it fails in between, the
 * next drain finds the file gone, which is no error.
 *
 * One worker serves every warehouse, and runs the other periodic jobs too.  So it gives up early on
 * a remote file, and after a failure there it leaves that warehouse alone for many times as long as
 * the failure took.
 */
#include "postgres.h"

#include "access/xact.h"
#include "access/xlog.h"
#include "catalog/pg_type.h"
#include "miscadmin.h"
#include "utils/memutils.h"
#include "utils/timeout.h"
#include "utils/timestamp.h"

#include "base/errors.h"
#include "base/subtransaction.h"
#include "catalog/deletions.h"
#include "catalog/maintenance.h"
#include "catalog/privileges.h"
#include "catalog/query.h"

/* A batch ends at either limit, so that slow storage does not keep rows locked for long. */
#define BATCH_FILES 500
#define BATCH_MS 1000

/* The wait after a failure doubles from one second up to this. */
#define MAX_BACK_OFF_SECONDS 3600

/* A place ends in a slash, and the next character is a zero. */
#define UNDER_PLACE "location >= $1 AND location < left($1, -1) || '0'"

#define WORKER_PATIENCE_MS 3000
#define REST_PER_FAILED_MS 20

/* A warehouse that is passed over for now. */
typedef struct Rest
{
	TimestampTz until;
	char warehouse[FLEXIBLE_ARRAY_MEMBER];
} Rest;

/* One pass over the files that were due at its start. */
typedef struct Drain
{
	TimestampTz cutoff;
	TimestampTz last_waits_from; /* with last_id, how far it has come */
	int64 last_id;
	int64 deleted;
	int patience_ms; /* with one remote file; 0 to leave that to the storage */
	List **rests;    /* of Rest */
	MemoryContext rests_context;
} Drain;

int deletion_delay;

static volatile sig_atomic_t out_of_patience;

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
	deletions_enqueue_later(warehouse, owner, files, 0);
}

void
deletions_enqueue_later(const Warehouse *warehouse, Ident owner, const List *files,
						int grace_seconds)
{
	static Statement insert = {
		"INSERT INTO openhouse.deletions (warehouse, ident, location, waits_from) "
		"SELECT $1, $2, unnest($3), clock_timestamp() + make_interval(secs => $4)"};
	List *locations = canonical_locations(files, warehouse);

	if (locations == NIL)
		return;
	warehouse_keep(warehouse);
	query_run(&insert,
			  ARGS(arg_text(warehouse->name), arg_ident(warehouse_qualify(warehouse, owner)),
				   arg_texts(locations), arg_int64(grace_seconds)));
}

static void
add_location(const Row *row, void *set)
{
	char *location = row_text(row, 0);

	strset_add(set, location);
	pfree(location);
}

StrSet *
deletions_under(const char *place)
{
	static Statement under = {"SELECT location FROM openhouse.deletions WHERE " UNDER_PLACE};
	StrSet *locations = strset_new();

	query_visit(&under, ARGS(arg_text(place)), add_location, locations);
	return locations;
}

bool
deletions_any_under(const char *place)
{
	static Statement any = {"SELECT FROM openhouse.deletions WHERE " UNDER_PLACE
							" ORDER BY location LIMIT 1"};

	return query_latest_row(&any, ARGS(arg_text(place))) != NULL;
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

static void
begin_rest(Drain *drain, const char *warehouse, TimestampTz failing_since)
{
	MemoryContext previous = MemoryContextSwitchTo(drain->rests_context);
	Rest *rest = palloc(offsetof(Rest, warehouse) + strlen(warehouse) + 1);
	TimestampTz now = GetCurrentTimestamp();

	rest->until = now + (now - failing_since) * REST_PER_FAILED_MS;
	memcpy(rest->warehouse, warehouse, strlen(warehouse) + 1);
	*drain->rests = lappend(*drain->rests, rest);
	MemoryContextSwitchTo(previous);
}

/* Forgets the rests that are over. */
static List *
resting_warehouses(Drain *drain)
{
	TimestampTz now = GetCurrentTimestamp();
	List *names = NIL;
	ListCell *cell;

	foreach (cell, *drain->rests)
	{
		Rest *rest = lfirst(cell);

		if (now < rest->until)
			names = lappend(names, rest->warehouse);
		else
		{
			*drain->rests = foreach_delete_current(*drain->rests, cell);
			pfree(rest);
		}
	}
	return names;
}

static List *
claim_batch(Drain *drain)
{
	static Statement claim = {"SELECT id, waits_from, warehouse, location FROM openhouse.deletions "
							  "WHERE (waits_from, id) > ($1, $2) AND waits_from <= $3 "
							  "AND queued_by IS DISTINCT FROM pg_current_xact_id_if_assigned() "
							  "AND warehouse = ANY (ARRAY(SELECT name FROM openhouse.warehouses "
							  "WHERE name <> ALL ($5))) "
							  "ORDER BY waits_from, id LIMIT $4 FOR UPDATE SKIP LOCKED"};
	List *rows =
		query_rows(&claim, ARGS(arg_moment(drain->last_waits_from), arg_int64(drain->last_id),
								arg_moment(drain->cutoff), arg_int64(BATCH_FILES),
								arg_texts(resting_warehouses(drain))));

	/*
	 * We can see an asynchronous commit that a crash would still undo.  Its record comes before
	 * those of our row locks.
	 */
	if (rows != NIL)
		XLogFlush(XactLastRecEnd);
	return rows;
}

static void
lose_patience(void)
{
	out_of_patience = true;
	QueryCancelPending = true;
	InterruptPending = true;
}

/* Cancels the deletion after this long, and sets out_of_patience. */
static void
delete_within(const Storage *storage, const char *location, int patience_ms)
{
	static TimeoutId timer = MAX_TIMEOUTS;

	if (timer == MAX_TIMEOUTS)
		timer = RegisterTimeout(USER_TIMEOUT, lose_patience);
	enable_timeout_after(timer, patience_ms);
	PG_TRY();
	{
		storage_delete_file(storage, location);
	}
	PG_FINALLY();
	{
		disable_timeout(timer, false);
		if (out_of_patience)
			QueryCancelPending = false;
	}
	PG_END_TRY();
}

typedef struct Attempt
{
	const Row *row;
	const Warehouse **warehouse; /* kept from one attempt to the next */
	int patience_ms;
} Attempt;

static void
attempt_deletion(void *argument)
{
	const Attempt *attempt = argument;
	const Warehouse **warehouse = attempt->warehouse;
	const char *location = row_text(attempt->row, 3);

	if (*warehouse == NULL || strcmp((*warehouse)->name, row_text(attempt->row, 2)) != 0)
		*warehouse = warehouse_get(row_text(attempt->row, 2));
	if (attempt->patience_ms > 0)
		delete_within(&(*warehouse)->storage, location, attempt->patience_ms);
	else
		storage_delete_file(&(*warehouse)->storage, location);
}

static bool
is_failure_to_delete(int sqlstate, void *argument)
{
	return sqlstate != ERRCODE_QUERY_CANCELED || out_of_patience;
}

/* Returns the error's message, or NULL. */
static const char *
try_to_delete(const Row *row, const Warehouse **warehouse, int patience_ms)
{
	Attempt attempt = {row, warehouse, patience_ms};
	const ErrorData *error;

	out_of_patience = false;
	error = subtransaction_try(attempt_deletion, is_failure_to_delete, &attempt);
	if (error == NULL)
		return NULL;
	if (error->sqlerrcode == ERRCODE_QUERY_CANCELED)
		return psprintf("storage did not answer within %d ms", patience_ms);
	return error->message;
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

/* False if the warehouse now rests, so that the batch must be chosen anew. */
static bool
drain_file(Drain *drain, const Row *row, const Warehouse **warehouse)
{
	bool remote = location_is_remote(row_text(row, 3));
	TimestampTz start = GetCurrentTimestamp();
	const char *error = try_to_delete(row, warehouse, remote ? drain->patience_ms : 0);

	settle(drain, row, error);
	if (error == NULL || !remote)
		return true;
	begin_rest(drain, row_text(row, 2), start);
	return false;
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
		if (!drain_file(drain, lfirst(cell), &warehouse) ||
			TimestampDifferenceExceeds(start, GetCurrentTimestamp(), BATCH_MS))
			break;
	}
	MemoryContextSwitchTo(previous);
	MemoryContextDelete(batch);
	return found;
}

static Drain
begin_drain(List **rests, MemoryContext rests_context, int patience_ms)
{
	return (Drain){.cutoff = current_cutoff(),
				   .last_waits_from = DT_NOBEGIN,
				   .patience_ms = patience_ms,
				   .rests = rests,
				   .rests_context = rests_context};
}

bool
deletions_drain_some(void)
{
	static List *rests;
	Drain drain = begin_drain(&rests, TopMemoryContext, WORKER_PATIENCE_MS);

	return drain_batch(&drain);
}

int64
deletions_process(void)
{
	List *rests = NIL;
	Drain drain = begin_drain(&rests, CurrentMemoryContext, 0);

	require_administrator();
	query_check_writable();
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
