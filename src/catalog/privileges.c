/*
 * privileges.c
 *		Who may do what.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "utils/acl.h"

#include "base/errors.h"
#include "catalog/privileges.h"

bool
is_administrator(void)
{
	Oid administrators;

	if (superuser())
		return true;
	administrators = get_role_oid(ADMINISTRATORS_ROLE, true);
	return OidIsValid(administrators) && has_privs_of_role(GetUserId(), administrators);
}

void
require_administrator(void)
{
	if (!is_administrator())
		refuse(OH_FORBIDDEN, "permission denied: only members of \"%s\" may do this",
			   ADMINISTRATORS_ROLE);
}
