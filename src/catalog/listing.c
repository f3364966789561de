/*
 * listing.c
 *		Lists cut by position, with their totals.
 */
#include "postgres.h"

#include "utils/snapmgr.h"

#include "catalog/listing.h"
#include "catalog/privileges.h"
#include "catalog/query.h"

/* Every statement takes the arguments that choose its rows, and then these two. */
#define SLICE_ARGS(slice)                                                                          \
	arg_int64((slice).offset), arg_opt_int64((OptionalInt64){(slice).size > 0, (slice).size})

#define TOP_NAMESPACES "FROM openhouse.namespaces WHERE parent_id = $1"

#define RELATIONS                                                                                  \
	"FROM openhouse.relations WHERE kind = $1 AND namespace_id = "                                 \
	"(SELECT id FROM openhouse.namespaces WHERE warehouse = $2 AND key = $3)"
#define RELATIONS_BY(order)                                                                        \
	"SELECT ident, metadata_location " RELATIONS " ORDER BY " order " OFFSET $4 LIMIT $5"

static void
add_entry(const Row *row, void *arg)
{
	Listing *listing = arg;
	ListEntry *entry = palloc(sizeof(ListEntry));

	entry->ident = row_ident(row, 0);
	entry->metadata_location = row_text(row, 1);
	listing->entries = lappend(listing->entries, entry);
}

static Listing
read_listing(Statement *rows, Statement *count, QueryArgs args, Slice slice)
{
	Listing listing = {0};

	args.snapshot = query_snapshot();
	listing.total = (int64) query_visit(rows, args, add_entry, &listing);

	/* A slice that holds the whole list needs no counting. */
	if (slice.offset > 0 || (slice.size > 0 && listing.total == slice.size))
	{
		args.count -= 2;
		listing.total = row_int64(query_row(count, args), 0);
	}
	UnregisterSnapshot(args.snapshot);
	return listing;
}

Listing
listing_of_top_namespaces(Ident warehouse, Slice slice)
{
	static Statement count = {"SELECT count(*) " TOP_NAMESPACES};
	static Statement rows = {"SELECT ident, NULL::text " TOP_NAMESPACES
							 " ORDER BY key OFFSET $2 LIMIT $3"};
	int64 id;

	require_administrator();
	id = warehouse_get(warehouse.warehouse)->id;
	return read_listing(&rows, &count, ARGS(arg_int64(id), SLICE_ARGS(slice)), slice);
}

Listing
listing_of_relations(RelationKind kind, Ident namespace_ident, Slice slice)
{
	static Statement count = {"SELECT count(*) " RELATIONS};
	static Statement rows[] = {
		[ORDER_BY_NAME] = {RELATIONS_BY("key")},
		[ORDER_BY_CREATION] = {RELATIONS_BY("created_at, key")},
		[ORDER_BY_LAST_CHANGE] = {RELATIONS_BY("updated_at, key")},
	};
	const char *warehouse;

	require_administrator();
	warehouse = warehouse_get(namespace_ident.warehouse)->name;
	return read_listing(&rows[slice.order], &count,
						ARGS(arg_char((char) kind), arg_text(warehouse),
							 arg_text(ident_key(namespace_ident)), SLICE_ARGS(slice)),
						slice);
}
