/*
 * tokens.c
 *		Bearer tokens.
 *
 * A secret is 256 random bits, so a plain hash protects it as well as a slow one would.
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "miscadmin.h"
#include "utils/acl.h"
#include "utils/builtins.h"
#include "utils/syscache.h"

#include "base/errors.h"
#include "base/util.h"
#include "catalog/privileges.h"
#include "catalog/query.h"
#include "catalog/tokens.h"

#define SECRET_PREFIX "oh_"
#define SECRET_BYTES 32

/* Hashed here, so that no statement, and therefore no log of statements, has the secret. */
static QueryArg
arg_hash(const char *secret)
{
	Datum hash = DirectFunctionCall1(sha256_bytea, CStringGetTextDatum(secret));

	return (QueryArg){BYTEAOID, hash, false};
}

char *
token_create(Oid role)
{
	static Statement insert = {"INSERT INTO openhouse.tokens (hash, role) VALUES ($1, $2)"};
	uint8 random[SECRET_BYTES];
	char *secret;

	require_administrator();
	if (!SearchSysCacheExists1(AUTHOID, ObjectIdGetDatum(role)))
		refuse(ERRCODE_UNDEFINED_OBJECT, "role with OID %u does not exist", role);
	if (superuser_arg(role) && !superuser())
		refuse(OH_FORBIDDEN, "permission denied: only a superuser may make a superuser's token");

	random_bytes(random, sizeof(random));
	secret = psprintf(SECRET_PREFIX "%s", hex_text(random, sizeof(random)));
	query_run(&insert, ARGS(arg_hash(secret), arg_role(role)));
	return secret;
}

Oid
token_role(const char *secret)
{
	static Statement select = {"SELECT role FROM openhouse.tokens WHERE hash = $1"};
	Row *row = query_row(&select, ARGS(arg_hash(secret)));

	if (row == NULL || !SearchSysCacheExists1(AUTHOID, row->values[0]))
		return InvalidOid;
	return row_oid(row, 0);
}
