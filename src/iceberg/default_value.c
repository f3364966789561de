/*
 * default_value.c
 *		Checking and comparing default values.
 *
 * Java parses every default whenever it loads a table, so one that it cannot read would make the
 * whole table unreadable.  That goes for any default of a struct, a list or a map, although the
 * specification allows them.
 *
 * Each reader here returns a text that is the same for all spellings of a value, or NULL if the
 * value does not suit the type.  That text is only compared: a default is stored as it was sent.
 */
#include "postgres.h"

#include <math.h>

#include "common/int.h"
#include "utils/datetime.h"

#include "base/errors.h"
#include "base/util.h"
#include "iceberg/default_value.h"

#define DIGITS "0123456789"
#define HEX_DIGITS "0123456789abcdefABCDEF"
#define NANOS_PER_SECOND INT64CONST(1000000000)
#define NANOS_PER_MICRO 1000

typedef struct Moment
{
	int64 seconds; /* from the Unix epoch, or from midnight */
	int32 nanos;
} Moment;

static const char *
read_verbatim(const IcebergType *type, const char *text)
{
	return text;
}

static const char *
read_integer(const IcebergType *type, const char *text)
{
	int64 value = strtoll(text, NULL, 10);

	return type->kind == TYPE_LONG || value == (int32) value ? text : NULL;
}

/* Java takes 3.0 for a double, but not 3. */
static const char *
read_real(const IcebergType *type, const char *text)
{
	double value = type->kind == TYPE_FLOAT ? strtof(text, NULL) : strtod(text, NULL);

	if (strpbrk(text, ".eE") == NULL || isinf(value))
		return NULL;
	return psprintf("%.17g", value);
}

static bool
skip_char(const char **cursor, char c)
{
	if (pg_ascii_toupper(**cursor) != c)
		return false;
	(*cursor)++;
	return true;
}

/* True if the sign is a minus. */
static bool
skip_sign(const char **cursor)
{
	return !skip_char(cursor, '+') && skip_char(cursor, '-');
}

/* Appends to "digits", which is zeroed and has room. */
static size_t
copy_digits(const char **cursor, char *digits)
{
	size_t count = strspn(*cursor, DIGITS);

	memcpy(digits + strlen(digits), *cursor, count);
	*cursor += count;
	return count;
}

static bool
read_exponent(const char **cursor, int64 *exponent)
{
	bool negative = skip_sign(cursor);
	size_t count = strspn(*cursor, DIGITS);

	if (count < 1 || count > 9)
		return false;
	*exponent = strtol(*cursor, NULL, 10) * (negative ? -1 : 1);
	*cursor += count;
	return true;
}

static const char *
read_decimal(const IcebergType *type, const char *text)
{
	char *digits = palloc0(strlen(text) + 1);
	bool negative = skip_sign(&text);
	int64 scale = 0;
	int64 exponent = 0;
	const char *significant;

	copy_digits(&text, digits);
	if (skip_char(&text, '.'))
		scale = (int64) copy_digits(&text, digits);
	if (skip_char(&text, 'E') && !read_exponent(&text, &exponent))
		return NULL;
	significant = digits + strspn(digits, "0");
	if (*text != '\0' || digits[0] == '\0' || scale - exponent != type->scale ||
		strlen(significant) > type->precision)
		return NULL;
	return negative && *significant != '\0' ? psprintf("-%s", significant) : significant;
}

static const char *
read_uuid(const IcebergType *type, const char *text)
{
	static const size_t groups[] = {8, 4, 4, 4, 12};
	const char *cursor = text;

	for (int i = 0; i < lengthof(groups); i++)
	{
		if ((i > 0 && !skip_char(&cursor, '-')) || strspn(cursor, HEX_DIGITS) != groups[i])
			return NULL;
		cursor += groups[i];
	}
	return *cursor == '\0' ? ascii_lower(text) : NULL;
}

static const char *
read_bytes(const IcebergType *type, const char *text)
{
	size_t length = strspn(text, HEX_DIGITS);

	if (text[length] != '\0' || length % 2 != 0 ||
		(type->kind == TYPE_FIXED && length / 2 != type->length))
		return NULL;
	return ascii_lower(text);
}

/* Read a number of exactly "width" digits. */
static bool
read_part(const char **cursor, int width, int min, int max, int *value)
{
	if (strspn(*cursor, DIGITS) != width)
		return false;
	*value = (int) strtol(*cursor, NULL, 10);
	*cursor += width;
	return *value >= min && *value <= max;
}

static bool
add_date(const char **cursor, Moment *moment)
{
	int year;
	int month;
	int day;

	if (!read_part(cursor, 4, 0, 9999, &year) || !skip_char(cursor, '-') ||
		!read_part(cursor, 2, 1, MONTHS_PER_YEAR, &month) || !skip_char(cursor, '-') ||
		!read_part(cursor, 2, 1, day_tab[isleap(year)][month - 1], &day))
		return false;
	moment->seconds += (int64) (date2j(year, month, day) - UNIX_EPOCH_JDATE) * SECS_PER_DAY;
	return true;
}

static bool
add_fraction(const char **cursor, Moment *moment)
{
	size_t width = strspn(*cursor, DIGITS);

	if (width < 1 || width > 9)
		return false;
	for (int i = 0; i < 9; i++)
		moment->nanos = moment->nanos * 10 + (i < width ? (*cursor)[i] - '0' : 0);
	*cursor += width;
	return true;
}

