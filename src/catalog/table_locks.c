/*
 * table_locks.c
 *		Freezing a table.
 *
 * A lock is taken under the lock of the table's row, where every change also looks for one.  So
 * once it has committed, no change that began earlier can still land.  Expiry is worked out at
 * each look, and needs no worker.
 */
#include "postgres.h"

#include "base/errors.h"
#include "base/json_write.h"
#include "base/util.h"
#include "catalog/relation_access.h"
#include "catalog/table_locks.h"
#include "catalog/table_store.h"

#define MAX_MESSAGE_BYTES 1000
#define MS_PER_DAY (INT64CONST(1000) * SECS_PER_DAY)

/* The stored state, in force or not.  Most policies have none, and need not be parsed. */
static const Json *
stored_state(const CatalogRelation *relation)
{
	const char *policies = relation->traits.policies;

	if (policies == NULL || strstr(policies, LOCK_STATE) == NULL)
		return NULL;
	return json_opt_object(json_parse_string(policies, "policies"), LOCK_STATE);
}

static bool
is_in_force(const Json *state)
{
	int32 days = json_opt_int32(state, "expirationInDays", 0);

	if (!json_opt_bool(state, "locked", false))
		return false;
	return days == 0 || now_ms() - days * MS_PER_DAY < json_get_int64(state, "creationTime");
}

bool
table_is_locked(const CatalogRelation *relation)
{
	return is_in_force(stored_state(relation));
}

void
table_check_unlocked(const CatalogRelation *relation)
{
	const Json *state = stored_state(relation);
	const char *message = json_opt_string(state, "message");

	if (is_in_force(state))
		refuse(OH_LOCKED, "table %s is locked%s%s", ident_dotted(relation->ident),
			   message != NULL ? ": " : "", message != NULL ? message : "");
}

static const char *
policies_with(const char *stored, const TableLock *lock)
{
	static const char *const replaced[] = {LOCK_STATE, NULL};
	StringInfo out = makeStringInfo();

	json_begin_object(out, NULL);
	if (stored != NULL)
		json_put_members(out, json_other_members(json_parse_string(stored, "policies"), replaced));
	else
		json_put_bool(out, "sharingEnabled", false);
	if (lock != NULL)
	{
		json_begin_object(out, LOCK_STATE);
		json_put_bool(out, "locked", true);
		json_put_opt_string(out, "message", lock->message);
		json_put_int(out, "creationTime", lock->creation_time_ms);
		json_put_int(out, "expirationInDays", lock->expiration_in_days);
		json_end_object(out);
	}
	json_end_object(out);
	return out->data;
}

static const CatalogRelation *
store_lock(Ident ident, const TableLock *lock)
{
	CatalogRelation *relation = relation_open(KIND_TABLE, ident, PRIV_LOCK_ADMIN);
	TableEdit edit;
	AuditNote note;

	if (lock == NULL && stored_state(relation) == NULL)
		return relation;
	edit = table_edit_begin(relation);
	relation->traits.policies = policies_with(relation->traits.policies, lock);
	edit.traits_changed = true;
	note = table_note(lock != NULL ? "LOCK" : "UNLOCK", edit.table, &edit.change);
	return table_edit_finish(&edit, &note).relation;
}

const CatalogRelation *
table_lock_take(Ident ident, TableLock lock)
{
	if (lock.message != NULL && strlen(lock.message) > MAX_MESSAGE_BYTES)
		refuse(OH_OVER_LIMIT, "a lock's message cannot be longer than %d bytes", MAX_MESSAGE_BYTES);
	if (lock.creation_time_ms < 0)
		refuse(OH_INVALID, "a lock's creation time cannot be negative");
	if (lock.expiration_in_days < 0 || lock.expiration_in_days > PG_INT32_MAX)
		refuse(OH_INVALID, "a lock's days until expiry must be between 0 and %d", PG_INT32_MAX);
	return store_lock(ident, &lock);
}

const CatalogRelation *
table_lock_release(Ident ident)
{
	return store_lock(ident, NULL);
}
