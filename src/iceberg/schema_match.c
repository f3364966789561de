/*
 * schema_match.c
 *		Matching the fields of a schema that was sent with those of one that is stored.
 */
#include "postgres.h"

#include "base/errors.h"
#include "iceberg/schema_match.h"

typedef struct Match
{
	const Schema *sent;
	const Schema *stored;
	int32 last_id;
} Match;

static void
take_spelling(NestedField *field, void *argument)
{
	Match *match = argument;
	const Column *stored = schema_find_id(match->stored, field->id);

	if (stored != NULL && pg_strcasecmp(stored->field->name, field->name) == 0)
		field->name = stored->field->name;
}

Schema *
schema_with_spelling_of(const Schema *sent, const Schema *stored)
{
	Schema *copy =
		schema_new(type_with_fields_changed(sent->root, take_spelling, &(Match){sent, stored}),
				   sent->identifier_field_ids);

	copy->other_members = sent->other_members;
	return copy;
}

static void
take_id(NestedField *field, void *argument)
{
	Match *match = argument;
	const char *name = schema_find_id(match->sent, field->id)->name;
	const Column *stored = schema_find_name(match->stored, name);

	/* The lookup also takes a short name, which is another field's. */
	if (stored != NULL && strcmp(stored->name, name) == 0)
		field->id = stored->field->id;
	else if (match->last_id == PG_INT32_MAX)
		refuse(OH_OVER_LIMIT, "the table has no field ids left");
	else
		field->id = ++match->last_id;
}

Schema *
schema_with_ids_of(const Schema *sent, const Schema *stored, int32 last_id)
{
	const IcebergType *root =
		type_with_fields_changed(sent->root, take_id, &(Match){sent, stored, last_id});
	const Schema *bare = schema_new(root, NIL);
	List *identifiers = NIL;
	ListCell *cell;

	foreach (cell, sent->identifier_field_ids)
		identifiers = lappend_int(identifiers, schema_fresh_id(sent, bare, lfirst_int(cell)));
	list_sort(identifiers, list_int_cmp);
	return schema_new(root, identifiers);
}
