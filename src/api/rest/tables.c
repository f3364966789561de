/*
 * tables.c
 *		REST handlers for tables.
 */
#include "postgres.h"

#include "common/hashfn.h"

#include "api/rest/handlers.h"
#include "api/rest/request.h"
#include "base/errors.h"
#include "base/json_write.h"
#include "catalog/tables.h"

/* All that decides a reply's content, apart from the metadata file.  It is part of the ETag. */
typedef struct ReplyShape
{
	bool referenced_only;
} ReplyShape;

static const ReplyShape whole_table = {.referenced_only = false};

/* The version would not do as a key: it repeats after a rollback, and in a table made anew. */
static char *
entity_tag(const CatalogRelation *table, ReplyShape shape)
{
	const char *location = table->metadata_location;
	uint64 hash = hash_bytes_extended((const unsigned char *) location, (int) strlen(location), 0);

	return psprintf("\"%016llx-%s\"", (unsigned long long) hash,
					shape.referenced_only ? "refs" : "all");
}

/* Begins the reply's object, and leaves it open. */
static void
put_metadata(HttpResponse *response, LoadedRelation table, ReplyShape shape)
{
	StringInfo out = &response->body;

	json_begin_object(out, NULL);
	if (table.relation != NULL)
	{
		strmap_set(response->headers, "ETag", entity_tag(table.relation, shape));
		json_put_string(out, "metadata-location", table.relation->metadata_location);
	}
	json_put_raw(out, "metadata", table.metadata->data, table.metadata->len);
}

/* The specification's LoadTableResult. */
static void
put_load_result(HttpResponse *response, LoadedRelation table, ReplyShape shape)
{
	put_metadata(response, table, shape);
	json_begin_object(&response->body, "config");
	json_end_object(&response->body);
	json_end_object(&response->body);
}

static TableDefinition
read_definition(const Json *body)
{
	const Json *spec = json_opt_object(body, "partition-spec");
	const Json *order = json_opt_object(body, "write-order");
	TableDefinition definition = {0};

	definition.schema = schema_parse(json_get_object(body, "schema"));
	definition.spec = spec != NULL ? partition_spec_parse(spec) : NULL;
	definition.sort_order = order != NULL ? sort_order_parse(order) : NULL;
	definition.location = json_opt_string(body, "location");
	definition.properties = strmap_from_json(json_opt(body, "properties"), "properties");
	definition.staged = json_opt_bool(body, "stage-create", false);
	return definition;
}

void
rest_create_table(const HttpRequest *request, HttpResponse *response)
{
	const Json *body = rest_body(request);
	Ident ident = ident_child(rest_path_namespace(request), json_get_string(body, "name"));
	TableDefinition definition = read_definition(body);
	LoadedRelation table =
		definition.staged ? table_stage(ident, definition) : table_create(ident, definition);

	put_load_result(response, table, whole_table);
}

static ReplyShape
requested_shape(const HttpRequest *request)
{
	const char *snapshots = rest_query(request, "snapshots");

	if (snapshots == NULL || pg_strcasecmp(snapshots, "all") == 0)
		return whole_table;
	if (pg_strcasecmp(snapshots, "refs") != 0)
		refuse(OH_INVALID, "\"snapshots\" must be all or refs, not \"%s\"", excerpt(snapshots));
	return (ReplyShape){.referenced_only = true};
}

/* Answer 304 if the client has the current reply.  This reads none of the table's history. */
static bool
answer_not_modified(const HttpRequest *request, HttpResponse *response, Ident ident,
					ReplyShape shape)
{
	const char *held = strmap_get(request->headers, "if-none-match");
	const char *current;

	if (held == NULL)
		return false;

	/* A tag has quotes at its ends only, so a search copes with lists and with "W/". */
	current = entity_tag(relation_load(KIND_TABLE, ident), shape);
	if (strstr(held, current) == NULL && strcmp(held, "*") != 0)
		return false;

	response->status = 304;
	strmap_set(response->headers, "ETag", current);
	return true;
}

void
rest_load_table(const HttpRequest *request, HttpResponse *response)
{
	Ident ident = rest_path_relation(request);
	ReplyShape shape = requested_shape(request);

	if (!answer_not_modified(request, response, ident, shape))
		put_load_result(response, table_load(ident, shape.referenced_only), shape);
}

void
rest_commit_table(const HttpRequest *request, HttpResponse *response)
{
	const Json *body = rest_body(request);
	TableCommit commit = {0};

	commit.ident = rest_commit_target(request, body);
	commit.requirements = json_opt_array(body, "requirements");
	commit.updates = json_get_array(body, "updates");
	put_metadata(response, table_commit(&commit), whole_table);
	json_end_object(&response->body);
}

void
rest_drop_table(const HttpRequest *request, HttpResponse *response)
{
	/* Files are left either way, but a value that means neither must not drop the table. */
	(void) rest_query_flag(request, "purgeRequested");
	relation_drop(KIND_TABLE, rest_path_relation(request), false);
}

/* Reports are acknowledged and not kept. */
void
rest_report_metrics(const HttpRequest *request, HttpResponse *response)
{
	relation_load(KIND_TABLE, rest_path_relation(request));
	(void) json_get_string(rest_body(request), "report-type");
}
