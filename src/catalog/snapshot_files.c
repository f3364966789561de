/*
 * snapshot_files.c
 *		Opening a snapshot's manifest list and manifests, in the warehouse's storage.
 */
#include "postgres.h"

#include "utils/memutils.h"

#include "base/errors.h"
#include "base/util.h"
#include "catalog/places.h"
#include "catalog/snapshot_files.h"

/* How a file begins that Iceberg has encrypted. */
#define ENCRYPTED_MAGIC "AGS1"

/* A table that has moved, or has a "write.metadata.path", has files outside its own place. */
static void
check_readable(const CatalogRelation *table, const char *kind, const char *location)
{
	if (table->place != NULL && starts_with(place_of(location), table->place))
		return;
	if (place_is_inside_other(table, location))
		refuse(OH_FORBIDDEN, "%s \"%s\" is in the location of another table, view or warehouse",
			   kind, excerpt(location));
}

/* The content is in a new memory context. */
static Bytes
read_file(const CatalogRelation *table, const char *kind, const char *location,
		  MemoryContext *context)
{
	MemoryContext caller = CurrentMemoryContext;
	StringInfo content;

	*context = AllocSetContextCreate(caller, "openhouse snapshot file", ALLOCSET_SMALL_SIZES);
	MemoryContextSwitchTo(*context);
	check_readable(table, kind, location);
	content = storage_read_file(&table->warehouse->storage, location, MANIFEST_MAX_BYTES);
	MemoryContextSwitchTo(caller);

	if (content == NULL)
		refuse(OH_NO_FILE, "%s \"%s\" does not exist", kind, excerpt(location));
	if (starts_with(content->data, ENCRYPTED_MAGIC))
		refuse(OH_UNSUPPORTED, "%s \"%s\" is encrypted, and the catalog has no key", kind,
			   excerpt(location));
	return (Bytes){content->data, content->len};
}

List *
snapshot_manifests(const CatalogRelation *table, const IcebergSnapshot *snapshot)
{
	List *manifests = NIL;
	MemoryContext context;
	ListCell *cell;

	if (snapshot->manifest_list != NULL)
	{
		Bytes content = read_file(table, "manifest list", snapshot->manifest_list, &context);

		manifests = manifest_list_read(content, snapshot->manifest_list);
		MemoryContextDelete(context);
		return manifests;
	}
	foreach (cell, snapshot->manifests)
	{
		Bytes content = read_file(table, "manifest", lfirst(cell), &context);

		manifests =
			lappend(manifests, manifest_describe(content, lfirst(cell), snapshot->snapshot_id));
		MemoryContextDelete(context);
	}
	return manifests;
}

ManifestReader *
snapshot_open_manifest(const CatalogRelation *table, const ManifestFile *manifest,
					   const ManifestProjection *projection)
{
	MemoryContext context;
	Bytes content = read_file(table, "manifest", manifest->manifest_path, &context);
	ManifestReader *reader = manifest_open(content, manifest, projection);

	manifest_adopt(reader, context);
	return reader;
}
