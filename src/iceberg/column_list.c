/*
 * column_list.c
 *		A schema written as in CREATE TABLE.
 *
 *	columns  = column {"," column}
 *	column   = name [":"] type {"not null" | "null" | "default" literal | "comment" string}
 *	type     = (primitive | "struct<" [columns] ">" | "list<" member ">"
 *	            | "map<" type "," member ">") {"[]"}
 *	member   = type ["not null"]
 */
#include "postgres.h"

#include "miscadmin.h"

#include "base/errors.h"
#include "base/json_write.h"
#include "base/util.h"
#include "iceberg/scanner.h"
#include "iceberg/syntax.h"

/* Where one spelling begins another, the longer comes first. */
static const struct
{
	const char *sql;
	const char *iceberg;
	bool has_length; /* Iceberg has no bounded strings, so it is ignored */
} aliases[] = {
	{"bool", "boolean"},
	{"tinyint", "int"},
	{"smallint", "int"},
	{"int2", "int"},
	{"integer", "int"},
	{"int4", "int"},
	{"bigint", "long"},
	{"int8", "long"},
	{"real", "float"},
	{"float4", "float"},
	{"double precision", "double"},
	{"float8", "double"},
	{"text", "string"},
	{"varchar", "string", true},
	{"character varying", "string", true},
	{"character", "string", true},
	{"char", "string", true},
	{"bytea", "binary"},
	{"varbinary", "binary"},
	{"time without time zone", "time"},
	{"timestamp without time zone", "timestamp"},
	{"timestamp_ntz", "timestamp"},
	{"timestamp with time zone", "timestamptz"},
	{"timestamp_ltz", "timestamptz"},
};

static const IcebergType *read_type(Scanner *scanner);

static const IcebergType *
accept_alias(Scanner *scanner)
{
	for (int i = 0; i < lengthof(aliases); i++)
	{
		if (!scan_accept_keywords(scanner, aliases[i].sql))
			continue;
		if (aliases[i].has_length && scan_accept_char(scanner, '('))
		{
			scan_expect_integer(scanner);
			scan_expect_char(scanner, ')');
		}
		return type_from_name(aliases[i].iceberg);
	}
	return NULL;
}

static const IcebergType *
read_decimal(Scanner *scanner)
{
	int32 precision;
	int32 scale;

	if (!scan_accept_char(scanner, '('))
		scan_fail(scanner, "a precision in parentheses");
	precision = scan_expect_integer(scanner);
	scale = scan_accept_char(scanner, ',') ? scan_expect_integer(scanner) : 0;
	scan_expect_char(scanner, ')');
	if (scale > precision)
		refuse(OH_INVALID, "decimal scale %d must not exceed precision %d", scale, precision);
	return type_from_name(psprintf("decimal(%d, %d)", precision, scale));
}

static const IcebergType *
read_fixed(Scanner *scanner)
{
	bool parenthesized = scan_accept_char(scanner, '(');
	int32 length;

	if (!parenthesized)
		scan_expect_char(scanner, '[');
	length = scan_expect_integer(scanner);
	scan_expect_char(scanner, parenthesized ? ')' : ']');
	return type_from_name(psprintf("fixed[%d]", length));
}

static const IcebergType *
read_named_type(Scanner *scanner)
{
	const IcebergType *alias = accept_alias(scanner);
	const char *name;

	if (alias != NULL)
		return alias;
	name = scan_accept_word(scanner);
	if (name == NULL)
		scan_fail(scanner, "a type");
	if (scan_accept_char(scanner, '('))
		name = psprintf("%s(%s)", name, scan_expect_until(scanner, ')'));
	return type_from_name(name);
}

static const Json *
string_value(const char *text)
{
	StringInfo json = makeStringInfo();

	json_put_string(json, NULL, text);
	return json_parse(json->data, json->len, "default");
}

/* SQL writes 8.5 where single-value JSON wants "8.50". */
static const char *
padded_to_scale(const char *number, int32 scale)
{
	const char *point = strchr(number, '.');
	int missing = scale - (point == NULL ? 0 : (int) strlen(point + 1));

	if (missing <= 0 || strpbrk(number, "eE") != NULL)
		return number;
	return psprintf("%s%s%0*d", number, point == NULL ? "." : "", missing, 0);
}

static const Json *
number_default(const char *number, const IcebergType *type)
{
	if (type->kind == TYPE_DECIMAL)
		return string_value(padded_to_scale(number, type->scale));
	if ((type->kind == TYPE_FLOAT || type->kind == TYPE_DOUBLE) && strpbrk(number, ".eE") == NULL)
		number = psprintf("%s.0", number);
	return json_parse_string(number, "default");
}

/* SQL puts a space between the date and the time, where ISO 8601 has a T. */
static const Json *
string_default(char *text, const IcebergType *type)
{
	char *space = strchr(text, ' ');

	if (space != NULL && (type->kind == TYPE_TIMESTAMP || type->kind == TYPE_TIMESTAMPTZ ||
						  type->kind == TYPE_TIMESTAMP_NS || type->kind == TYPE_TIMESTAMPTZ_NS))
		*space = 'T';
	return string_value(text);
}

