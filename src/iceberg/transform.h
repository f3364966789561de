/*
 * transform.h
 *		The transforms that partition specs and sort orders apply to a column.
 */
#ifndef OH_ICEBERG_TRANSFORM_H
#define OH_ICEBERG_TRANSFORM_H

#include "iceberg/schema.h"

typedef enum TransformKind
{
	TRANSFORM_IDENTITY,
	TRANSFORM_YEAR,
	TRANSFORM_MONTH,
	TRANSFORM_DAY,
	TRANSFORM_HOUR,
	TRANSFORM_VOID,
	TRANSFORM_BUCKET,
	TRANSFORM_TRUNCATE,
	TRANSFORM_UNKNOWN
} TransformKind;

typedef struct Transform
{
	TransformKind kind;
	const char *name; /* in canonical form, "bucket[16]"; as sent if unknown */
} Transform;

extern Transform transform_parse(const char *name);
extern bool transform_equal(Transform a, Transform b);

/* The source column, if it exists and suits the transform.  "what" is "partition" or "sort". */
extern const Column *transform_bind(Transform transform, const Schema *schema, int32 source_id,
									const char *what);

/* The same test, but a source that is gone passes. */
extern void transform_bind_retired(Transform transform, const Schema *schema, int32 source_id);

#endif
