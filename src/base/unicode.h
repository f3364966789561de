/*
 * unicode.h
 *		What names and locations may not contain.
 */
#ifndef OH_BASE_UNICODE_H
#define OH_BASE_UNICODE_H

/* Whether UTF-8 text has one of U+0001 to U+001F or U+007F to U+009F. */
static inline bool
has_control_character(const char *text)
{
	for (const unsigned char *c = (const unsigned char *) text; *c != '\0'; c++)
	{
		if (*c < 0x20 || *c == 0x7F || (c[0] == 0xC2 && c[1] >= 0x80 && c[1] <= 0x9F))
			return true;
	}
	return false;
}

#endif