/* Whether the value suits the type is for schema_validate() to say. */
static const Json *
read_default(Scanner *scanner, const IcebergType *type)
{
	char *literal;

	if (scan_accept_keywords(scanner, "true"))
		return json_parse_string("true", "default");
	if (scan_accept_keywords(scanner, "false"))
		return json_parse_string("false", "default");
	if ((literal = scan_accept_number(scanner)) != NULL)
		return number_default(literal, type);
	if ((literal = scan_accept_string(scanner)) != NULL)
		return string_default(literal, type);
	if (!scan_accept_keywords(scanner, "null"))
		scan_fail(scanner, "a number, a string, true, false or null");
	return NULL;
}

/* Accept an option that may be given only once. */
static bool
accept_option(Scanner *scanner, const char *keywords, bool *given)
{
	if (*given || !scan_accept_keywords(scanner, keywords))
		return false;
	*given = true;
	return true;
}

/* A new table has no earlier rows, so a default is a write-default only. */
static void
read_column_options(Scanner *scanner, NestedField *field)
{
	bool has_nullability = false;
	bool has_default = false;
	bool has_comment = false;

	for (;;)
	{
		if (accept_option(scanner, "not null", &has_nullability))
			field->required = true;
		else if (accept_option(scanner, "null", &has_nullability))
			field->required = false;
		else if (accept_option(scanner, "default", &has_default))
			field->write_default = read_default(scanner, field->type);
		else if (accept_option(scanner, "comment", &has_comment))
		{
			field->doc = scan_accept_string(scanner);
			if (field->doc == NULL)
				scan_fail(scanner, "a string");
		}
		else
			return;
	}
}

static const IcebergType *
read_columns(Scanner *scanner)
{
	List *fields = NIL;
	IcebergType *type;

	do
	{
		NestedField *field = palloc0(sizeof(NestedField));

		field->name = scan_expect_name(scanner);
		scan_accept_char(scanner, ':');
		field->type = read_type(scanner);
		read_column_options(scanner, field);
		fields = lappend(fields, field);
	} while (scan_accept_char(scanner, ','));

	type = type_new_struct(list_length(fields));
	for (int i = 0; i < type->field_count; i++)
		type->fields[i] = *(NestedField *) list_nth(fields, i);
	return type;
}

static const IcebergType *
read_struct(Scanner *scanner)
{
	const IcebergType *type;

	scan_expect_char(scanner, '<');
	type = *scanner->next == '>' ? type_new_struct(0) : read_columns(scanner);
	scan_expect_char(scanner, '>');
	return type;
}

/* Fill in a new list or map. */
static const IcebergType *
read_members(Scanner *scanner, IcebergType *type)
{
	for (int i = 0; i < type->field_count; i++)
	{
		scan_expect_char(scanner, i == 0 ? '<' : ',');
		type->fields[i].type = read_type(scanner);
		if (scan_accept_keywords(scanner, "not null"))
			type->fields[i].required = true;
	}
	scan_expect_char(scanner, '>');
	return type;
}

static const IcebergType *
read_base_type(Scanner *scanner)
{
	if (scan_accept_keywords(scanner, "struct"))
		return read_struct(scanner);
	if (scan_accept_keywords(scanner, "list") || scan_accept_keywords(scanner, "array"))
		return read_members(scanner, type_new_list());
	if (scan_accept_keywords(scanner, "map"))
		return read_members(scanner, type_new_map());
	if (scan_accept_keywords(scanner, "decimal") || scan_accept_keywords(scanner, "numeric"))
		return read_decimal(scanner);
	if (scan_accept_keywords(scanner, "fixed"))
		return read_fixed(scanner);
	return read_named_type(scanner);
}

static const IcebergType *
read_type(Scanner *scanner)
{
	const IcebergType *type;

	check_stack_depth();
	scan_count_field(scanner);
	type = read_base_type(scanner);
	while (scan_accept_char(scanner, '['))
	{
		IcebergType *list = type_new_list();

		scan_count_field(scanner);
		scan_expect_char(scanner, ']');
		list->fields[0].type = type;
		type = list;
	}
	return type;
}

Schema *
schema_from_text(const char *text)
{
	Scanner scanner = scan_start(text, "column list");
	Schema *schema;

	if (*scanner.next == '{')
		schema = schema_parse(json_parse_string(text, "schema"));
	else
	{
		const IcebergType *root = read_columns(&scanner);

		scan_expect_end(&scanner);
		schema = schema_with_fresh_ids(schema_new(root, NIL));
	}
	schema_validate(schema);
	return schema;
}

static void
write_name(StringInfo out, const char *name)
{
	Scanner scanner = scan_start(name, NULL);
	const char *word = scan_accept_word(&scanner);

	if (word != NULL && strcmp(word, name) == 0)
		appendStringInfoString(out, name);
	else
		append_quoted(out, name);
}

static void
write_type(StringInfo out, const IcebergType *type)
{
	check_stack_depth();
	appendStringInfoString(out, type->name);
	if (!type_is_nested(type))
		return;

	appendStringInfoChar(out, '<');
	for (int i = 0; i < type->field_count; i++)
	{
		const NestedField *field = &type->fields[i];
		bool is_map_key = type->kind == TYPE_MAP && i == 0;

		if (i > 0)
			appendStringInfoString(out, ", ");
		if (type->kind == TYPE_STRUCT)
		{
			write_name(out, field->name);
			appendStringInfoChar(out, ' ');
		}
		write_type(out, field->type);
		if (field->required && !is_map_key)
			appendStringInfoString(out, " not null");
	}
	appendStringInfoChar(out, '>');
}

char *
type_to_text(const IcebergType *type)
{
	StringInfo out = makeStringInfo();

	write_type(out, type);
	return out->data;
}
