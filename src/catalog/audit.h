/*
 * audit.h
 *		The audit trail.
 *
 * Triggers on the registries write it, so a change and its row commit together.  A trigger sees
 * the row; what it cannot see reaches it as a note, through C state that no caller can set.
 * Without a note, as during a restore, the triggers do nothing.
 */
#ifndef OH_CATALOG_AUDIT_H
#define OH_CATALOG_AUDIT_H

#include "catalog/query.h"

typedef struct AuditNote
{
	const char *operation;
	OptionalInt64 snapshot_id;
	const char *branch_ref_name;
	const List *moved_branches;
} AuditNote;

/* A registry row, before or after a change. */
typedef struct AuditSubject
{
	const char *object_type;
	int64 id;
	Ident ident;
	OptionalInt64 version;
	const char *metadata_location;
} AuditSubject;

#define AUDIT_AS(name) (&(AuditNote){.operation = (name)})

/* Run a statement that changes a registry.  Returns its first row, or NULL. */
extern Row *audited_change(const AuditNote *note, Statement *query, QueryArgs args);

/* What an HTTP request is trying to do.  A NULL member is not known. */
typedef struct AuditAttempt
{
	const char *operation;   /* as a success would record it; "READ" for a read */
	const char *object_type; /* "WAREHOUSE", "NAMESPACE", "TABLE" or "VIEW" */
	const Ident *ident;
	const char *branch_ref_name;
} AuditAttempt;

/*
 * Say early what is being attempted, so that the row of a failure or of a read can name it.  A
 * later call replaces the members that it sets.  This copies them, runs no SQL, and does nothing
 * outside an HTTP request.
 */
extern void audit_attempt(AuditAttempt attempt);

/* An HTTP request, as its rows describe it. */
typedef struct AuditRequest
{
	const char *api;
	const char *client;
	const char *session_id;
	AuditAttempt attempt;
} AuditRequest;

/* For the server.  The request must be in the current memory context; NULL ends it. */
extern void audit_set_request(AuditRequest *request);

/* For the triggers.  One of the two subjects may be NULL. */
extern bool audit_is_due(void);
extern void audit_record(const AuditSubject *before, const AuditSubject *after);

#endif
