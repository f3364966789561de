/*
 * table_register.c
 *		Tables that enter and leave the catalog with their files: register and unregister.
 */
#include "postgres.h"

#include "catalog/purge.h"
#include "catalog/relation_access.h"
#include "catalog/history_rows.h"
#include "catalog/mirror.h"
#include "catalog/table_store.h"
#include "catalog/tables.h"

static List *
metadata_files(const CatalogRelation *relation, const TableMetadata *table)
{
	const History *log = &table->history.metadata_log;
	List *files = NIL;

	for (int i = 0; i < log->count; i++)
		files = lappend(files, unconstify(char *, metadata_log_entry_file(&log->entries[i])));
	return lappend(files, unconstify(char *, relation->metadata_location));
}

/* Points the relation at the file. */
static TableMetadata *
adopt_file(CatalogRelation *relation, const char *file)
{
	TableMetadata *table = table_metadata_from_json(relation_read_file(relation, file));

	relation_place(relation, table_placement(table), NULL);
	relation_keep_files(relation, metadata_files(relation, table));

	/* The file is not ours, so what it says in reserved properties does not count. */
	relation->traits.is_mirrored = false;
	mirror_refresh(relation, table);
	read_bridge_adopt(relation, table);
	table_set_head(relation, table);
	return table;
}

LoadedRelation
table_register(Ident ident, const char *metadata_location, bool overwrite)
{
	AuditNote note = {.operation = "REGISTER"};
	CatalogRelation *relation;
	TableMetadata *table;
	Draft draft = {0};

	relation = overwrite ? relation_open_if_there(KIND_TABLE, ident,
												  PRIV_UPDATE_TABLE_METADATA | PRIV_DELETE_TABLE)
						 : NULL;
	if (relation == NULL)
	{
		draft = relation_draft(KIND_TABLE, ident, false);
		relation = draft.relation;
	}
	table = adopt_file(relation, metadata_location);
	note.snapshot_id = table->current_snapshot_id;

	if (draft.relation != NULL)
	{
		relation->new_history = &table->history;
		relation_store(draft, &note);
	}
	else
	{
		history_rows_delete(relation->id);
		history_rows_store(relation->id, &table->history);
		relation_swap(relation, &note);
	}
	purge_inherit(relation, table);
	return (LoadedRelation){relation, table_document(relation->head, &table->history, false)};
}

LoadedRelation
table_unregister(Ident ident)
{
	const CatalogRelation *relation;
	TableHistory history;

	relation = relation_open(KIND_TABLE, ident, PRIV_GET_TABLE_METADATA | PRIV_DELETE_TABLE);
	history = history_rows_read(relation->id, NULL);
	dropped_release_heir(relation);
	relation_delete(relation, AUDIT_AS("UNREGISTER"));
	return (LoadedRelation){relation, table_document(relation->head, &history, false)};
}
