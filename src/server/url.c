/*
 * url.c
 *		Taking a request's target apart.
 *
 * Splitting comes before decoding, because a name may hold an encoded "/", "&" or "=".
 */
#include "postgres.h"

#include "mb/pg_wchar.h"

#include "base/errors.h"
#include "server/url.h"

/* Some clients send this separator of a name's levels without encoding it. */
#define UNIT_SEPARATOR 0x1F

void
require_utf8(const char *text, size_t length, const char *what)
{
	if (pg_encoding_verifymbstr(PG_UTF8, text, (int) length) != (int) length)
		refuse(OH_BAD_ENCODING, "%s contains a NUL character or invalid UTF-8", what);
}

static int
hex_value(char digit)
{
	if (digit >= '0' && digit <= '9')
		return digit - '0';
	digit = (char) pg_ascii_tolower(digit);
	return digit >= 'a' && digit <= 'f' ? digit - 'a' + 10 : -1;
}

char *
url_decode(const char *text, size_t length)
{
	char *decoded = palloc(length + 1);
	size_t used = 0;

	for (size_t i = 0; i < length; i++)
	{
		if (text[i] != '%')
		{
			decoded[used++] = text[i] == '+' ? ' ' : text[i];
			continue;
		}
		if (length - i < 3 || hex_value(text[i + 1]) < 0 || hex_value(text[i + 2]) < 0)
			refuse(OH_MALFORMED, "\"%%\" in a URL must be followed by two hexadecimal digits");
		decoded[used++] = (char) (hex_value(text[i + 1]) * 16 + hex_value(text[i + 2]));
		i += 2;
	}
	decoded[used] = '\0';
	require_utf8(decoded, used, "URL");
	return decoded;
}

List *
url_segments(const char *path)
{
	List *segments = NIL;

	while (*path == '/')
	{
		size_t length = strcspn(++path, "/");

		segments = lappend(segments, url_decode(path, length));
		path += length;
	}
	return segments;
}

List *
url_parse_query(const char *query)
{
	List *entries = NIL;

	while (*(query += strspn(query, "&")) != '\0')
	{
		size_t length = strcspn(query, "&");
		size_t key_length = strcspn(query, "=&");
		size_t value_start = Min(key_length + 1, length);
		StrMapEntry *entry = palloc(sizeof(StrMapEntry));

		entry->key = url_decode(query, key_length);
		entry->value = url_decode(query + value_start, length - value_start);
		entries = lappend(entries, entry);
		query += length;
	}
	return entries;
}

const char *
url_skip_origin(const char *target)
{
	if (pg_strncasecmp(target, "http://", 7) != 0 && pg_strncasecmp(target, "https://", 8) != 0)
		return target;
	target = strstr(target, "//") + 2;
	return target + strcspn(target, "/?");
}

void
url_parse_target(const char *target, HttpRequest *request)
{
	size_t path_length = strcspn(target, "?");

	if (target[0] != '/')
		refuse(OH_MALFORMED, "request target must begin with \"/\"");
	for (const char *c = target; *c != '\0'; c++)
		if ((unsigned char) *c < UNIT_SEPARATOR)
			refuse(OH_MALFORMED, "URL contains a control character");
	require_utf8(target, strlen(target), "URL");

	request->path = pnstrdup(target, path_length);
	if (target[path_length] == '?')
		request->query = url_parse_query(target + path_length + 1);
}

const char *
http_query(const HttpRequest *request, const char *name)
{
	ListCell *cell;

	foreach (cell, request->query)
	{
		const StrMapEntry *entry = lfirst(cell);

		if (strcmp(entry->key, name) == 0)
			return entry->value;
	}
	return NULL;
}
