/*
 * namespaces.c
 *		The registry of namespaces.
 *
 * Whoever puts something into a namespace holds a key-share lock on its row.  A drop takes the
 * exclusive lock and then looks, so nothing can arrive in a namespace that it found empty.
 */
#include "postgres.h"

#include "utils/builtins.h"
#if PG_VERSION_NUM >= 160000
#include "varatt.h"
#endif

#include "base/errors.h"
#include "catalog/places.h"
#include "catalog/areas.h"
#include "catalog/audit.h"
#include "catalog/grants.h"
#include "catalog/namespaces.h"
#include "catalog/query_memo.h"
#include "catalog/visibility.h"

/* Names in a default location are there for people.  A hash or a UUID makes it unique. */
#define FOLDER_NAME_BYTES 48
#define FOLDER_HASH_BYTES 8
#define FOLDER_LEVELS 4

#define SELECT_NAMESPACE                                                                           \
	"SELECT id, ident, properties, parent_id FROM openhouse.namespaces " BY_NAME_SQL

static Statement for_reading = {SELECT_NAMESPACE};
static Statement for_keeping = {SELECT_NAMESPACE " FOR KEY SHARE"};
static Statement for_changing = {SELECT_NAMESPACE " FOR NO KEY UPDATE"};
static Statement for_dropping = {SELECT_NAMESPACE " FOR UPDATE"};

static Namespace *
namespace_from_row(const Warehouse *warehouse, const Row *row)
{
	Namespace *namespace;

	if (row == NULL)
		return NULL;
	namespace = palloc(sizeof(Namespace));
	namespace->id = row_int64(row, 0);
	namespace->warehouse = warehouse;
	namespace->ident = row_ident(row, 1);
	namespace->properties = row_map(row, 2);
	namespace->parent_id = row_int64(row, 3);
	return namespace;
}

Securable
namespace_securable(const Namespace *namespace)
{
	return (Securable){SECURABLE_NAMESPACE, namespace->id, namespace->parent_id, namespace->ident};
}

static Namespace *
find(Statement *purpose, const Warehouse *warehouse, Ident ident)
{
	QueryArgs args = ARGS(arg_text(warehouse->name), arg_text(ident_key(ident)));

	return namespace_from_row(warehouse, purpose == &for_reading ? memo_row(purpose, args)
																 : query_row(purpose, args));
}

static Namespace *
required(Namespace *namespace, Ident ident)
{
	if (namespace == NULL && ident.levels == NIL)
		refuse(OH_NO_NAMESPACE, "Namespace does not exist: the name has no namespace");
	if (namespace == NULL)
		refuse(OH_NO_NAMESPACE, "Namespace does not exist: %s", ident_dotted(ident));
	return namespace;
}

Namespace *
namespace_find(const Warehouse *warehouse, Ident ident)
{
	return find(&for_reading, warehouse, ident);
}

Namespace *
namespace_get(const Warehouse *warehouse, Ident ident)
{
	return required(namespace_find(warehouse, ident), ident);
}

Securable
namespace_nearest(const Warehouse *warehouse, Ident ident)
{
	for (; ident.levels != NIL; ident = ident_parent(ident))
	{
		const Namespace *namespace = namespace_find(warehouse, ident);

		if (namespace != NULL)
			return namespace_securable(namespace);
	}
	return warehouse_securable(warehouse);
}

/* Only those who hold a privilege above a name are told that it is not in use. */
static Namespace *
checked(Namespace *namespace, const Warehouse *warehouse, Ident ident, Privileges needed)
{
	bool allowed;

	if (namespace == NULL)
		allowed = is_administrator() || privileges_held(namespace_nearest(warehouse, ident)) != 0;
	else if (needed == 0)
		allowed = is_visible(namespace_securable(namespace));
	else
		allowed = (needed & ~privileges_held(namespace_securable(namespace))) == 0;
	if (!allowed)
		refuse_privilege(needed, SECURABLE_NAMESPACE, ident);
	return namespace;
}

/* Checks before the lock, lest a stranger wait for it, and again for the row that was locked. */
static Namespace *
lock(Statement *purpose, const Warehouse *warehouse, Ident ident, Privileges needed)
{
	if (!is_administrator())
		checked(namespace_find(warehouse, ident), warehouse, ident, needed);
	return checked(find(purpose, warehouse, ident), warehouse, ident, needed);
}

Namespace *
namespace_open(const Warehouse *warehouse, Ident ident, Privileges needed)
{
	return required(lock(&for_keeping, warehouse, ident, needed), ident);
}

Namespace *
namespace_load(Ident ident)
{
	const Warehouse *warehouse = warehouse_get(ident.warehouse);

	return required(checked(namespace_find(warehouse, ident), warehouse, ident, 0), ident);
}

bool
namespace_exists(Ident ident)
{
	const Namespace *namespace = namespace_find(warehouse_get(ident.warehouse), ident);

	return namespace != NULL && is_visible(namespace_securable(namespace));
}

