/*
 * s3.c
 *		The storage backend for Amazon S3 and the stores that imitate it.
 *
 * An object is durable once its PUT is answered.  An abort leaves it behind as an orphan, because
 * that is no time to wait for a network.
 */
#include "postgres.h"

#include "utils/builtins.h"
#include "utils/memutils.h"

#include "base/errors.h"
#include "base/util.h"
#include "storage/aws_request.h"
#include "storage/backend.h"
#include "storage/s3_policy.h"
#include "storage/s3_xml.h"
#include "storage/sts.h"

#define KEY_MAX_BYTES 1024

/* A page has up to 1,000 keys, each of which encoding can make three times as long. */
#define PAGE_MAX_BYTES ((size_t) 8 * 1024 * 1024)
#define SIZE_MAX_DIGITS 18

/* The caller has filled in the method, and whatever is special to it. */
static AwsReply
send_to_bucket(const Place *place, AwsRequest *request, const char *verb, const char *target)
{
	const S3Config *config = s3_config_parse(place->storage->options);
	S3Object object = location_s3_object(place->location);
	AwsReply reply;

	request->action =
		psprintf("%s \"%s\" in bucket \"%s\"", verb, excerpt(object.key), object.bucket);
	request->service = "s3";
	request->region = config->region;
	request->credentials = s3_current_credentials(place->storage);
	request->url = psprintf("%s/%s", s3_bucket_url(config, object.bucket), target);
	reply = aws_send(request);

	/* A session can be revoked before its time. */
	if (config->role_arn != NULL && (reply.status == 400 || reply.status == 403))
		s3_forget_role(config);
	return reply;
}

/* Without a key, the same request would list, create or delete the bucket. */
static AwsReply
send_to_object(const Place *place, AwsRequest *request, const char *verb)
{
	const char *key = location_s3_object(place->location).key;

	if (key[0] == '\0')
		refuse(OH_INVALID, "location \"%s\" is a bucket, not a file", place->location);
	if (strlen(key) > KEY_MAX_BYTES)
		refuse(OH_OVER_LIMIT, "the key of \"%s\" is longer than the limit of %d bytes",
			   excerpt(place->location), KEY_MAX_BYTES);
	return send_to_bucket(place, request, verb, s3_uri_encode(key, true));
}

/* A missing bucket is a 404 too, and so is any path on a server that is not S3. */
static bool
is_missing(const AwsReply *reply)
{
	return reply->status == 404 && strcmp(reply->code, "NoSuchKey") == 0;
}

static AwsReply
get_object(const Place *place, size_t limit)
{
	AwsRequest request = {.method = "GET", .max_reply = limit};
	AwsReply reply = send_to_object(place, &request, "read");

	if (reply.status != 200 && !is_missing(&reply))
		aws_fail(&request, &reply);
	return reply;
}

static StringInfo
s3_read_file(const Place *place, size_t limit)
{
	AwsReply reply = get_object(place, limit);

	if (is_missing(&reply))
		return NULL;
	if (reply.body == NULL)
		refuse_long_file(place->location, limit);
	return reply.body;
}

static bool
object_holds(const Place *place, const char *data, size_t length)
{
	AwsReply reply = get_object(place, length);

	return !is_missing(&reply) && reply.body != NULL && (size_t) reply.body->len == length &&
		   memcmp(reply.body->data, data, length) == 0;
}

static void
s3_create_file(const Place *place, const char *data, size_t length)
{
	AwsRequest request = {
		.method = "PUT",
		.headers = list_make2("Content-Type: application/octet-stream", "If-None-Match: *"),
		.body = data,
		.body_length = length};
	AwsReply reply = send_to_object(place, &request, "write");

	/*
	 * What is in the way may be our own PUT, whose answer was lost.  That goes for a first attempt
	 * too, which libcurl repeats by itself if a connection that it had kept turns out to be dead.
	 */
	if (reply.status == 412 && object_holds(place, data, length))
		return;
	if (reply.status != 200)
		aws_fail(&request, &reply);
}

static void
s3_delete_file(const Place *place)
{
	AwsRequest request = {.method = "DELETE"};
	AwsReply reply = send_to_object(place, &request, "delete");

	if (!aws_succeeded(&reply) && !is_missing(&reply))
		aws_fail(&request, &reply);
}

/* S3 encodes keys as a form does, with a plus for a space.  NULL if malformed. */
static const char *
decode_key(const char *text)
{
	char *key = palloc(strlen(text) + 1);
	char *out = key;

	for (; *text != '\0'; text++)
	{
		if (*text != '%')
			*out++ = (char) (*text == '+' ? ' ' : *text);
		else if (isxdigit((unsigned char) text[1]) && isxdigit((unsigned char) text[2]))
		{
			(void) hex_decode(text + 1, 2, out);
			if (*out == '\0')
				*out = '\x01'; /* as unusable in a location, but does not cut the key short */
			out++;
			text += 2;
		}
		else
			return NULL;
	}
	*out = '\0';
	return key;
}

