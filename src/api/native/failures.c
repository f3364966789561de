/*
 * failures.c
 *		Errors in OpenHouse's envelope.
 *
 * Clients act on the status.  After a 4xx they delete the files that they wrote for a commit, and
 * they take a 404 to mean that the table is gone.  So whatever is not known to be the client's
 * mistake is a 5xx.
 */
#include "postgres.h"

#include "api/native/handlers.h"
#include "base/errors.h"
#include "base/json_write.h"
#include "catalog/relations.h"

typedef struct FailureRule
{
	int sqlstate; /* or a whole class */
	int status;
} FailureRule;

typedef struct StatusName
{
	int status;
	const char *name;
	const char *phrase;
} StatusName;

/* The first rule that fits wins. */
static const FailureRule rules[] = {
	{OH_INVALID, 400},
	{OH_MALFORMED, 400},
	{OH_BAD_ENCODING, 400},
	{ERRCODE_DATA_EXCEPTION, 400},
	{OH_OVER_LIMIT, 400},
	{OH_VETOED, 400},
	{OH_CONTRADICTORY, 400},
	{OH_UNSUPPORTED, 400},
	{OH_UNAUTHENTICATED, 401},
	{OH_FORBIDDEN, 403},

	{OH_NO_WAREHOUSE, 404},
	{OH_NO_NAMESPACE, 404},
	{OH_NO_RELATION, 404},
	{OH_NO_FILE, 404},

	{OH_CONFLICT, 409},
	{OH_NAMESPACE_EXISTS, 409},
	{OH_RELATION_EXISTS, 409},
	{OH_NOT_EMPTY, 409},

	{ERRCODE_OPERATOR_INTERVENTION, 503},
	{ERRCODE_READ_ONLY_SQL_TRANSACTION, 503},
	{ERRCODE_INSUFFICIENT_RESOURCES, 503},
	{OH_STORAGE_FAILED, 503},
};

/* For a code that the API defines and nothing raises. */
#define RESERVED (-1)

/* Routes for views look here first.  The API's codes choose a status, and are never sent. */
static const FailureRule view_rules[] = {
	{OH_INVALID, 400},         /* UNSUPPORTED_VIEW_SCHEMA */
	{OH_INVALID, 400},         /* UNSUPPORTED_VIEW_DIALECT */
	{OH_INVALID, 400},         /* INVALID_VIEW_DEFINITION */
	{OH_NO_RELATION, 404},     /* NO_SUCH_VIEW */
	{OH_NO_NAMESPACE, 404},    /* DATABASE_NOT_FOUND */
	{VIEWS_DISABLED, 404},     /* VIEWS_DISABLED */
	{OH_RELATION_EXISTS, 409}, /* VIEW_ALREADY_EXISTS */
	{OH_RELATION_EXISTS, 409}, /* NAME_ALREADY_EXISTS_AS_TABLE */
	{OH_CONFLICT, 409},        /* CONCURRENT_VIEW_MODIFICATION */
	{RESERVED, 422},           /* VIEW_ADMISSION_FAILED */
	{RESERVED, 422},           /* REQUIRED_REPRESENTATION_MISSING */
	{RESERVED, 422},           /* DEPENDENCY_CYCLE */
	{RESERVED, 422},           /* MAX_VIEW_DEPTH_EXCEEDED */
	{RESERVED, 503},           /* ADMISSION_SERVICE_UNAVAILABLE */
};

/* As Spring has them.  The last stands for any other. */
static const StatusName status_names[] = {
	{400, "BAD_REQUEST", "Bad Request"},
	{403, "FORBIDDEN", "Forbidden"},
	{404, "NOT_FOUND", "Not Found"},
	{405, "METHOD_NOT_ALLOWED", "Method Not Allowed"},
	{408, "REQUEST_TIMEOUT", "Request Timeout"},
	{409, "CONFLICT", "Conflict"},
	{413, "PAYLOAD_TOO_LARGE", "Payload Too Large"},
	{414, "URI_TOO_LONG", "URI Too Long"},
	{415, "UNSUPPORTED_MEDIA_TYPE", "Unsupported Media Type"},
	{422, "UNPROCESSABLE_ENTITY", "Unprocessable Entity"},
	{429, "TOO_MANY_REQUESTS", "Too Many Requests"},
	{431, "REQUEST_HEADER_FIELDS_TOO_LARGE", "Request Header Fields Too Large"},
	{503, "SERVICE_UNAVAILABLE", "Service Unavailable"},
	{500, "INTERNAL_SERVER_ERROR", "Internal Server Error"},
};

int
native_failure_status(int sqlstate)
{
	for (size_t i = 0; i < lengthof(rules); i++)
		if (rules[i].sqlstate == sqlstate || rules[i].sqlstate == ERRCODE_TO_CATEGORY(sqlstate))
			return rules[i].status;
	return 500;
}

static int
choose_status(const HttpRequest *request, const HttpFailure *failure)
{
	if (failure->outcome_unknown)
		return 503;
	/* An unknown route must not pass for a missing table. */
	if (failure->status == 404)
		return 400;
	if (failure->status != 0)
		return failure->status;
	if (request->route != NULL && request->route->tag == KIND_VIEW)
		for (size_t i = 0; i < lengthof(view_rules); i++)
			if (view_rules[i].sqlstate == failure->sqlstate)
				return view_rules[i].status;
	return native_failure_status(failure->sqlstate);
}

static const StatusName *
name_of(int status)
{
	const StatusName *name = status_names;

	while (name->status != status && name < &status_names[lengthof(status_names) - 1])
		name++;
	return name;
}

void
native_render_failure(const HttpRequest *request, const HttpFailure *failure,
					  HttpResponse *response)
{
	StringInfo out = &response->body;

	response->status = choose_status(request, failure);
	if (response->status == 401)
		return;
	json_begin_object(out, NULL);
	json_put_string(out, "status", name_of(response->status)->name);
	json_put_string(out, "error", name_of(response->status)->phrase);
	json_put_string(out, "message", failure->message);
	json_put_null(out, "stacktrace");
	json_put_string(out, "cause", "Not Available");
	json_end_object(out);
}
