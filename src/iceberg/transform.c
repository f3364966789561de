/*
 * transform.c
 *		The names of transforms, and the types that each can take.
 */
#include "postgres.h"

#include "base/errors.h"
#include "iceberg/transform.h"

#define ONLY(kind) (UINT64CONST(1) << (kind))
#define ANY_TYPE PG_UINT64_MAX
#define TIMESTAMPS                                                                                 \
	(ONLY(TYPE_TIMESTAMP) | ONLY(TYPE_TIMESTAMPTZ) | ONLY(TYPE_TIMESTAMP_NS) |                     \
	 ONLY(TYPE_TIMESTAMPTZ_NS))
#define DATED (ONLY(TYPE_DATE) | TIMESTAMPS)
#define TRUNCATABLE                                                                                \
	(ONLY(TYPE_INT) | ONLY(TYPE_LONG) | ONLY(TYPE_DECIMAL) | ONLY(TYPE_STRING) | ONLY(TYPE_BINARY))
#define HASHABLE (TRUNCATABLE | DATED | ONLY(TYPE_TIME) | ONLY(TYPE_UUID) | ONLY(TYPE_FIXED))
#define INCOMPARABLE (ONLY(TYPE_VARIANT) | ONLY(TYPE_GEOMETRY) | ONLY(TYPE_GEOGRAPHY))

static const struct
{
	const char *name;
	bool has_width;
	uint64 source_types;
} transforms[] = {
	[TRANSFORM_IDENTITY] = {"identity", false, ~INCOMPARABLE},
	[TRANSFORM_YEAR] = {"year", false, DATED},
	[TRANSFORM_MONTH] = {"month", false, DATED},
	[TRANSFORM_DAY] = {"day", false, DATED},
	[TRANSFORM_HOUR] = {"hour", false, TIMESTAMPS},
	[TRANSFORM_VOID] = {"void", false, ANY_TYPE},
	[TRANSFORM_BUCKET] = {"bucket", true, HASHABLE},
	[TRANSFORM_TRUNCATE] = {"truncate", true, TRUNCATABLE},
	[TRANSFORM_UNKNOWN] = {NULL, false, ANY_TYPE},
};

static TransformKind
find_kind(const char *name, size_t length)
{
	TransformKind kind = TRANSFORM_IDENTITY;

	while (kind != TRANSFORM_UNKNOWN && (strlen(transforms[kind].name) != length ||
										 pg_strncasecmp(name, transforms[kind].name, length) != 0))
		kind++;
	return kind;
}

/* The number in "[16]", or -1 if the text has another shape. */
static int64
read_width(const char *text)
{
	char *end;
	int64 width;

	if (text[0] != '[' || !isdigit((unsigned char) text[1]))
		return -1;
	width = strtoll(text + 1, &end, 10);
	return strcmp(end, "]") == 0 ? width : -1;
}

Transform
transform_parse(const char *name)
{
	size_t length = strcspn(name, "[");
	TransformKind kind = find_kind(name, length);
	int64 width = read_width(name + length);

	if (name[0] == '\0')
		refuse(OH_INVALID, "a transform's name cannot be empty");

	/* Java reads the width before the name, so it fails on a huge one in any transform. */
	if (width > PG_INT32_MAX || (transforms[kind].has_width && width < 1))
		refuse(OH_INVALID, "transform \"%s\" must have a width between 1 and %d", excerpt(name),
			   PG_INT32_MAX);
	if (transforms[kind].has_width)
		return (Transform){kind, psprintf("%s[%d]", transforms[kind].name, (int32) width)};
	if (kind == TRANSFORM_UNKNOWN || name[length] != '\0')
		return (Transform){TRANSFORM_UNKNOWN, name};
	return (Transform){kind, transforms[kind].name};
}

bool
transform_equal(Transform a, Transform b)
{
	return strcmp(a.name, b.name) == 0;
}

static void
check_source_type(Transform transform, const Column *source)
{
	const IcebergType *type = source->field->type;

	if ((transforms[transform.kind].source_types & ONLY(type->kind)) == 0)
		refuse(OH_INVALID, "transform %s cannot be applied to column \"%s\" of type %s",
			   transform.name, excerpt(source->name), excerpt(type->name));
}

const Column *
transform_bind(Transform transform, const Schema *schema, int32 source_id, const char *what)
{
	const Column *source = schema_find_id(schema, source_id);

	if (source == NULL)
		refuse(OH_INVALID, "cannot %s by field %d: it is not in the schema", what, source_id);
	if (!type_is_primitive(source->field->type))
		refuse(OH_INVALID, "cannot %s by column \"%s\": it is a %s", what, excerpt(source->name),
			   source->field->type->name);
	check_source_type(transform, source);
	return source;
}

void
transform_bind_retired(Transform transform, const Schema *schema, int32 source_id)
{
	const Column *source = schema_find_id(schema, source_id);

	if (source != NULL)
		check_source_type(transform, source);
}
