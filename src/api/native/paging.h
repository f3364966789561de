/*
 * paging.h
 *		Numbered pages, in the shape that Spring gives them.
 */
#ifndef OH_API_NATIVE_PAGING_H
#define OH_API_NATIVE_PAGING_H

#include "api/native/request.h"

#define DEFAULT_PAGE_SIZE 50

typedef struct NativePage
{
	int number; /* from 0 */
	int size;
	int64 offset;
	const char *sort_by; /* NULL if none was asked for; the caller checks the name */
} NativePage;

/* Reads "page", "size" and "sortBy". */
extern NativePage native_page(Violations *found, const HttpRequest *request, int default_size);

/* The member "pageResults".  Between the two, write "count" items, out of "total" in all. */
extern void native_begin_page(StringInfo out);
extern void native_end_page(StringInfo out, NativePage page, int count, int64 total);

#endif