static bool
is_safe_in_path(char c)
{
	return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') || c == '_' ||
		   c == '-';
}

static void
append_folder(StringInfo path, const char *name)
{
	if (path->len == 0 || path->data[path->len - 1] != '/')
		appendStringInfoChar(path, '/');
	for (int i = 0; i < FOLDER_NAME_BYTES && name[i] != '\0'; i++)
		appendStringInfoChar(path, is_safe_in_path(name[i]) ? name[i] : '_');
}

/* No plain name has a dot in its folder, and the hash is too strong to find a name to match. */
static void
append_hash(StringInfo path, const char *text)
{
	Datum hash = DirectFunctionCall1(sha256_bytea, CStringGetTextDatum(text));
	char hex[FOLDER_HASH_BYTES * 2 + 1] = {0};

	hex_encode(VARDATA_ANY(DatumGetByteaPP(hash)), FOLDER_HASH_BYTES, hex);
	appendStringInfo(path, ".%s", hex);
}

/* Rights to files go by folder, so no two namespaces may have the same one by default. */
static void
append_namespace_folders(StringInfo path, Ident ident)
{
	for (int i = 0; i < Min(list_length(ident.levels), FOLDER_LEVELS); i++)
	{
		const char *name = list_nth(ident.levels, i);

		append_folder(path, name);
		if (strcmp(strrchr(path->data, '/') + 1, name) != 0)
			append_hash(path, name);
	}
	if (list_length(ident.levels) > FOLDER_LEVELS)
	{
		append_folder(path, ident_name(ident));
		append_hash(path, ident_key(ident));
	}
}

char *
namespace_location(const Namespace *namespace)
{
	const char *chosen = strmap_get(namespace->properties, NAMESPACE_LOCATION);
	StringInfo path;

	if (chosen != NULL)
		return pstrdup(chosen);
	path = makeStringInfo();
	appendStringInfoString(path, namespace->warehouse->location);
	append_namespace_folders(path, namespace->ident);
	return path->data;
}

char *
namespace_folder(const Namespace *namespace, const char *name)
{
	StringInfo path = makeStringInfo();

	appendStringInfoString(path, namespace_location(namespace));
	append_folder(path, name);
	return path->data;
}

static QueryArg
arg_place(const Namespace *namespace)
{
	return arg_text(place_of(namespace_location(namespace)));
}

/* Clients send back the location that they were told. */
static void
check_properties(const Warehouse *warehouse, const StrMap *properties, const char *old_location)
{
	const char *location = strmap_get(properties, NAMESPACE_LOCATION);

	if (location == NULL)
		return;
	storage_check_location(&warehouse->storage, location);
	if (old_location == NULL || strcmp(location, old_location) != 0)
		area_check_namespace(warehouse, location);
}

/* Returns NULL if the name is taken.  Without a parent it goes at the top. */
static Namespace *
insert(const Warehouse *warehouse, const Namespace *parent, const char *name,
	   const StrMap *properties)
{
	static Statement insert = {
		"INSERT INTO openhouse.namespaces (warehouse, parent_id, key, ident, properties, place, ancestors) "
		"VALUES ($1, $2, $3, $4, $5, $6, "
		"(SELECT ancestors FROM openhouse.namespaces WHERE id = $2) || $2) "
		"ON CONFLICT DO NOTHING RETURNING id, ident, properties, parent_id"};
	Ident ident = ident_child(parent ? parent->ident : ident_make(warehouse->name, NIL), name);
	Namespace draft = {
		.warehouse = warehouse, .ident = ident, .properties = strmap_copy(properties)};
	const Row *row;
	Namespace *namespace;

	area_check_default(&draft);
	row = audited_change(AUDIT_AS("CREATE"), &insert,
						 ARGS(arg_text(warehouse->name),
							  arg_int64(parent ? parent->id : warehouse->id),
							  arg_text(ident_key(ident)), arg_ident(ident),
							  arg_json(strmap_text(properties)), arg_place(&draft)));
	namespace = namespace_from_row(warehouse, row);
	if (namespace != NULL)
		grants_own(namespace_securable(namespace));
	return namespace;
}

static Namespace *keep_or_make(const Warehouse *warehouse, Ident ident, const StrMap *properties);

static Namespace *
make(const Warehouse *warehouse, Ident ident, const StrMap *properties)
{
	const Namespace *parent = NULL;

	if (list_length(ident.levels) > 1)
		parent = keep_or_make(warehouse, ident_parent(ident), NULL);
	else
		warehouse_keep(warehouse);
	require_privilege(PRIV_CREATE_NAMESPACE,
					  parent ? namespace_securable(parent) : warehouse_securable(warehouse));
	return insert(warehouse, parent, ident_name(ident), properties);
}

