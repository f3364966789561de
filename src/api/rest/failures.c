/*
 * failures.c
 *		Errors in Iceberg's envelope.
 *
 * Clients act on the status: after a 4xx they delete the files that they wrote for a commit, and
 * after a 5xx they keep them.  So whatever is not known to be the client's mistake is a 5xx.
 */
#include "postgres.h"

#include "api/rest/handlers.h"
#include "base/errors.h"
#include "base/json_write.h"
#include "catalog/relations.h"

typedef enum RuleScope
{
	ANYWHERE,
	ON_VIEWS,
	ON_READS
} RuleScope;

typedef struct FailureRule
{
	int sqlstate; /* or a whole class */
	RuleScope scope;
	int status;
	const char *type;
	bool transient; /* worth trying again at once */
} FailureRule;

#define BAD_REQUEST "BadRequestException"
#define UNAVAILABLE "ServiceUnavailableException"

/*
 * The first rule that fits wins.  A refusal by the server itself has a status and no SQLSTATE, and
 * takes the first rule with that status.
 */
static const FailureRule rules[] = {
	{OH_INVALID, ON_VIEWS, 400, "IllegalArgumentException"},
	{OH_INVALID, ANYWHERE, 400, BAD_REQUEST},
	{OH_MALFORMED, ANYWHERE, 400, BAD_REQUEST},
	{OH_BAD_ENCODING, ANYWHERE, 400, BAD_REQUEST},
	{ERRCODE_DATA_EXCEPTION, ANYWHERE, 400, BAD_REQUEST},
	{OH_OVER_LIMIT, ANYWHERE, 400, BAD_REQUEST},
	{OH_UNAUTHENTICATED, ANYWHERE, 401, "NotAuthorizedException"},
	{OH_FORBIDDEN, ANYWHERE, 403, "ForbiddenException"},

	{OH_NO_FILE, ANYWHERE, 404, "NotFoundException"},
	{OH_NO_WAREHOUSE, ANYWHERE, 404, "NoSuchWarehouseException"},
	{OH_NO_NAMESPACE, ANYWHERE, 404, "NoSuchNamespaceException"},
	{OH_NO_RELATION, ON_VIEWS, 404, "NoSuchViewException"},
	{OH_NO_RELATION, ANYWHERE, 404, "NoSuchTableException"},
	{OH_UNSUPPORTED, ANYWHERE, 406, "UnsupportedOperationException"},

	/* A standby cancels a read that is in recovery's way with the code of a lost race. */
	{OH_CONFLICT, ON_READS, 503, UNAVAILABLE, true},
	{OH_CONFLICT, ANYWHERE, 409, "CommitFailedException"},
	{OH_NAMESPACE_EXISTS, ANYWHERE, 409, "AlreadyExistsException"},
	{OH_RELATION_EXISTS, ANYWHERE, 409, "AlreadyExistsException"},
	{OH_NOT_EMPTY, ANYWHERE, 409, "NamespaceNotEmptyException"},
	{OH_CONTRADICTORY, ANYWHERE, 422, "UnprocessableEntityException"},

	{ERRCODE_T_R_DEADLOCK_DETECTED, ANYWHERE, 503, UNAVAILABLE, true},
	{ERRCODE_LOCK_NOT_AVAILABLE, ANYWHERE, 503, UNAVAILABLE, true},
	{ERRCODE_OPERATOR_INTERVENTION, ANYWHERE, 503, UNAVAILABLE}, /* a timeout, a shutdown */
	{ERRCODE_READ_ONLY_SQL_TRANSACTION, ANYWHERE, 503, UNAVAILABLE},
	{ERRCODE_INSUFFICIENT_RESOURCES, ANYWHERE, 503, UNAVAILABLE},
	{OH_STORAGE_FAILED, ANYWHERE, 503, UNAVAILABLE},
};

static bool
in_scope(RuleScope scope, const HttpRoute *route)
{
	if (scope == ANYWHERE)
		return true;
	if (route == NULL)
		return false;
	return scope == ON_VIEWS ? route->tag == KIND_VIEW : (route->flags & ROUTE_EXECUTOR) == 0;
}

static bool
fits(const FailureRule *rule, const HttpRequest *request, const HttpFailure *failure)
{
	if (failure->status != 0)
		return rule->scope == ANYWHERE && rule->status == failure->status;
	return in_scope(rule->scope, request->route) &&
		   (rule->sqlstate == failure->sqlstate ||
			rule->sqlstate == ERRCODE_TO_CATEGORY(failure->sqlstate));
}

static FailureRule
choose_rule(const HttpRequest *request, const HttpFailure *failure)
{
	int status = failure->status != 0 ? failure->status : 500;

	if (failure->outcome_unknown)
		return (FailureRule){.status = 500, .type = "CommitStateUnknownException"};
	for (size_t i = 0; i < lengthof(rules); i++)
		if (fits(&rules[i], request, failure))
			return rules[i];
	return (FailureRule){.status = status,
						 .type = status < 500 ? BAD_REQUEST : "InternalServerError"};
}

void
rest_render_failure(const HttpRequest *request, const HttpFailure *failure, HttpResponse *response)
{
	FailureRule rule = choose_rule(request, failure);
	StringInfo out = &response->body;

	response->status = rule.status;

	/* Java sends even a commit again when it sees this, so it is only for work that was undone. */
	if (rule.transient && failure->status == 0)
		strmap_set(response->headers, "Retry-After", "1");

	json_begin_object(out, NULL);
	json_begin_object(out, "error");
	json_put_string(out, "message", failure->message);
	json_put_string(out, "type", rule.type);
	json_put_int(out, "code", rule.status);
	json_end_object(out);
	json_end_object(out);
}
