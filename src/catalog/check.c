/*
 * check.c
 *		Checking that storage has the files that the catalog points at.
 *
 * A Reachable gives up at the first manifest that it cannot read, as it must for those who delete
 * files.  Here each file is read in a subtransaction of its own, and the walk goes on.  Files that
 * need not be read are looked for in listings, which take one request for a thousand of them.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "utils/memutils.h"
#include "utils/snapmgr.h"

#include "base/errors.h"
#include "base/strset.h"
#include "base/subtransaction.h"
#include "base/util.h"
#include "catalog/check.h"
#include "catalog/history_rows.h"
#include "catalog/reachable.h"
#include "catalog/relation_access.h"
#include "catalog/relation_store.h"
#include "catalog/snapshot_files.h"

/* The check of one table or view. */
typedef struct Check
{
	FindingVisitor visit;
	void *argument;
	const Warehouse *home; /* the session's warehouse, or NULL */
	const CatalogRelation *relation;
	TableHistory history;
	StrSet *read;     /* manifest lists and manifests */
	StrSet *sought;   /* the other files */
	StrSet *tried;    /* folders */
	StrSet *listed;   /* those of them that could be listed */
	StrSet *existing; /* the files in those */
} Check;

/* A file or folder in hand, and the argument of each Step. */
typedef struct Subject
{
	Check *check;
	const char *kind;
	const char *location;
	const void *detail;
} Subject;

static void
report(const Subject *subject, bool missing, const char *problem)
{
	const Check *check = subject->check;
	Ident ident = check->relation->ident;

	if (check->home != NULL && check->home->id == check->relation->warehouse->id)
		ident.warehouse = NULL;
	check->visit(&(Finding){ident, subject->kind, subject->location, missing, problem},
				 check->argument);
}

/* A cancel, a conflict with recovery or a lack of memory says nothing about the file. */
static bool
is_about_file(int sqlstate, void *argument)
{
	int category = ERRCODE_TO_CATEGORY(sqlstate);

	return category != ERRCODE_OPERATOR_INTERVENTION && category != ERRCODE_TRANSACTION_ROLLBACK &&
		   category != ERRCODE_INSUFFICIENT_RESOURCES;
}

/* Reports the step's failure, and frees what it allocated. */
static void
attempt(Step step, Subject subject)
{
	MemoryContext context =
		AllocSetContextCreate(CurrentMemoryContext, "openhouse check step", ALLOCSET_DEFAULT_SIZES);
	MemoryContext previous = MemoryContextSwitchTo(context);
	const ErrorData *error;

	CHECK_FOR_INTERRUPTS();
	error = subtransaction_try(step, is_about_file, &subject);
	if (error != NULL)
		report(&subject, error->sqlerrcode == OH_NO_FILE, error_text(error));
	MemoryContextSwitchTo(previous);
	MemoryContextDelete(context);
}

static void
note_existing(const StoredFile *file, void *argument)
{
	strset_add(argument, file->location);
}

static void
list_folder(void *argument)
{
	const Subject *folder = argument;
	Check *check = folder->check;

	storage_list_files(&check->relation->warehouse->storage, folder->location, note_existing,
					   check->existing);
	strset_add(check->listed, folder->location);
}

/* One listing serves for all in the table's own location. */
static char *
folder_to_list(const CatalogRelation *relation, const char *location)
{
	if (starts_with(location, relation->place))
		return pnstrdup(relation->place, strlen(relation->place) - 1);
	return pnstrdup(location, strrchr(location, '/') - location);
}

static void
seek_file(Check *check, const char *kind, const char *path)
{
	const char *location = location_try_canonical(path);
	const char *folder;

	if (!strset_add(check->sought, location != NULL ? location : path))
		return;
	if (location == NULL)
	{
		report(&(Subject){check, kind, path}, false, "not a location that the catalog can reach");
		return;
	}
	folder = folder_to_list(check->relation, location);
	if (strset_add(check->tried, folder))
		attempt(list_folder, (Subject){check, "folder", folder});
	if (strset_contains(check->listed, folder) && !strset_contains(check->existing, location))
		report(&(Subject){check, kind, path}, true, "file does not exist");
}

static void
check_manifest(void *argument)
{
	const Subject *manifest = argument;
	ManifestReader *reader = snapshot_open_manifest(manifest->check->relation, manifest->detail,
													&(ManifestProjection){0});
	MemoryContext per_file =
		AllocSetContextCreate(CurrentMemoryContext, "openhouse file", ALLOCSET_DEFAULT_SIZES);
	const ManifestEntry *entry;

	while ((entry = manifest_next(reader)) != NULL)
	{
		MemoryContext previous = MemoryContextSwitchTo(per_file);

		CHECK_FOR_INTERRUPTS();
		seek_file(manifest->check, entry->data_file.content == CONTENT_DATA ? "data" : "deletes",
				  entry->data_file.file_path);
		MemoryContextSwitchTo(previous);
		MemoryContextReset(per_file);
	}
	manifest_close(reader);
}