static bool
add_time(const char **cursor, Moment *moment)
{
	int hour;
	int minute;
	int second;

	if (!read_part(cursor, 2, 0, HOURS_PER_DAY - 1, &hour) || !skip_char(cursor, ':') ||
		!read_part(cursor, 2, 0, MINS_PER_HOUR - 1, &minute))
		return false;
	moment->seconds += hour * SECS_PER_HOUR + minute * SECS_PER_MINUTE;
	if (!skip_char(cursor, ':'))
		return true;
	if (!read_part(cursor, 2, 0, SECS_PER_MINUTE - 1, &second))
		return false;
	moment->seconds += second;
	return !skip_char(cursor, '.') || add_fraction(cursor, moment);
}

static bool
is_utc_offset(const char *text)
{
	return strcmp(text, "+00:00") == 0 || strcmp(text, "-00:00") == 0 || strcmp(text, "Z") == 0;
}

static const char *
moment_text(const IcebergType *type, Moment moment)
{
	int64 nanos;

	if (type->kind != TYPE_TIMESTAMP_NS && type->kind != TYPE_TIMESTAMPTZ_NS)
		return psprintf(INT64_FORMAT,
						moment.seconds * USECS_PER_SEC + moment.nanos / NANOS_PER_MICRO);
	if (pg_mul_s64_overflow(moment.seconds, NANOS_PER_SECOND, &nanos) ||
		pg_add_s64_overflow(nanos, moment.nanos, &nanos))
		return NULL;
	return psprintf(INT64_FORMAT, nanos);
}

static const char *
read_date(const IcebergType *type, const char *text)
{
	Moment moment = {0};

	return add_date(&text, &moment) && *text == '\0' ? moment_text(type, moment) : NULL;
}

static const char *
read_time(const IcebergType *type, const char *text)
{
	Moment moment = {0};

	return add_time(&text, &moment) && *text == '\0' ? moment_text(type, moment) : NULL;
}

static const char *
read_timestamp(const IcebergType *type, const char *text)
{
	bool has_zone = type->kind == TYPE_TIMESTAMPTZ || type->kind == TYPE_TIMESTAMPTZ_NS;
	Moment moment = {0};

	if (!add_date(&text, &moment) || !skip_char(&text, 'T') || !add_time(&text, &moment) ||
		!(has_zone ? is_utc_offset(text) : *text == '\0'))
		return NULL;
	return moment_text(type, moment);
}

/* A type with no entry can have no default. */
static const struct
{
	JsonKind kind;
	const char *(*read)(const IcebergType *type, const char *text);
	const char *expected;
} readers[TYPE_MAP + 1] = {
	[TYPE_BOOLEAN] = {JSON_BOOLEAN, read_verbatim, "true or false"},
	[TYPE_INT] = {JSON_INTEGER, read_integer, "an integer of at most 32 bits"},
	[TYPE_LONG] = {JSON_INTEGER, read_integer, "an integer of at most 64 bits"},
	[TYPE_FLOAT] = {JSON_NUMBER, read_real, "a number in range with a point or an exponent"},
	[TYPE_DOUBLE] = {JSON_NUMBER, read_real, "a number in range with a point or an exponent"},
	[TYPE_DECIMAL] = {JSON_STRING, read_decimal,
					  "a string holding a number of that scale, within that precision"},
	[TYPE_STRING] = {JSON_STRING, read_verbatim, "a string"},
	[TYPE_UUID] = {JSON_STRING, read_uuid,
				   "a string like \"123e4567-e89b-12d3-a456-426614174000\""},
	[TYPE_BINARY] = {JSON_STRING, read_bytes, "a string of two hexadecimal digits for each byte"},
	[TYPE_FIXED] = {JSON_STRING, read_bytes, "a string of two hexadecimal digits for each byte"},
	[TYPE_DATE] = {JSON_STRING, read_date, "a string like \"2024-12-31\""},
	[TYPE_TIME] = {JSON_STRING, read_time, "a string like \"23:59:59.5\""},
	[TYPE_TIMESTAMP] = {JSON_STRING, read_timestamp, "a string like \"2024-12-31T23:59:59.5\""},
	[TYPE_TIMESTAMPTZ] = {JSON_STRING, read_timestamp,
						  "a string like \"2024-12-31T23:59:59.5+00:00\", in UTC"},
	[TYPE_TIMESTAMP_NS] = {JSON_STRING, read_timestamp,
						   "a string like \"2024-12-31T23:59:59.5\", from 1677 to 2262"},
	[TYPE_TIMESTAMPTZ_NS] =
		{JSON_STRING, read_timestamp,
		 "a string like \"2024-12-31T23:59:59.5+00:00\", in UTC, from 1677 to 2262"},
};

static const char *
read_value(const IcebergType *type, const Json *value)
{
	JsonKind kind = json_kind(value);

	if (readers[type->kind].read == NULL || kind != readers[type->kind].kind)
		return NULL;
	return readers[type->kind].read(type, kind == JSON_STRING ? json_as_string(value, "default")
															  : json_text(value));
}

bool
default_value_fits(const IcebergType *type, const Json *value)
{
	return value == NULL || read_value(type, value) != NULL;
}

void
default_value_check(const IcebergType *type, const Json *value, const char *what,
					const char *column)
{
	const char *expected = readers[type->kind].expected;

	if (default_value_fits(type, value))
		return;
	ereport(ERROR, errcode(OH_INVALID),
			errmsg("invalid %s for column \"%s\" of type %s: %s", what, excerpt(column),
				   excerpt(type->name), excerpt(json_text(value))),
			errdetail("The value must be %s.", expected != NULL ? expected : "null"));
}

bool
default_value_equal(const IcebergType *type, const Json *a, const Json *b)
{
	const char *a_text;
	const char *b_text;

	if (a == NULL || b == NULL)
		return a == b;
	a_text = read_value(type, a);
	b_text = read_value(type, b);
	return a_text != NULL && b_text != NULL && strcmp(a_text, b_text) == 0;
}
