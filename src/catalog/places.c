/*
 * places.c
 *		No two tables or views have overlapping locations.
 *
 * A place is a canonical location with a slash at its end.  Since none is a prefix of another, only
 * the nearest one on each side of a new place can overlap it.
 *
 * A claim locks its place exclusively and each folder above it in share mode, and then looks.  So
 * claims wait for each other only if they overlap.
 */
#include "postgres.h"

#include "access/xact.h"

#include "base/errors.h"
#include "base/util.h"
#include "catalog/locks.h"
#include "catalog/places.h"

/*
 * Past this many locks a transaction takes one on the whole bucket or file system, lest it fill the
 * lock table.  One on every place would wait for the creates in a bucket that hangs.
 */
#define MAX_PLACE_LOCKS 256

#define OTHERS_PLACES                                                                              \
	"SELECT place, ident, id, namespace_id FROM openhouse.relations WHERE id <> $2 "

char *
place_of(const char *location)
{
	char *canonical = location_canonical(location);

	return ends_with(canonical, "/") ? canonical : psprintf("%s/", canonical);
}

void
place_lock(const char *place)
{
	static FullTransactionId counted_for;
	static int locks;
	int length = (int) strlen(place);

	if (!FullTransactionIdEquals(counted_for, GetTopFullTransactionId()))
		locks = 0;
	counted_for = GetTopFullTransactionId();

	if (locks >= MAX_PLACE_LOCKS)
	{
		const char *bucket = strstr(place, "://") + strlen("://");

		lock_name(LOCK_SPACE_PLACES, place, (int) (strchr(bucket, '/') + 1 - place), ExclusiveLock);
		return;
	}
	for (int end = 0; end <= length; end++)
		if (end == 0 || place[end - 1] == '/')
			locks +=
				lock_name(LOCK_SPACE_PLACES, place, end, end < length ? ShareLock : ExclusiveLock);
}

static Row *
neighbour(Statement *side, const CatalogRelation *relation, const char *place)
{
	return query_latest_row(side, ARGS(arg_text(place), arg_int64(relation->id)));
}

static void
refuse_overlap(const CatalogRelation *relation, const char *location, const Row *other)
{
	const CatalogRelation *holder = relation_find(relation->warehouse, relation->ident, NULL);
	Securable owner = {SECURABLE_TABLE, row_int64(other, 2), row_int64(other, 3),
					   row_ident(other, 1)};

	/* Of two creates that race for a name and a place, the loser should hear about the name. */
	if (holder != NULL && holder->id != relation->id)
		relation_refuse_name(relation->kind, holder);
	refuse(OH_INVALID, "location \"%s\" overlaps that of %s", excerpt(location),
		   is_visible(owner) ? ident_dotted(owner.ident) : "another table or view");
}

/* The other relation in whose place this one lies, or NULL. */
static Row *
enclosing(const CatalogRelation *relation, const char *place)
{
	static Statement before = {OTHERS_PLACES "AND place <= $1 ORDER BY place DESC LIMIT 1"};
	Row *other = neighbour(&before, relation, place);

	return other != NULL && starts_with(place, row_text(other, 0)) ? other : NULL;
}

bool
place_is_inside_other(const CatalogRelation *relation, const char *location)
{
	return enclosing(relation, place_of(location)) != NULL ||
		   warehouse_trespassed(relation->warehouse, location) != NULL;
}

void
place_check_not_inside_other(const CatalogRelation *relation, const char *location)
{
	const Row *other = enclosing(relation, place_of(location));
	const Warehouse *trespassed = warehouse_trespassed(relation->warehouse, location);

	if (trespassed != NULL)
		warehouse_refuse_overlap(location, trespassed);
	if (other != NULL)
		refuse_overlap(relation, location, other);
}

/* The other relation that lies in this place, or NULL. */
static Row *
enclosed(const CatalogRelation *relation, const char *place)
{
	static Statement after = {OTHERS_PLACES "AND place > $1 ORDER BY place LIMIT 1"};
	Row *other = neighbour(&after, relation, place);

	return other != NULL && starts_with(row_text(other, 0), place) ? other : NULL;
}

bool
place_is_taken(const char *place)
{
	const CatalogRelation none = {0};

	return enclosing(&none, place) != NULL || enclosed(&none, place) != NULL;
}

void
place_check_free(const CatalogRelation *relation, const char *location)
{
	const char *place = place_of(location);
	const Row *other;

	if (strcmp(place, place_of(relation->warehouse->location)) == 0)
		refuse(OH_INVALID, "location \"%s\" is the whole warehouse, not a folder in it",
			   excerpt(location));
	place_check_not_inside_other(relation, location);
	other = enclosed(relation, place);
	if (other != NULL)
		refuse_overlap(relation, location, other);
}

void
place_claim(CatalogRelation *relation, const char *location)
{
	const char *place = place_of(location);

	place_lock(place);
	place_check_free(relation, location);
	relation->new_place = place;
}