static bool
report_object(const Place *place, const XmlElement *object, bool encoded, Listing *listing)
{
	const char *key = s3_xml_text(object, "Key");
	const char *size = s3_xml_text(object, "Size");
	StoredFile file = {.modified_ms = s3_xml_time(object, "LastModified")};

	if (key != NULL && encoded)
		key = decode_key(key);
	if (key == NULL || file.modified_ms < 0 || size == NULL || size[0] == '\0' ||
		strlen(size) > SIZE_MAX_DIGITS || !consists_of(size, DIGITS))
		return false;

	file.location = psprintf(S3_PREFIX "%s/%s", location_s3_object(place->location).bucket, key);
	file.size = strtoll(size, NULL, 10);
	listing_report(listing, &file);
	return true;
}

static bool
has_text(const XmlElement *parent, const char *name, const char *wanted)
{
	const char *text = s3_xml_text(parent, name);

	return text != NULL && strcmp(text, wanted) == 0;
}

/* Keys are asked for encoded, because XML cannot carry every character that one may have. */
static const char *
page_query(const Place *place, const char *token)
{
	const char *key = location_s3_object(place->location).key;
	StringInfo query = makeStringInfo();

	appendStringInfoChar(query, '?');
	if (token != NULL)
		appendStringInfo(query, "continuation-token=%s&", s3_uri_encode(token, false));
	appendStringInfoString(query, "encoding-type=url&list-type=2");
	if (key[0] != '\0')
		appendStringInfo(query, "&prefix=%s%%2F", s3_uri_encode(key, false));
	return query->data;
}

/* Returns the token of the next page, or NULL.  A page may be empty without being the last. */
static const char *
list_page(const Place *place, const char *token, Listing *listing)
{
	AwsRequest request = {.method = "GET", .max_reply = PAGE_MAX_BYTES};
	AwsReply reply = send_to_bucket(place, &request, "list", page_query(place, token));
	const XmlElement *page;
	const char *next;
	bool encoded;
	ListCell *cell;

	if (reply.status != 200)
		aws_fail(&request, &reply);
	page = reply.body == NULL ? NULL : s3_xml_parse(reply.body->data, reply.body->len);
	if (page == NULL || strcmp(page->name, "ListBucketResult") != 0)
		aws_fail_malformed(&request);
	Assert(page != NULL);

	encoded = has_text(page, "EncodingType", "url");
	foreach (cell, page->children)
	{
		const XmlElement *child = lfirst(cell);

		if (strcmp(child->name, "Contents") == 0 && !report_object(place, child, encoded, listing))
			aws_fail_malformed(&request);
	}
	if (has_text(page, "IsTruncated", "false"))
		return NULL;

	next = s3_xml_text(page, "NextContinuationToken");
	if (next == NULL || next[0] == '\0' || (token != NULL && strcmp(next, token) == 0))
		aws_fail_malformed(&request);
	return next;
}

static void
s3_list_files(const Place *place, Listing *listing)
{
	MemoryContext caller = CurrentMemoryContext;
	MemoryContext page = AllocSetContextCreate(caller, "openhouse S3 page", ALLOCSET_DEFAULT_SIZES);
	char *token = NULL;

	do
	{
		const char *next;

		MemoryContextSwitchTo(page);
		next = list_page(place, token, listing);
		MemoryContextSwitchTo(caller);
		if (token != NULL)
			pfree(token);
		token = next == NULL ? NULL : pstrdup(next);
		MemoryContextReset(page);
	} while (token != NULL);
	MemoryContextDelete(page);
}

/* Asks as vending will, with a policy.  The keys are thrown away. */
static void
s3_probe_vending(const Place *root)
{
	const S3Config *config = s3_config_parse(root->storage->options);

	if (config->sts_enabled)
		(void) sts_assume_role(config, "openhouse-probe",
							   s3_policy(psprintf("%s/", root->location), config->region, false),
							   STS_MIN_SECONDS);
}

/* S3 has no folders, and no links to check for. */
static void
nothing_to_do(const Place *place)
{
}

const StorageBackend s3_backend = {
	.prefix = S3_PREFIX,
	.kind = STORAGE_S3,
	.check_location = nothing_to_do,
	.make_folder = nothing_to_do,
	.create_file = s3_create_file,
	.read_file = s3_read_file,
	.delete_file = s3_delete_file,
	.list_files = s3_list_files,
	.probe_vending = s3_probe_vending,
};