static void
check_manifest_list(void *argument)
{
	Subject *list = argument;
	Check *check = list->check;
	const HistoryEntry *entry = list->detail;
	const IcebergSnapshot *snapshot =
		snapshot_parse(json_parse(entry->json, entry->length, "snapshot"));
	List *manifests;
	ListCell *cell;

	list->location = snapshot->manifest_list;
	if (list->location != NULL && !strset_add(check->read, list->location))
		return;
	manifests = snapshot_manifests(check->relation, snapshot);
	foreach (cell, manifests)
	{
		const ManifestFile *manifest = lfirst(cell);

		if (strset_add(check->read, manifest->manifest_path))
			attempt(check_manifest,
					(Subject){check, "manifest", manifest->manifest_path, manifest});
	}
}

static void
seek_statistics(const char *location, FileKind kind, void *argument)
{
	seek_file(argument, "statistics", location);
}

static void
check_statistics(void *argument)
{
	Check *check = ((Subject *) argument)->check;
	Reachable *set = reachable_new();

	reachable_set_visitor(set, seek_statistics, check);
	reachable_add_statistics(set, table_metadata_skim_head(check->relation->head, check->history));
}

static void
check_metadata(void *argument)
{
	const Subject *file = argument;

	relation_parse_file(file->check->relation, file->location);
}

static void
check_snapshots(Check *check)
{
	const History *snapshots = &check->history.snapshots;

	check->read = strset_new();
	check->sought = strset_new();
	check->tried = strset_new();
	check->listed = strset_new();
	check->existing = strset_new();
	for (int i = 0; i < snapshots->count; i++)
		attempt(check_manifest_list,
				(Subject){check, "manifest list", NULL, &snapshots->entries[i]});
	attempt(check_statistics, (Subject){check, "statistics"});
}

/* One that has been dropped meanwhile is passed over. */
static void
check_relation(Check check, int64 id, const char *warehouse_name, bool deep)
{
	static Statement select = {"SELECT " RELATION_COLUMNS
							   " FROM openhouse.relations WHERE id = $1"};
	const Warehouse *warehouse = warehouse_find(warehouse_name);
	Snapshot snapshot = query_snapshot();
	const Row *row = query_row(&select, ARGS_AT(snapshot, arg_int64(id)));

	if (deep)
		check.history = history_rows_read(id, snapshot);
	UnregisterSnapshot(snapshot);
	if (row == NULL || warehouse == NULL)
		return;

	check.relation = relation_from_row(row, warehouse);
	attempt(check_metadata, (Subject){&check, "metadata", check.relation->metadata_location});
	if (deep && check.relation->kind == KIND_TABLE)
		check_snapshots(&check);
}

/* Rows of id and warehouse.  A name may be both a table's and a namespace's; see ident_key(). */
static List *
relations_within(const Ident *scope)
{
#define RELATIONS(where)                                                                           \
	"SELECT id, warehouse FROM openhouse.relations " where " ORDER BY warehouse, key"
	static Statement all = {RELATIONS("")};
	static Statement in_warehouse = {RELATIONS("WHERE warehouse = $1")};
	static Statement below = {RELATIONS("WHERE warehouse = $1 AND key >= $2 AND key < $2 || ' '")};
	QueryArg warehouse;
	List *rows;

	if (scope == NULL)
		return query_rows(&all, NO_ARGS);
	warehouse = arg_text(warehouse_get(scope->warehouse)->name);
	if (scope->levels == NIL)
		return query_rows(&in_warehouse, ARGS(warehouse));
	rows = query_rows(&below, ARGS(warehouse, arg_text(ident_key(*scope))));

	/* A misspelled name must not pass for a sound table. */
	if (rows == NIL)
		securable_get(*scope, NULL);
	return rows;
}

void
catalog_check(const Ident *scope, bool deep, FindingVisitor visit, void *argument)
{
	Check check = {visit, argument};
	MemoryContext per_relation;
	List *rows;
	ListCell *cell;

	require_administrator();
	check.home = warehouse_find(NULL);
	rows = relations_within(scope);
	per_relation =
		AllocSetContextCreate(CurrentMemoryContext, "openhouse check", ALLOCSET_DEFAULT_SIZES);
	foreach (cell, rows)
	{
		MemoryContext previous = MemoryContextSwitchTo(per_relation);

		check_relation(check, row_int64(lfirst(cell), 0), row_text(lfirst(cell), 1), deep);
		MemoryContextSwitchTo(previous);
		MemoryContextReset(per_relation);
	}
	MemoryContextDelete(per_relation);
}
