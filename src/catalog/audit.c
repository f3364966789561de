/*
 * audit.c
 *		The audit trail.
 */
#include "postgres.h"

#include "miscadmin.h"

#include "catalog/audit.h"

typedef struct Change
{
	const AuditNote *note;
	const char *actor;
} Change;

/* Set only while a catalog operation's own statement runs. */
static const Change *current_change;

/* Set only while an HTTP request runs. */
static AuditRequest *current_request;
static MemoryContext request_context;

void
audit_set_request(AuditRequest *request)
{
	current_request = request;
	request_context = CurrentMemoryContext;
}

static const Ident *
copy_ident(const Ident *ident)
{
	Ident *copy = palloc(sizeof(Ident));
	List *levels = NIL;
	ListCell *cell;

	foreach (cell, ident->levels)
		levels = lappend(levels, pstrdup(lfirst(cell)));
	*copy = (Ident){ident->warehouse != NULL ? pstrdup(ident->warehouse) : NULL, levels};
	return copy;
}

void
audit_attempt(AuditAttempt attempt)
{
	MemoryContext previous;
	AuditAttempt *known;

	if (current_request == NULL)
		return;
	known = &current_request->attempt;
	previous = MemoryContextSwitchTo(request_context);
	if (attempt.operation != NULL)
		known->operation = pstrdup(attempt.operation);
	if (attempt.object_type != NULL)
		known->object_type = pstrdup(attempt.object_type);
	if (attempt.ident != NULL)
		known->ident = copy_ident(attempt.ident);
	if (attempt.branch_ref_name != NULL)
		known->branch_ref_name = pstrdup(attempt.branch_ref_name);
	MemoryContextSwitchTo(previous);
}

Row *
audited_change(const AuditNote *note, Statement *query, QueryArgs args)
{
	const Change *outer = current_change;
	Change change = {note, GetUserNameFromId(GetUserId(), false)};
	Row *volatile row = NULL;

	current_change = &change;
	PG_TRY();
	{
		row = query_row(query, args);
	}
	PG_FINALLY();
	{
		current_change = outer;
	}
	PG_END_TRY();
	return row;
}

bool
audit_is_due(void)
{
	return current_change != NULL;
}

static void
insert_event(const char *operation, const AuditSubject *subject, const AuditSubject *before,
			 const AuditSubject *after)
{
	static Statement insert = {
		"INSERT INTO openhouse.audit (actor, operation, object_type, object_id, warehouse, ident, "
		"version, old_metadata_location, new_metadata_location, snapshot_id, branch_ref_name, "
		"moved_branches) VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12)"};
	const AuditNote *note = current_change->note;

	query_run(&insert, ARGS(arg_text(current_change->actor), arg_text(operation),
							arg_text(subject->object_type), arg_int64(subject->id),
							arg_text(subject->ident.warehouse), arg_ident(subject->ident),
							arg_opt_int64(subject->version),
							arg_text(before == NULL ? NULL : before->metadata_location),
							arg_text(after == NULL ? NULL : after->metadata_location),
							arg_opt_int64(note->snapshot_id), arg_text(note->branch_ref_name),
							arg_texts(note->moved_branches)));
}

void
audit_record(const AuditSubject *before, const AuditSubject *after)
{
	const char *operation = current_change->note->operation;

	Assert(before != NULL || after != NULL);

	/* A row under each name, so that the history of either shows the rename. */
	if (before != NULL && after != NULL && strcmp(operation, "RENAME") == 0)
	{
		insert_event("RENAME_FROM", before, before, after);
		insert_event("RENAME_TO", after, before, after);
	}
	else
		insert_event(operation, after != NULL ? after : before, before, after);
}
