/*
 * table_store.c
 *		What the operations on tables share.
 */
#include "postgres.h"

#include "catalog/deletions.h"
#include "catalog/history_rows.h"
#include "catalog/places.h"
#include "catalog/table_store.h"

StringInfo
table_document(const char *head, const TableHistory *history, bool referenced_only)
{
	StringInfo out = makeStringInfo();

	table_metadata_write(out, NULL, head, history, referenced_only);
	return out;
}

TableMetadata *
table_read_locked(const CatalogRelation *relation)
{
	return table_metadata_from_head(relation->head, history_rows_read(relation->id, NULL));
}

LoadedRelation
table_write(CatalogRelation *relation, const TableMetadata *table)
{
	StringInfo metadata;

	relation->head = table_metadata_head(table);
	metadata = table_document(relation->head, &table->history, false);
	relation_write_file(relation, table_placement(table), metadata);
	return (LoadedRelation){relation, metadata};
}

static bool
is_in_folder(const char *file, const char *folder)
{
	const char *canonical = location_try_canonical(file);

	return folder != NULL && canonical != NULL &&
		   location_within(canonical, location_canonical(folder));
}

/*
 * The log of a registered table is whatever its file said, and may name anybody's files.  Unlike
 * the location, write.metadata.path is not the table's alone: others may have their places in it.
 */
void
table_release_files(const CatalogRelation *relation, const TableMetadata *table, const List *files)
{
	const char *metadata_path = strmap_get(table->properties, "write.metadata.path");
	List *own = NIL;
	ListCell *cell;

	foreach (cell, files)
		if (is_in_folder(lfirst(cell), table->location) ||
			(is_in_folder(lfirst(cell), metadata_path) &&
			 !place_is_inside_other(relation, lfirst(cell))))
			own = lappend(own, lfirst(cell));
	if (own != NIL)
		deletions_enqueue(relation->warehouse, relation->ident, own);
}
