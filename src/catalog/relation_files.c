/*
 * relation_files.c
 *		Where a table or view keeps its files, and writing its metadata there.
 */
#include "postgres.h"

#include "base/gzip.h"
#include "base/util.h"
#include "catalog/relation_files.h"
#include "iceberg/metadata_file.h"

/* Names in a default location are there for people.  The UUID is what makes it unique. */
#define FOLDER_NAME_BYTES 48
#define FOLDER_LEVELS 4

static bool
is_safe_in_path(char c)
{
	return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') || c == '_' ||
		   c == '-';
}

static void
append_folder(StringInfo path, const char *name)
{
	if (path->len == 0 || path->data[path->len - 1] != '/')
		appendStringInfoChar(path, '/');
	for (int i = 0; i < FOLDER_NAME_BYTES && name[i] != '\0'; i++)
		appendStringInfoChar(path, is_safe_in_path(name[i]) ? name[i] : '_');
}

char *
default_location(const Namespace *parent, const char *name, const char *uuid)
{
	const char *chosen = strmap_get(parent->properties, NAMESPACE_LOCATION);
	StringInfo path = makeStringInfo();

	if (chosen != NULL)
		appendStringInfoString(path, chosen);
	else
	{
		appendStringInfoString(path, parent->warehouse->location);
		for (int i = 0; i < Min(list_length(parent->ident.levels), FOLDER_LEVELS); i++)
			append_folder(path, list_nth(parent->ident.levels, i));
	}
	append_folder(path, name);
	appendStringInfo(path, "-%s", uuid);
	return path->data;
}

/* write.data.path and its kin, but not a setting for a column that is called "path". */
static bool
is_path_property(const char *key)
{
	const char *second_dot;

	if (!starts_with(key, "write."))
		return false;
	second_dot = strchr(key + strlen("write."), '.');
	return second_dot != NULL && strcmp(second_dot, ".path") == 0;
}

static void
check_if_new(const Warehouse *warehouse, const char *location, const char *before)
{
	if (before == NULL || strcmp(location, before) != 0)
		storage_check_location(&warehouse->storage, location);
}

void
check_placement(const Warehouse *warehouse, Placement placement, const Placement *before)
{
	ListCell *cell;

	check_if_new(warehouse, placement.location, before ? before->location : NULL);
	foreach (cell, strmap_entries(placement.properties))
	{
		const StrMapEntry *property = lfirst(cell);

		if (is_path_property(property->key))
			check_if_new(warehouse, property->value,
						 before ? strmap_get(before->properties, property->key) : NULL);
	}
}

static char *
folder_of(const char *file)
{
	const char *slash = strrchr(file, '/');

	return pnstrdup(file, slash == NULL ? 0 : slash - file);
}

void
write_metadata_file(CatalogRelation *relation, Placement placement, const StringInfoData *metadata)
{
	const char *file = metadata_file_name(placement.location, placement.properties,
										  relation->metadata_location, relation->kind == KIND_VIEW);

	/* The folder may be one that an engine has made, and not synced. */
	if (relation->metadata_location == NULL ||
		strcmp(folder_of(file), folder_of(relation->metadata_location)) != 0)
		storage_make_folder(&relation->warehouse->storage, folder_of(file));
	if (metadata_file_is_gzip(file))
		metadata = gzip_compress(metadata->data, metadata->len);
	storage_create_file(&relation->warehouse->storage, file, metadata->data, metadata->len);
	relation->metadata_location = file;
}
