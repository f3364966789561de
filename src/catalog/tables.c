/*
 * tables.c
 *		Creating, loading and committing to tables.
 *
 * The file is durable before any row points at it, and the rows commit with the caller's
 * transaction.  A commit holds the table's row lock throughout, so requirements are checked against
 * the very state that is replaced.
 */
#include "postgres.h"

#include "utils/snapmgr.h"

#include "base/errors.h"
#include "base/util.h"
#include "catalog/history_rows.h"
#include "catalog/privileges.h"
#include "catalog/relation_files.h"
#include "catalog/tables.h"
#include "iceberg/table_commit.h"

static Placement
placement_of(const TableMetadata *table)
{
	return (Placement){table->location, table->properties};
}

static StringInfo
document(const char *head, const TableHistory *history, bool referenced_only)
{
	StringInfo out = makeStringInfo();

	table_metadata_write(out, NULL, head, history, referenced_only);
	return out;
}

/* Gives the relation its new head and file. */
static LoadedRelation
write_table(CatalogRelation *relation, const TableMetadata *table)
{
	StringInfo metadata;

	relation->head = table_metadata_head(table);
	metadata = document(relation->head, &table->history, false);
	write_metadata_file(relation, placement_of(table), metadata);
	return (LoadedRelation){relation, metadata};
}

static AuditNote
note_of(const char *operation, const TableMetadata *table, const TableChange *change)
{
	return (AuditNote){
		.operation = operation,
		.snapshot_id = change->branch ? change->branch_snapshot_id : table->current_snapshot_id,
		.branch_ref_name = change->branch,
		.moved_branches = change->moved_branches,
	};
}

/* A staged commit that finds a table has lost a race, which is its requirement's to report. */
static void
check_name_is_free(const Namespace *parent, Ident ident, const Json *requirements)
{
	const CatalogRelation *holder = relation_find(parent->warehouse, ident, NULL);

	if (holder == NULL)
		return;
	if (holder->kind == KIND_TABLE && requirements != NULL)
		table_requirements_check(table_metadata_from_head(holder->head, (TableHistory){0}),
								 requirements);
	relation_refuse_name(KIND_TABLE, holder);
}

static const Namespace *
parent_of_new_table(Ident ident, const Json *requirements)
{
	const Namespace *parent;

	require_administrator();
	parent = namespace_keep(warehouse_get(ident.warehouse), relation_namespace(ident));
	check_name_is_free(parent, ident, requirements);
	return parent;
}

static LoadedRelation
insert_table(const Namespace *parent, const char *name, TableMetadata *table,
			 const Json *requirements, const AuditNote *note)
{
	CatalogRelation *relation = palloc0(sizeof(CatalogRelation));
	LoadedRelation result;

	relation->kind = KIND_TABLE;
	relation->warehouse = parent->warehouse;
	relation->ident = ident_child(parent->ident, name);
	check_placement(parent->warehouse, placement_of(table), NULL);
	result = write_table(relation, table);

	/* Goes round again only if whatever took the name has gone already. */
	while (!relation_insert(relation, parent, note))
		check_name_is_free(parent, relation->ident, requirements);
	history_rows_store(relation->id, &table->history);
	return result;
}

static TableMetadata *
define_table(const Namespace *parent, const char *name, TableDefinition definition)
{
	definition.table_uuid = random_uuid();
	if (definition.location == NULL)
		definition.location = default_location(parent, name, definition.table_uuid);
	return table_metadata_create(&definition);
}

LoadedRelation
table_create(Ident ident, TableDefinition definition)
{
	const Namespace *parent = parent_of_new_table(ident, NULL);

	return insert_table(parent, ident_name(ident),
						define_table(parent, ident_name(ident), definition), NULL,
						AUDIT_AS("CREATE"));
}

LoadedRelation
table_stage(Ident ident, TableDefinition definition)
{
	const Namespace *parent = parent_of_new_table(ident, NULL);
	const TableMetadata *table;

	definition.staged = true;
	table = define_table(parent, ident_name(ident), definition);
	check_placement(parent->warehouse, placement_of(table), NULL);

	/* DuckDB writes manifests there without making the folder. */
	storage_make_folder(&parent->warehouse->storage, psprintf("%s/metadata", table->location));
	return (LoadedRelation){NULL, document(table_metadata_head(table), &table->history, false)};
}

LoadedRelation
table_load(Ident ident, bool referenced_only)
{
	const CatalogRelation *relation;
	TableHistory history;
	Snapshot snapshot;

	require_administrator();
	snapshot = query_snapshot();
	relation = relation_get(KIND_TABLE, ident, snapshot);
	relation_check_file(relation);
	history = history_rows_read(relation->id, snapshot);
	UnregisterSnapshot(snapshot);
	return (LoadedRelation){relation, document(relation->head, &history, referenced_only)};
}

static LoadedRelation
commit_new_table(const TableCommit *commit)
{
	const Namespace *parent = parent_of_new_table(commit->ident, commit->requirements);
	const char *name = ident_name(commit->ident);
	const char *uuid = random_uuid();
	TableChange change;
	TableMetadata *table;
	AuditNote note;

	if (commit->expected_version.present)
		refuse(OH_INVALID, "a commit with assert-create cannot expect a version");
	table = table_metadata_from_updates(commit->updates, uuid, default_location(parent, name, uuid),
										&change);
	note = note_of("STAGED_COMMIT", table, &change);
	return insert_table(parent, name, table, commit->requirements, &note);
}

static void
check_version(const CatalogRelation *relation, OptionalInt64 expected)
{
	if (expected.present && expected.value != relation->version)
		refuse(OH_CONFLICT, "table %s is at version " INT64_FORMAT ", not " INT64_FORMAT,
			   ident_dotted(relation->ident), relation->version, expected.value);
}

static LoadedRelation
commit_to_table(CatalogRelation *relation, const TableCommit *commit)
{
	TableMetadata *table;
	Placement before;
	TableChange change;
	LoadedRelation result;
	AuditNote note;

	check_version(relation, commit->expected_version);
	table = table_metadata_from_head(relation->head, history_rows_read(relation->id, NULL));
	table_requirements_check(table, commit->requirements);

	before = (Placement){table->location, strmap_copy(table->properties)};
	change = table_metadata_update(table, commit->updates, relation->metadata_location);
	if (!change.changed)
		return (LoadedRelation){relation, document(relation->head, &table->history, false)};
	check_placement(relation->warehouse, placement_of(table), &before);

	result = write_table(relation, table);
	history_rows_store(relation->id, &table->history);
	note = note_of(change.touches_snapshots ? "COMMIT" : "UPDATE", table, &change);
	relation_swap(relation, &note);
	return result;
}

LoadedRelation
table_commit(const TableCommit *commit)
{
	require_administrator();
	if (table_requirements_create(commit->requirements))
		return commit_new_table(commit);
	return commit_to_table(relation_lock(KIND_TABLE, commit->ident), commit);
}
