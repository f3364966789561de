/*
 * idempotency.c
 *		Remembering how a request ended.
 *
 * The row is inserted before the request does anything, so the primary key is what makes a
 * concurrent duplicate wait.
 */
#include "postgres.h"

#include "catalog/idempotency.h"

/* Beyond the lifetime, for a last retry that is still on its way. */
#define GRACE_MINUTES 5
#define EXPIRY_BATCH 10000

uint64
idempotency_expire(void)
{
	static Statement delete = {"DELETE FROM openhouse.idempotency_keys WHERE ctid = ANY (ARRAY("
							   "SELECT ctid FROM openhouse.idempotency_keys "
							   "WHERE created_at < now() - $1 * interval '1 minute' "
							   "ORDER BY created_at LIMIT $2 FOR UPDATE SKIP LOCKED))"};

	return query_run(&delete, ARGS(arg_int64(IDEMPOTENCY_LIFETIME_MINUTES + GRACE_MINUTES),
								   arg_int64(EXPIRY_BATCH)));
}
