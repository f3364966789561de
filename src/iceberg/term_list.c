/*
 * term_list.c
 *		Partition specs and sort orders written as lists of terms.
 *
 *	partition list = term ["as" name] {"," ...}
 *	sort list      = term ["asc" | "desc"] ["nulls first" | "nulls last"] {"," ...}
 *	term           = column | function "(" column ")"
 *	                 | function "(" width "," column ")" | function "(" column "," width ")"
 *	column         = name {"." name}
 */
#include "postgres.h"

#include "base/errors.h"
#include "iceberg/scanner.h"
#include "iceberg/syntax.h"

typedef struct TermFunction
{
	const char *name;
	const char *transform;
	bool has_width;
} TermFunction;

static const TermFunction functions[] = {
	{"identity", "identity"}, {"year", "year"},           {"years", "year"},
	{"month", "month"},       {"months", "month"},        {"day", "day"},
	{"days", "day"},          {"hour", "hour"},           {"hours", "hour"},
	{"void", "void"},         {"bucket", "bucket", true}, {"truncate", "truncate", true},
};

typedef struct Term
{
	const Column *source;
	Transform transform;
} Term;

static const Column *
read_column(Scanner *scanner, const Schema *schema)
{
	const char *first = scan_expect_name(scanner);
	StringInfoData name;
	const Column *column;

	initStringInfo(&name);
	appendStringInfoString(&name, first);
	while (scan_accept_char(scanner, '.'))
		appendStringInfo(&name, ".%s", scan_expect_name(scanner));
	column = schema_find_name(schema, name.data);
	if (column == NULL)
		refuse(OH_INVALID, "column \"%s\" in the %s does not exist", excerpt(name.data),
			   scanner->what);
	pfree(name.data);
	return column;
}

/* A word is a function only before a parenthesis, so a column may be called "day". */
static const TermFunction *
accept_function(Scanner *scanner)
{
	Scanner ahead = *scanner;
	const char *name = scan_accept_word(&ahead);

	if (name == NULL || !scan_accept_char(&ahead, '('))
		return NULL;
	*scanner = ahead;
	for (int i = 0; i < lengthof(functions); i++)
		if (pg_strcasecmp(name, functions[i].name) == 0)
			return &functions[i];
	ereport(ERROR, errcode(OH_INVALID), errmsg("unknown transform \"%s\"", excerpt(name)),
			errhint("Use identity, year, month, day, hour, bucket, truncate or void."));
}

/* Spark puts the width first, and Trino last. */
static int32
read_width_and_column(Scanner *scanner, const Schema *schema, const Column **source)
{
	int32 width;

	if (isdigit((unsigned char) *scanner->next))
	{
		width = scan_expect_integer(scanner);
		scan_expect_char(scanner, ',');
		*source = read_column(scanner, schema);
		return width;
	}
	*source = read_column(scanner, schema);
	if (!scan_accept_char(scanner, ','))
		scan_fail(scanner, "a comma and a width");
	return scan_expect_integer(scanner);
}

static Term
read_term(Scanner *scanner, const Schema *schema)
{
	const TermFunction *function = accept_function(scanner);
	const char *transform;
	const Column *source;

	if (function == NULL)
		return (Term){read_column(scanner, schema), transform_parse("identity")};

	transform = function->transform;
	if (function->has_width)
		transform = psprintf("%s[%d]", transform, read_width_and_column(scanner, schema, &source));
	else
		source = read_column(scanner, schema);
	scan_expect_char(scanner, ')');
	return (Term){source, transform_parse(transform)};
}

static void *
read_partition_field(Scanner *scanner, const Schema *schema)
{
	PartitionField *field = palloc0(sizeof(PartitionField));
	Term term = read_term(scanner, schema);

	field->source_id = term.source->field->id;
	field->transform = term.transform;
	field->name = scan_accept_keywords(scanner, "as")
					  ? scan_expect_name(scanner)
					  : partition_field_default_name(term.source->name, term.transform);
	return field;
}

/* As in Iceberg's engines, and unlike in PostgreSQL, a null is by default the least value. */
static void *
read_sort_field(Scanner *scanner, const Schema *schema)
{
	SortField *field = palloc0(sizeof(SortField));
	Term term = read_term(scanner, schema);

	field->source_id = term.source->field->id;
	field->transform = term.transform;
	field->descending =
		!scan_accept_keywords(scanner, "asc") && scan_accept_keywords(scanner, "desc");
	if (scan_accept_keywords(scanner, "nulls first"))
		field->nulls_first = true;
	else if (!scan_accept_keywords(scanner, "nulls last"))
		field->nulls_first = !field->descending;
	return field;
}

static List *
read_list(Scanner *scanner, const Schema *schema, void *(*read_field)(Scanner *, const Schema *) )
{
	List *fields = NIL;

	if (*scanner->next == '\0')
		return NIL;
	do
	{
		scan_count_field(scanner);
		fields = lappend(fields, read_field(scanner, schema));
	} while (scan_accept_char(scanner, ','));
	scan_expect_end(scanner);
	return fields;
}

static IcebergPartitionSpec *
read_partition_list(Scanner *scanner, const Schema *schema)
{
	List *fields = read_list(scanner, schema, read_partition_field);
	IcebergPartitionSpec *spec = partition_spec_new(list_length(fields));

	for (int i = 0; i < spec->field_count; i++)
	{
		PartitionField *field = list_nth(fields, i);

		field->field_id = spec->fields[i].field_id;
		spec->fields[i] = *field;
	}
	return spec;
}

static SortOrder *
read_sort_list(Scanner *scanner, const Schema *schema)
{
	List *fields = read_list(scanner, schema, read_sort_field);
	SortOrder *order = sort_order_new(list_length(fields));

	for (int i = 0; i < order->field_count; i++)
		order->fields[i] = *(SortField *) list_nth(fields, i);
	return order;
}

static bool
is_json(const Scanner *scanner)
{
	return *scanner->next == '{' || *scanner->next == '[';
}

IcebergPartitionSpec *
partition_spec_from_text(const char *text, const Schema *schema)
{
	Scanner scanner = scan_start(text == NULL ? "" : text, "partition list");
	IcebergPartitionSpec *spec =
		is_json(&scanner) ? partition_spec_parse(json_parse_string(text, "partition spec"))
						  : read_partition_list(&scanner, schema);

	partition_spec_validate(spec, schema);
	return spec;
}

SortOrder *
sort_order_from_text(const char *text, const Schema *schema)
{
	Scanner scanner = scan_start(text == NULL ? "" : text, "sort list");
	SortOrder *order = is_json(&scanner) ? sort_order_parse(json_parse_string(text, "sort order"))
										 : read_sort_list(&scanner, schema);

	sort_order_validate(order, schema);
	return order;
}
