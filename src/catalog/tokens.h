/*
 * tokens.h
 *		Bearer tokens.  Each stands for a PostgreSQL role, and only its hash is stored.
 */
#ifndef OH_CATALOG_TOKENS_H
#define OH_CATALOG_TOKENS_H

/* Returns the secret. */
extern char *token_create(Oid role);

/* InvalidOid if the token is unknown, or its role is gone. */
extern Oid token_role(const char *secret);

#endif
