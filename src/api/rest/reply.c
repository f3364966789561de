/*
 * reply.c
 *		Replies that carry the metadata of a table or view.
 */
#include "postgres.h"

#include "common/hashfn.h"

#include "api/rest/handlers.h"
#include "api/rest/reply.h"
#include "base/json_write.h"

/* Good only within rest_run_handler(). */
static LoadedRelation last_changed;

/* The version would not do as a key: it repeats after a rollback, and in a table made anew. */
char *
rest_entity_tag(const CatalogRelation *relation, ReplyShape shape)
{
	const char *location = relation->metadata_location;
	uint64 hash = hash_bytes_extended((const unsigned char *) location, (int) strlen(location), 0);

	return psprintf("\"%016llx-%s\"", (unsigned long long) hash,
					shape.referenced_only ? "refs" : "all");
}

/* Begins the reply's object, and leaves it open. */
static void
put_metadata(HttpResponse *response, LoadedRelation loaded, ReplyShape shape)
{
	StringInfo out = &response->body;

	json_begin_object(out, NULL);
	if (loaded.relation != NULL)
	{
		strmap_set(response->headers, "ETag", rest_entity_tag(loaded.relation, shape));
		json_put_string(out, "metadata-location", loaded.relation->metadata_location);
	}
	json_put_raw(out, "metadata", loaded.metadata->data, loaded.metadata->len);
}

void
rest_reply_to_load(HttpResponse *response, LoadedRelation loaded, ReplyShape shape)
{
	put_metadata(response, loaded, shape);
	json_begin_object(&response->body, "config");
	json_end_object(&response->body);
	json_end_object(&response->body);
}

void
rest_reply_to_change(const HttpRequest *request, HttpResponse *response, LoadedRelation changed)
{
	HttpHandler handler = request->route->handler;

	last_changed = changed;

	/* The specification gives these two replies no "config". */
	if (handler == rest_commit_table || handler == rest_unregister_table)
	{
		put_metadata(response, changed, WHOLE_RELATION);
		json_end_object(&response->body);
	}
	else
		rest_reply_to_load(response, changed, WHOLE_RELATION);
}

LoadedRelation
rest_run_handler(const HttpRequest *request, HttpResponse *response)
{
	last_changed = (LoadedRelation){0};
	request->route->handler(request, response);
	return last_changed;
}
