/*
 * scanner.h
 *		The tokens of column lists, partition lists and sort lists.
 *
 * An accept function consumes its token if that comes next, and otherwise returns false or NULL.
 * An expect function raises an error instead.  Keywords match in any case; names keep theirs.
 */
#ifndef OH_ICEBERG_SCANNER_H
#define OH_ICEBERG_SCANNER_H

typedef struct Scanner
{
	const char *next; /* never a space */
	const char *what; /* "column list" */
	int fields;
} Scanner;

extern Scanner scan_start(const char *text, const char *what);

extern bool scan_accept_char(Scanner *scanner, char c);
extern bool scan_accept_keywords(Scanner *scanner, const char *keywords); /* "not null" */
extern char *scan_accept_word(Scanner *scanner);
extern char *scan_accept_number(Scanner *scanner); /* returned as a JSON number */
extern char *scan_accept_string(Scanner *scanner);

extern void scan_expect_char(Scanner *scanner, char c);
extern char *scan_expect_name(Scanner *scanner); /* a word, or in double quotes or backquotes */
extern int32 scan_expect_integer(Scanner *scanner);
extern char *scan_expect_until(Scanner *scanner, char closer); /* raw text; consumes the closer */
extern void scan_expect_end(Scanner *scanner);

/* Call before making each field: it takes far more memory than its text, so limits cannot wait. */
extern void scan_count_field(Scanner *scanner);

extern void scan_fail(const Scanner *scanner, const char *expected);

#endif
