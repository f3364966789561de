/*
 * table_store.h
 *		What the operations on tables share.
 */
#ifndef OH_CATALOG_TABLE_STORE_H
#define OH_CATALOG_TABLE_STORE_H

#include "catalog/relation_store.h"
#include "iceberg/table_metadata.h"

static inline Placement
table_placement(const TableMetadata *table)
{
	return (Placement){table->location, table->properties};
}

extern StringInfo table_document(const char *head, const TableHistory *history,
								 bool referenced_only);

/* The relation's row must be locked. */
extern TableMetadata *table_read_locked(const CatalogRelation *relation);

/* Gives the relation its new head and file. */
extern LoadedRelation table_write(CatalogRelation *relation, const TableMetadata *table);

/* Queue those of the metadata files that are in the table's own folders for deletion. */
extern void table_release_files(const CatalogRelation *relation, const TableMetadata *table,
								const List *files);

#endif
