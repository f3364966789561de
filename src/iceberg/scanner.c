/*
 * scanner.c
 *		The tokens of column lists, partition lists and sort lists.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "parser/scansup.h"

#include "base/errors.h"
#include "iceberg/scanner.h"
#include "iceberg/schema.h"

#define DIGITS "0123456789"

static void
advance_to(Scanner *scanner, const char *next)
{
	CHECK_FOR_INTERRUPTS();
	while (scanner_isspace(*next))
		next++;
	scanner->next = next;
}

static char *
take(Scanner *scanner, size_t length)
{
	char *token = pnstrdup(scanner->next, length);

	advance_to(scanner, scanner->next + length);
	return token;
}

Scanner
scan_start(const char *text, const char *what)
{
	Scanner scanner = {.what = what};

	advance_to(&scanner, text);
	return scanner;
}

void
scan_count_field(Scanner *scanner)
{
	if (++scanner->fields > SCHEMA_MAX_FIELDS)
		refuse(OH_OVER_LIMIT, "%s has more than %d fields", scanner->what, SCHEMA_MAX_FIELDS);
}

void
scan_fail(const Scanner *scanner, const char *expected)
{
	if (*scanner->next == '\0')
		refuse(OH_MALFORMED, "invalid %s: expected %s at the end", scanner->what, expected);
	refuse(OH_MALFORMED, "invalid %s: expected %s at \"%s\"", scanner->what, expected,
		   excerpt(scanner->next));
}

bool
scan_accept_char(Scanner *scanner, char c)
{
	if (*scanner->next != c)
		return false;
	advance_to(scanner, scanner->next + 1);
	return true;
}

void
scan_expect_char(Scanner *scanner, char c)
{
	if (!scan_accept_char(scanner, c))
		scan_fail(scanner, psprintf("\"%c\"", c));
}

void
scan_expect_end(Scanner *scanner)
{
	if (*scanner->next != '\0')
		scan_fail(scanner, "a comma");
}

static bool
is_word_char(char c)
{
	return IS_HIGHBIT_SET(c) || isalnum((unsigned char) c) || c == '_' || c == '$';
}

static size_t
word_length(const char *text)
{
	size_t length = 0;

	if (isdigit((unsigned char) *text))
		return 0;
	while (is_word_char(text[length]))
		length++;
	return length;
}

bool
scan_accept_keywords(Scanner *scanner, const char *keywords)
{
	Scanner ahead = *scanner;

	for (Scanner wanted = scan_start(keywords, NULL); *wanted.next != '\0';)
	{
		size_t length = word_length(wanted.next);

		if (pg_strncasecmp(ahead.next, wanted.next, length) != 0 ||
			is_word_char(ahead.next[length]))
			return false;
		advance_to(&ahead, ahead.next + length);
		advance_to(&wanted, wanted.next + length);
	}
	*scanner = ahead;
	return true;
}

char *
scan_accept_word(Scanner *scanner)
{
	size_t length = word_length(scanner->next);

	return length == 0 ? NULL : take(scanner, length);
}

/* Inside the quotes, a quote is doubled. */
static char *
accept_quoted(Scanner *scanner, char quote)
{
	const char *end = scanner->next;
	char *text;
	size_t length = 0;

	if (*end != quote)
		return NULL;
	do
	{
		end = strchr(end + 1, quote);
		if (end == NULL)
			scan_fail(scanner, "a closing quote for the text");
		end++;
	} while (*end == quote);

	text = palloc(end - scanner->next);
	for (const char *c = scanner->next + 1; c < end - 1; c += *c == quote ? 2 : 1)
		text[length++] = *c;
	text[length] = '\0';
	advance_to(scanner, end);
	return text;
}

char *
scan_accept_string(Scanner *scanner)
{
	return accept_quoted(scanner, '\'');
}

char *
scan_expect_name(Scanner *scanner)
{
	Scanner start = *scanner;
	char first = *scanner->next;
	char *name =
		first == '"' || first == '`' ? accept_quoted(scanner, first) : scan_accept_word(scanner);

	if (name == NULL || name[0] == '\0')
		scan_fail(&start, "a name");
	return name;
}

static const char *
skip_exponent(const char *text)
{
	const char *digits;

	if (*text != 'e' && *text != 'E')
		return text;
	digits = text + (text[1] == '+' || text[1] == '-' ? 2 : 1);
	return isdigit((unsigned char) *digits) ? digits + strspn(digits, DIGITS) : text;
}

char *
scan_accept_number(Scanner *scanner)
{
	bool negative = *scanner->next == '-';
	const char *start = scanner->next + (negative ? 1 : 0);
	const char *end = start + strspn(start, DIGITS);

	if (end == start)
		return NULL;
	while (*start == '0' && start + 1 < end)
		start++;
	if (*end == '.' && isdigit((unsigned char) end[1]))
		end += 1 + strspn(end + 1, DIGITS);
	end = skip_exponent(end);
	if (is_word_char(*end))
		return NULL;
	advance_to(scanner, end);
	return psprintf("%s%.*s", negative ? "-" : "", (int) (end - start), start);
}

int32
scan_expect_integer(Scanner *scanner)
{
	size_t length = strspn(scanner->next, DIGITS);
	int64 value = strtoll(scanner->next, NULL, 10);

	if (length == 0 || value > PG_INT32_MAX)
		scan_fail(scanner, "an unsigned integer below 2147483648");
	advance_to(scanner, scanner->next + length);
	return (int32) value;
}

char *
scan_expect_until(Scanner *scanner, char closer)
{
	const char set[] = {closer, '\0'};
	char *text = take(scanner, strcspn(scanner->next, set));

	scan_expect_char(scanner, closer);
	return text;
}