/* Goes round again only if another transaction has just made or dropped the namespace. */
static Namespace *
keep_or_make(const Warehouse *warehouse, Ident ident, const StrMap *properties)
{
	Namespace *namespace = NULL;

	while (namespace == NULL)
	{
		namespace = find(&for_keeping, warehouse, ident);
		if (namespace == NULL)
		namespace = make(warehouse, ident, properties);
	}
	return namespace;
}

/* Whoever may know of a namespace may also be told that it exists already. */
static void
check_may_create(const Warehouse *warehouse, Ident ident)
{
	if (!is_administrator() && !namespace_exists(warehouse_qualify(warehouse, ident)) &&
		(privileges_held(namespace_nearest(warehouse, ident)) & PRIV_CREATE_NAMESPACE) == 0)
		refuse_privilege(PRIV_CREATE_NAMESPACE, SECURABLE_NAMESPACE, ident);
}

Namespace *
namespace_create(Ident ident, const StrMap *properties, bool if_not_exists)
{
	const Warehouse *warehouse = warehouse_get(ident.warehouse);
	Namespace *namespace;

	if (ident.levels == NIL)
		refuse(OH_INVALID, "a namespace needs at least one level");
	check_may_create(warehouse, ident);
	check_properties(warehouse, properties, NULL);
	if (if_not_exists)
		return keep_or_make(warehouse, ident, properties);
	namespace =
		namespace_find(warehouse, ident) == NULL ? make(warehouse, ident, properties) : NULL;
	if (namespace == NULL)
		refuse(OH_NAMESPACE_EXISTS, "Namespace already exists: %s", ident_dotted(ident));
	return namespace;
}

IdentPage
namespace_list(Ident parent, PageRequest request)
{
	static Statement children = {"SELECT ident FROM openhouse.namespaces n WHERE parent_id = $2 "
								 "AND key > $3 AND " NAMESPACE_IS_SHOWN " ORDER BY key LIMIT $4"};
	const Warehouse *warehouse = warehouse_load(parent.warehouse);
	int64 parent_id = parent.levels == NIL ? warehouse->id : namespace_load(parent)->id;

	return page_read(&children, filter_of_namespaces(parent_id).arg, parent_id, request);
}

static PropertyChanges
change_properties(StrMap *properties, const StrMap *updates, const List *removals)
{
	PropertyChanges changes = {0};
	StrMap *seen = strmap_new();
	ListCell *cell;

	foreach (cell, removals)
	{
		char *key = lfirst(cell);

		if (strmap_get(updates, key) != NULL)
			refuse(OH_CONTRADICTORY, "property \"%s\" is both set and removed", excerpt(key));
		if (strmap_get(seen, key) != NULL)
			continue;
		strmap_set(seen, key, key);
		if (strmap_remove(properties, key))
			changes.removed = lappend(changes.removed, key);
		else
			changes.missing = lappend(changes.missing, key);
	}
	foreach (cell, strmap_entries(updates))
		changes.updated = lappend(changes.updated, pstrdup(((StrMapEntry *) lfirst(cell))->key));
	strmap_set_all(properties, updates);
	return changes;
}

PropertyChanges
namespace_update(Ident ident, const StrMap *updates, const List *removals)
{
	static Statement update = {
		"UPDATE openhouse.namespaces SET properties = $2, place = $3 WHERE id = $1"};
	Namespace *namespace = required(
		lock(&for_changing, warehouse_get(ident.warehouse), ident, PRIV_UPDATE_NAMESPACE), ident);
	const char *old_location = namespace_location(namespace);
	PropertyChanges changes = change_properties(namespace->properties, updates, removals);

	check_properties(namespace->warehouse, updates, old_location);
	if (strcmp(namespace_location(namespace), old_location) != 0)
		area_check_default(namespace);
	if (changes.updated != NIL || changes.removed != NIL)
		audited_change(AUDIT_AS("UPDATE"), &update,
					   ARGS(arg_int64(namespace->id), arg_json(strmap_text(namespace->properties)),
							arg_place(namespace)));
	return changes;
}

bool
namespace_drop(Ident ident, bool if_exists)
{
	static Statement any_content = {
		"SELECT key FROM openhouse.namespaces WHERE parent_id = $1 UNION ALL "
		"SELECT key FROM openhouse.relations WHERE namespace_id = $1 LIMIT 1"};
	static Statement delete = {"DELETE FROM openhouse.namespaces WHERE id = $1"};
	Namespace *namespace =
		lock(&for_dropping, warehouse_get(ident.warehouse), ident, PRIV_DELETE_NAMESPACE);

	if (namespace == NULL && if_exists)
		return false;
	namespace = required(namespace, ident);
	if (query_latest_row(&any_content, ARGS(arg_int64(namespace->id))) != NULL)
		refuse(OH_NOT_EMPTY, "Namespace %s is not empty", ident_dotted(ident));
	audited_change(AUDIT_AS("DELETE"), &delete, ARGS(arg_int64(namespace->id)));
	grants_forget(namespace->id);
	return true;
}
