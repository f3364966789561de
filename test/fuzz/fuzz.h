/*
 * fuzz.h
 *		What the fuzz targets share.
 *
 * A target may refuse its input with any error but an internal one.
 */
#ifndef OH_FUZZ_H
#define OH_FUZZ_H

#include "base/bytes.h"

typedef struct FuzzTarget
{
	const char *name;
	void (*on_text)(const char *text); /* gets valid UTF-8 only, as from SQL */
	void (*on_bytes)(Bytes input);     /* or this, whose input is not terminated */
} FuzzTarget;

/* Ends with an entry that has no name. */
extern const FuzzTarget fuzz_targets[];

/* The metadata of a table and a view, for targets that need one. */
extern const char *fuzz_table;
extern const char *fuzz_view;

/* The input was accepted, so from here on any error is a finding. */
extern void fuzz_accepted(void);
extern void fuzz_expect_same(const char *first, const char *second);

#endif
