/*
 * strset.h
 *		A set of strings that can be asked but not listed, at 16 bytes a slot whatever their length.
 */
#ifndef OH_BASE_STRSET_H
#define OH_BASE_STRSET_H

typedef struct StrSet StrSet;

/* It grows in the memory context that is current now. */
extern StrSet *strset_new(void);
extern bool strset_add(StrSet *set, const char *text); /* false if it was there */
extern bool strset_contains(const StrSet *set, const char *text);

#endif
