/*
 * reachable.c
 *		The set of files that a table's metadata, or some of its snapshots, reach.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "utils/memutils.h"
#include "utils/timestamp.h"

#include "base/strset.h"
#include "catalog/dropped.h"
#include "catalog/reachable.h"
#include "catalog/snapshot_files.h"

#define PROGRESS_INTERVAL_MS 5000

struct Reachable
{
	const Reachable *base; /* or NULL */
	StrSet *files;
	StrSet *lists_read; /* apart from files: being named as a data file must not hide a manifest */
	StrSet *manifests_read;
	ReachVisitor visit;
	void *argument;
	MemoryContext per_snapshot;
	MemoryContext per_file;
	int64 file_count;
	int64 manifest_count;
	TimestampTz reported_at;
};

Reachable *
reachable_new(void)
{
	Reachable *set = palloc0(sizeof(Reachable));

	set->files = strset_new();
	set->lists_read = strset_new();
	set->manifests_read = strset_new();
	set->per_snapshot =
		AllocSetContextCreate(CurrentMemoryContext, "openhouse snapshot", ALLOCSET_DEFAULT_SIZES);
	set->per_file =
		AllocSetContextCreate(CurrentMemoryContext, "openhouse file", ALLOCSET_DEFAULT_SIZES);
	set->reported_at = GetCurrentTimestamp();
	return set;
}

Reachable *
reachable_new_beyond(const Reachable *base)
{
	Reachable *set = reachable_new();

	set->base = base;
	return set;
}

void
reachable_set_visitor(Reachable *set, ReachVisitor visit, void *argument)
{
	set->visit = visit;
	set->argument = argument;
}

static void
add_file(Reachable *set, const char *path, FileKind kind)
{
	MemoryContext previous = MemoryContextSwitchTo(set->per_file);
	const char *location = location_canonical(path);

	CHECK_FOR_INTERRUPTS();
	if ((set->base == NULL || !reachable_contains(set->base, location)) &&
		strset_add(set->files, location))
	{
		set->file_count++;
		if (set->visit != NULL)
			set->visit(location, kind, set->argument);
	}
	MemoryContextSwitchTo(previous);
	MemoryContextReset(set->per_file);
}

static void
report_progress(Reachable *set)
{
	TimestampTz now = GetCurrentTimestamp();

	if (!TimestampDifferenceExceeds(set->reported_at, now, PROGRESS_INTERVAL_MS))
		return;
	set->reported_at = now;
	ereport(NOTICE, errmsg("read %lld manifests so far, and found %lld files",
						   (long long) set->manifest_count, (long long) set->file_count));
}

static FileKind
kind_of(const DataFile *file)
{
	if (file->content == CONTENT_DATA)
		return FILE_DATA;
	return file->content == CONTENT_POSITION_DELETES ? FILE_POSITION_DELETES
													 : FILE_EQUALITY_DELETES;
}

static void
add_manifest(Reachable *set, const CatalogRelation *relation, const ManifestFile *manifest)
{
	ManifestReader *reader;
	const ManifestEntry *entry;

	if ((set->base != NULL &&
		 strset_contains(set->base->manifests_read, manifest->manifest_path)) ||
		!strset_add(set->manifests_read, manifest->manifest_path))
		return;
	reader = snapshot_open_manifest(relation, manifest, &(ManifestProjection){0});
	while ((entry = manifest_next(reader)) != NULL)
		add_file(set, entry->data_file.file_path, kind_of(&entry->data_file));
	manifest_close(reader);
	add_file(set, manifest->manifest_path, FILE_MANIFEST);
	set->manifest_count++;
	report_progress(set);
}

static void
add_manifests(Reachable *set, const CatalogRelation *relation, const IcebergSnapshot *snapshot)
{
	const char *list = snapshot->manifest_list;
	List *manifests;
	ListCell *cell;

	if (list != NULL && !strset_add(set->lists_read, list))
		return;
	manifests = snapshot_manifests(relation, snapshot);
	foreach (cell, manifests)
		add_manifest(set, relation, lfirst(cell));
	if (list != NULL)
		add_file(set, list, FILE_MANIFEST_LIST);
}

/* The text may be NULL. */
static void
add_statistics_file(Reachable *set, const char *text)
{
	if (text != NULL)
		add_file(set, json_get_string(json_parse_string(text, "statistics"), "statistics-path"),
				 FILE_STATISTICS);
}

void
reachable_add_snapshot(Reachable *set, const CatalogRelation *relation, const TableMetadata *table,
					   const HistoryEntry *snapshot)
{
	MemoryContext previous = MemoryContextSwitchTo(set->per_snapshot);
	const char *id = psprintf(INT64_FORMAT, snapshot->snapshot_id);

	add_manifests(set, relation,
				  snapshot_parse(json_parse(snapshot->json, snapshot->length, "snapshot")));
	add_statistics_file(set, strmap_get(table->statistics, id));
	add_statistics_file(set, strmap_get(table->partition_statistics, id));
	MemoryContextSwitchTo(previous);
	MemoryContextReset(set->per_snapshot);
}

void
reachable_add_statistics(Reachable *set, const TableMetadata *table)
{
	List *entries =
		list_concat(strmap_entries(table->statistics), strmap_entries(table->partition_statistics));
	ListCell *cell;

	foreach (cell, entries)
		add_statistics_file(set, ((StrMapEntry *) lfirst(cell))->value);
}

void
reachable_add_table(Reachable *set, const CatalogRelation *relation, const TableMetadata *table)
{
	const TableHistory *history = &table->history;

	for (int i = 0; i < history->snapshots.count; i++)
		reachable_add_snapshot(set, relation, table, &history->snapshots.entries[i]);
	reachable_add_statistics(set, table);
	for (int i = 0; i < history->metadata_log.count; i++)
		add_file(set, metadata_log_entry_file(&history->metadata_log.entries[i]), FILE_METADATA);
	add_file(set, relation->metadata_location, FILE_METADATA);
}

void
reachable_add_neighbours(Reachable *set, const CatalogRelation *relation)
{
	List *neighbours = table_neighbours(relation);
	ListCell *cell;

	foreach (cell, neighbours)
	{
		const TableUse *use = lfirst(cell);

		reachable_add_table(set, use->relation, use->table);
	}
}

bool
reachable_contains(const Reachable *set, const char *canonical_location)
{
	return strset_contains(set->files, canonical_location);
}
