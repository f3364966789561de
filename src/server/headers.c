/*
 * headers.c
 *		Checking a request's headers.
 *
 * libmicrohttpd accepts requests whose end a proxy in front of us could see elsewhere, which would
 * let one request be smuggled inside another.  We refuse those.
 */
#include "postgres.h"

#include "base/errors.h"
#include "base/util.h"
#include "server/headers.h"
#include "server/url.h"

void
require_token(const char *text, const char *what)
{
	const unsigned char *c = (const unsigned char *) text;

	while (*c > ' ' && *c < 0x7F)
		c++;
	if (*c != '\0' || text[0] == '\0')
		refuse(OH_MALFORMED, "%s must be printable ASCII without spaces", what);
}

void
headers_add(StrMap *headers, const char *name, const char *value, size_t length)
{
	const char *earlier;

	require_token(name, "header name");
	require_utf8(value, length, "header value");
	while (length > 0 && (value[length - 1] == ' ' || value[length - 1] == '\t'))
		length--;

	name = ascii_lower(name);
	value = pnstrdup(value, length);
	earlier = strmap_get(headers, name);
	strmap_set(headers, name, earlier == NULL ? value : psprintf("%s, %s", earlier, value));
}

int64
headers_body_length(const StrMap *headers)
{
	const char *length = strmap_get(headers, "content-length");
	const char *encoding = strmap_get(headers, "transfer-encoding");

	if (length != NULL && encoding != NULL)
		refuse(OH_MALFORMED, "request has both Content-Length and Transfer-Encoding");
	if (encoding != NULL)
	{
		if (pg_strcasecmp(encoding, "chunked") != 0)
			refuse(OH_MALFORMED, "Transfer-Encoding must be \"chunked\"");
		return LENGTH_CHUNKED;
	}
	if (length == NULL)
		return 0;
	if (length[0] == '\0' || length[strspn(length, "0123456789")] != '\0')
		refuse(OH_MALFORMED, "Content-Length must be a single number");

	/* On overflow this gives the greatest value, which is over any limit. */
	return strtoll(length, NULL, 10);
}
