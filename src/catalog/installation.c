/*
 * installation.c
 *		The extension's presence in the current database.
 */
#include "postgres.h"

#include "access/htup_details.h"
#include "catalog/dependency.h"
#include "catalog/pg_namespace.h"
#include "commands/extension.h"
#include "utils/syscache.h"

#include "catalog/installation.h"

/* Anyone may make a schema of this name, and the server must not take its tables for ours. */
static bool
is_our_schema(Oid schema)
{
	static Oid verified = InvalidOid;
	Oid extension;

	if (schema == verified)
		return true;
	extension = get_extension_oid("openhouse", true);
	if (!OidIsValid(extension) || getExtensionOfObject(NamespaceRelationId, schema) != extension)
		return false;
	verified = schema;
	return true;
}

Oid
installation_owner(void)
{
	HeapTuple tuple = SearchSysCache1(NAMESPACENAME, CStringGetDatum("openhouse"));
	Form_pg_namespace schema;
	Oid owner;

	if (!HeapTupleIsValid(tuple))
		return InvalidOid;
	schema = (Form_pg_namespace) GETSTRUCT(tuple);
	owner = is_our_schema(schema->oid) ? schema->nspowner : InvalidOid;
	ReleaseSysCache(tuple);
	return owner;
}
