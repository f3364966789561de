/*
 * relation_files.h
 *		Where a table or view keeps its files, and writing its metadata there.
 */
#ifndef OH_CATALOG_RELATION_FILES_H
#define OH_CATALOG_RELATION_FILES_H

#include "catalog/relations.h"

/* What in a relation's metadata decides where files go. */
typedef struct Placement
{
	const char *location;
	const StrMap *properties;
} Placement;

extern char *default_location(const Namespace *parent, const char *name, const char *uuid);

/* Refuse a location or write.*.path outside the warehouse, unless "before" has it too. */
extern void check_placement(const Warehouse *warehouse, Placement placement,
							const Placement *before);

/* Write the relation's next metadata file durably, and set its metadata_location to that. */
extern void write_metadata_file(CatalogRelation *relation, Placement placement,
								const StringInfoData *metadata);

#endif
