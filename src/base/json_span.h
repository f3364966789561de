/*
 * json_span.h
 *		Finding a member in JSON text without parsing it.
 */
#ifndef OH_BASE_JSON_SPAN_H
#define OH_BASE_JSON_SPAN_H

typedef struct JsonSpan
{
	const char *start; /* NULL if there is no such member */
	const char *end;   /* just past the value */
} JsonSpan;

/* Only for an object that json_write.h wrote, which is valid and has no spaces between tokens. */
extern JsonSpan json_span_of_member(const char *object, const char *key);

#endif
