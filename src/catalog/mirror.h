/*
 * mirror.h
 *		The reserved table properties: "policies", and all that begin with "openhouse.".
 *
 * OpenHouse's clients look for a table's traits in its metadata file.  The registry is the truth.
 * Each write takes the reserved properties out and, if the table is mirrored, puts them in afresh,
 * so no commit can forge one.
 */
#ifndef OH_CATALOG_MIRROR_H
#define OH_CATALOG_MIRROR_H

#include "catalog/relations.h"
#include "iceberg/table_metadata.h"

/* What stands for the previous file of a new table. */
#define INITIAL_VERSION "INITIAL_VERSION"

/* The setting openhouse.cluster_name. */
extern char *cluster_name_setting;

extern bool is_reserved_property(const char *key);

/* The reserved properties that the table has, or would have if it were mirrored. */
extern StrMap *mirror_of(const CatalogRelation *relation, const TableMetadata *table);

/* Refuse a reserved property that a commit has added or changed. */
extern void mirror_check_unchanged(const StrMap *before, const StrMap *after);

/* Bring the properties in line with the registry. */
extern void mirror_refresh(const CatalogRelation *relation, TableMetadata *table);

#endif
