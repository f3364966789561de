/*
 * sign_request.c
 *		Reading the S3 request that a client wants signed.
 *
 * What gets signed is encoded anew from what is read here, so that S3 cannot read it otherwise.
 */
#include "postgres.h"

#include "api/rest/sign_request.h"
#include "base/errors.h"
#include "base/util.h"
#include "server/http.h"

/* Well above what S3 takes for a URI, or for all headers together. */
#define TEXT_MAX_BYTES 16384

#define HEADER_NAME_CHARACTERS "abcdefghijklmnopqrstuvwxyz0123456789-_"

static const char *
checked_text(const char *text, const char *what)
{
	if (strlen(text) > TEXT_MAX_BYTES)
		refuse(OH_INVALID, "%s is longer than %d bytes", what, TEXT_MAX_BYTES);
	for (const char *c = text; *c != '\0'; c++)
		if ((unsigned char) *c < ' ')
			refuse(OH_INVALID, "%s contains a control character", what);
	return text;
}

/* In a path, unlike in a query, a plus sign is itself. */
static char *
decode_path(const char *path, size_t length)
{
	StringInfo escaped = makeStringInfo();

	for (size_t i = 0; i < length; i++)
	{
		if (path[i] == '+')
			appendStringInfoString(escaped, "%2B");
		else
			appendStringInfoChar(escaped, path[i]);
	}
	return url_decode(escaped->data, escaped->len);
}

static StrMap *
read_query(const char *query)
{
	StrMap *parameters = strmap_new();
	ListCell *cell;

	foreach (cell, url_parse_query(query))
	{
		const StrMapEntry *parameter = lfirst(cell);

		if (strmap_get(parameters, parameter->key) != NULL)
			refuse(OH_INVALID, "\"uri\" has the parameter \"%s\" twice", excerpt(parameter->key));
		strmap_set(parameters, parameter->key, parameter->value);
	}
	return parameters;
}

static void
read_uri(SigV4Request *http, const char *uri)
{
	const char *separator = strstr(uri, "://");
	const char *path;
	const char *query;
	const char *origin;

	if (separator == NULL || strchr(uri, '#') != NULL)
		refuse(OH_INVALID, "\"uri\" must be an absolute URL without a fragment");
	path = separator + strlen("://");
	path += strcspn(path, "/?");
	query = path + strcspn(path, "?");
	origin = s3_endpoint_canonical(pnstrdup(uri, path - uri), "uri");

	http->scheme = pnstrdup(origin, strcspn(origin, ":"));
	http->host = strchr(origin, '/') + 2;
	http->path = query > path ? decode_path(path, query - path) : "/";
	http->query = read_query(*query == '?' ? query + 1 : query);
}

static StrMap *
read_headers(const Json *object)
{
	StrMap *headers = strmap_new();
	ListCell *cell;

	foreach (cell, json_members(object))
	{
		const JsonMember *header = lfirst(cell);
		const char *name = ascii_lower(header->key);
		const Json *values = json_as_array(header->value, "headers");
		StringInfo joined = makeStringInfo();

		if (name[strspn(name, HEADER_NAME_CHARACTERS)] != '\0' || strmap_get(headers, name) != NULL)
			refuse(OH_INVALID, "the header name \"%s\" is invalid or repeated", excerpt(name));
		for (int i = 0; i < json_count(values); i++)
			appendStringInfo(joined, "%s%s", i > 0 ? "," : "",
							 json_as_string(json_item(values, i), "headers"));
		strmap_set(headers, name, checked_text(joined->data, "a header"));
	}
	return headers;
}

/* This header is signed as it stands, so it must have one reading, and name no version. */
static char *
read_copy_source(const char *source)
{
	if (source == NULL)
		return NULL;
	if (strpbrk(source, "?#+ ,") != NULL)
		refuse(OH_FORBIDDEN, "cannot sign a copy from \"%s\": it must be a percent-encoded path",
			   excerpt(source));
	source += source[0] == '/';
	return url_decode(source, strlen(source));
}

/*
 * A host that names the bucket counts only where we would use one ourselves.  A store that knows no
 * such hosts takes the key's first segment for the bucket.
 */
static char *
object_of(const SigV4Request *http, const S3Config *store, const char *bucket)
{
	const char *origin = psprintf("%s://%s", http->scheme, http->host);

	if (strcmp(origin, s3_bucket_url(store, bucket)) == 0)
		return psprintf("%s%s", bucket, http->path);
	if (strcmp(origin, store->endpoint) != 0)
		refuse(OH_FORBIDDEN, "cannot sign for \"%s\": the table is at \"%s\"", origin,
			   s3_bucket_url(store, bucket));
	return psprintf("%s%s", http->path + 1, strchr(http->path + 1, '/') != NULL ? "" : "/");
}

/* The client's "region" is ignored: the warehouse knows better. */
ClientRequest
sign_request_read(const Json *body, const S3Config *store, const char *bucket)
{
	const char *provider = json_opt_string(body, "provider");
	ClientRequest request = {.body = json_opt_string(body, "body")};

	if (provider != NULL && strcmp(provider, "s3") != 0)
		refuse(OH_INVALID, "\"provider\" must be s3, not \"%s\"", excerpt(provider));
	request.http.method = json_get_string(body, "method");
	request.http.headers = read_headers(json_get_object(body, "headers"));
	read_uri(&request.http, checked_text(json_get_string(body, "uri"), "\"uri\""));
	request.object = object_of(&request.http, store, bucket);
	request.copy_source = read_copy_source(strmap_get(request.http.headers, COPY_SOURCE_HEADER));
	return request;
}
