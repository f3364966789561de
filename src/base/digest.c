/*
 * digest.c
 *		SHA-256 and its HMAC, of strings.
 */
#include "postgres.h"

#include "common/hmac.h"
#include "utils/builtins.h"
#if PG_VERSION_NUM >= 160000
#include "varatt.h"
#endif

#include "base/digest.h"
#include "base/util.h"

Digest
sha256_of(const char *message)
{
	const bytea *hash =
		DatumGetByteaPP(DirectFunctionCall1(sha256_bytea, CStringGetTextDatum(message)));
	Digest digest;

	memcpy(digest.bytes, VARDATA_ANY(hash), sizeof(digest.bytes));
	return digest;
}

Digest
hmac_sha256(const void *key, size_t key_length, const char *message)
{
	pg_hmac_ctx *context = pg_hmac_create(PG_SHA256);
	Digest digest = {0};
	bool done = context != NULL && pg_hmac_init(context, key, key_length) == 0 &&
				pg_hmac_update(context, (const uint8 *) message, strlen(message)) == 0 &&
				pg_hmac_final(context, digest.bytes, sizeof(digest.bytes)) == 0;

	pg_hmac_free(context);
	if (!done)
		elog(ERROR, "could not compute an HMAC");
	return digest;
}

char *
digest_text(Digest digest)
{
	return hex_text(digest.bytes, sizeof(digest.bytes));
}
