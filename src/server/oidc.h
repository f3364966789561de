/*
 * oidc.h
 *		Logging in with a token from an OpenID Connect provider.
 */
#ifndef OH_SERVER_OIDC_H
#define OH_SERVER_OIDC_H

#include "server/call.h"

typedef struct OidcSettings
{
	char *issuer; /* empty if there is no provider */
	char *audience;
	char *jwks_url;
	char *ca_file;
	char *role_claim;
	char *required_role;
	bool allow_admins;
	int refresh_interval; /* ms */
} OidcSettings;

extern OidcSettings oidc_settings;

/* Whether this bearer token is for oidc_identify() to judge. */
extern bool oidc_recognizes(const char *token);

/* Sets the request's role, or refuses the call.  For the front worker, in a transaction. */
extern void oidc_identify(Call *call, const char *token);

#endif
