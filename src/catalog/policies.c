/*
 * policies.c
 *		OpenHouse's policies of a table.
 *
 * As everywhere in OpenHouse's API, members that we do not know are dropped.
 */
#include "postgres.h"

#include "base/errors.h"
#include "base/json_write.h"
#include "base/util.h"
#include "catalog/relation_access.h"
#include "catalog/policies.h"
#include "catalog/policy_retention.h"
#include "catalog/table_locks.h"
#include "catalog/table_store.h"

#define MAX_DESTINATIONS 100
#define MAX_INTERVAL_DIGITS 9
#define DEFAULT_INTERVAL "1D"

static const char *const known_tags[] = {"PII", "HC"};
static const char *const carried_if_absent[] = {"retention", "history", "columnTags",
												"replication"};

static const Json *
parse_stored(const char *stored)
{
	return stored == NULL ? NULL : json_parse_string(stored, "policies");
}

static const Json *
destinations(const Json *policies)
{
	return json_opt_array(json_opt_object(policies, "replication"), "config");
}

static size_t
tag_number(const char *tag)
{
	for (size_t i = 0; i < lengthof(known_tags); i++)
		if (strcmp(tag, known_tags[i]) == 0)
			return i;
	refuse(OH_INVALID, "column tag \"%s\" is neither PII nor HC", excerpt(tag));
}

static void
put_tags(StringInfo out, const char *column, const Json *tags)
{
	bool present[lengthof(known_tags)] = {0};

	for (int i = 0; i < json_count(tags); i++)
		present[tag_number(json_as_string(json_item(tags, i), "tags"))] = true;

	json_begin_object(out, column);
	json_begin_array(out, "tags");
	for (size_t i = 0; i < lengthof(known_tags); i++)
		if (present[i])
			json_put_string(out, NULL, known_tags[i]);
	json_end_array(out);
	json_end_object(out);
}

static int
compare_keys(const ListCell *a, const ListCell *b)
{
	return strcmp(((const JsonMember *) lfirst(a))->key, ((const JsonMember *) lfirst(b))->key);
}

/* Column names are not checked: a tag may be set ahead of its column, or outlive it. */
static void
put_column_tags(StringInfo out, const Json *column_tags)
{
	List *columns = json_members(column_tags);
	ListCell *cell;

	list_sort(columns, compare_keys);
	json_begin_object(out, "columnTags");
	foreach (cell, columns)
	{
		const JsonMember *column = lfirst(cell);

		if (column->value != NULL)
			put_tags(out, column->key,
					 json_opt_array(json_as_object(column->value, column->key), "tags"));
	}
	json_end_object(out);
}

static int64
interval_hours(const char *interval)
{
	size_t digits = strspn(interval, "0123456789");
	const char *unit = interval + digits;
	int64 count = digits <= MAX_INTERVAL_DIGITS ? strtol(interval, NULL, 10) : 0;

	if (count < 1 || (strcmp(unit, "H") != 0 && strcmp(unit, "D") != 0))
		refuse(OH_INVALID,
			   "replication interval \"%s\" is not a number of hours or days, such as 12H or 1D",
			   excerpt(interval));
	return *unit == 'H' ? count : count * 24;
}

/*
 * A Quartz expression that starts at a random quarter of an hour, to spread the load.  Where cron
 * cannot express the interval, it runs more often than asked.
 */
static const char *
random_schedule(int64 hours)
{
	uint16 random;
	int minute;
	int hour;

	random_bytes(&random, sizeof(random));
	minute = random % 4 * 15;
	hour = random / 4 % 24;
	if (hours < 24)
		return psprintf("0 %d %d/%d * * ?", minute, hour % (int) hours, (int) hours);
	return psprintf("0 %d %d 1/%d * ?", minute, hour, (int) Min(hours / 24, 31));
}

/* Reusing the schedule makes it no change to send the same policies again. */
static const char *
stored_schedule(const Json *stored, const char *destination, const char *interval)
{
	const Json *config = destinations(stored);

	for (int i = 0; i < json_count(config); i++)
	{
		const Json *entry = json_item(config, i);

		if (strcmp(json_get_string(entry, "destination"), destination) == 0 &&
			strcmp(json_get_string(entry, "interval"), interval) == 0)
			return json_get_string(entry, "cronSchedule");
	}
	return NULL;
}

static const char *
text_or(const Json *object, const char *key, const char *otherwise)
{
	const char *text = json_opt_string(object, key);

	return text == NULL || *text == '\0' ? otherwise : text;
}

static void
put_destination(StringInfo out, const Json *entry, const Json *stored)
{
	char *destination = pstrdup(text_or(entry, "destination", ""));
	const char *interval = text_or(entry, "interval", DEFAULT_INTERVAL);
	int64 hours = interval_hours(interval);
	const char *schedule;

	if (*destination == '\0')
		refuse(OH_INVALID, "each entry of replication.config needs a destination");
	for (char *letter = destination; *letter != '\0'; letter++)
		*letter = (char) pg_ascii_toupper(*letter);
	schedule = text_or(entry, "cronSchedule", stored_schedule(stored, destination, interval));

	json_begin_object(out, NULL);
	json_put_string(out, "destination", destination);
	json_put_string(out, "interval", interval);
	json_put_string(out, "cronSchedule", schedule != NULL ? schedule : random_schedule(hours));
	json_end_object(out);
}

static void
put_replication(StringInfo out, const Json *replication, const Json *stored)
{
	const Json *config = json_get_array(replication, "config");

	if (json_count(config) > MAX_DESTINATIONS)
		refuse(OH_OVER_LIMIT, "replication.config has more than %d entries", MAX_DESTINATIONS);
	json_begin_object(out, "replication");
	json_begin_array(out, "config");
	for (int i = 0; i < json_count(config); i++)
		put_destination(out, json_as_object(json_item(config, i), "replication.config"), stored);
	json_end_array(out);
	json_end_object(out);
}

const char *
policies_validate(const Json *policies, const char *stored, const TableMetadata *table)
{
	const Json *before = parse_stored(stored);
	StringInfo out = makeStringInfo();
	const Json *member;

	if (policies == NULL)
		return NULL;
	json_as_object(policies, "policies");
	if (json_opt_bool(json_opt_object(policies, LOCK_STATE), "locked", false) &&
		json_opt(before, LOCK_STATE) == NULL)
		refuse(OH_INVALID, "lockState cannot be changed by setting policies");

	json_begin_object(out, NULL);
	if ((member = json_opt_object(policies, "retention")) != NULL)
		policy_put_retention(out, member, table);
	if ((member = json_opt_object(policies, "history")) != NULL)
		policy_put_history(out, member);
	json_put_bool(out, "sharingEnabled", json_opt_bool(policies, "sharingEnabled", false));
	if ((member = json_opt_object(policies, "columnTags")) != NULL)
		put_column_tags(out, member);
	if ((member = json_opt_object(policies, "replication")) != NULL)
		put_replication(out, member, before);
	json_end_object(out);
	return out->data;
}

const Json *
policies_carry_over(const Json *policies, const char *stored)
{
	const Json *before = parse_stored(stored);
	StringInfo out = makeStringInfo();

	if (policies == NULL)
		return before;
	json_as_object(policies, "policies");
	json_begin_object(out, NULL);
	for (size_t i = 0; i < lengthof(carried_if_absent); i++)
	{
		const char *key = carried_if_absent[i];
		const Json *sent = json_opt(policies, key);

		json_put_value(out, key, sent != NULL ? sent : json_opt(before, key));
	}
	json_put_bool(out, "sharingEnabled", json_opt_bool(before, "sharingEnabled", false));
	json_end_object(out);
	return json_parse(out->data, out->len, "policies");
}

bool
policies_replicate(const char *stored)
{
	return json_count(destinations(parse_stored(stored))) > 0;
}

bool
policies_have_history(const char *stored)
{
	return stored != NULL && strstr(stored, "\"history\"") != NULL &&
		   json_opt(parse_stored(stored), "history") != NULL;
}

void
policies_limit_history(const char *stored, Retention *retention)
{
	const Json *history = json_opt_object(parse_stored(stored), "history");
	int32 versions = json_opt_int32(history, "versions", 0);

	if (json_opt_int32(history, "maxAge", 0) > 0)
		retention->older_than_ms = retention->now_ms - policy_history_age_ms(history);
	if (versions > 0)
		retention->max_snapshots_to_keep = versions;
}

bool
policies_share(const char *stored)
{
	return json_opt_bool(parse_stored(stored), "sharingEnabled", false);
}

static bool
same_policies(const char *a, const char *b)
{
	return a == NULL || b == NULL ? a == b : strcmp(a, b) == 0;
}

const CatalogRelation *
policies_set(Ident ident, const Json *policies)
{
	TableEdit edit;
	const char *stored;
	AuditNote note;

	edit = table_edit_begin(relation_open(KIND_TABLE, ident, PRIV_UPDATE_TABLE_METADATA));
	stored = edit.relation->traits.policies;
	edit.relation->traits.policies = policies_validate(policies, stored, edit.table);
	edit.traits_changed = !same_policies(stored, edit.relation->traits.policies);
	note = table_note("UPDATE", edit.table, &edit.change);
	return table_edit_finish(&edit, &note).relation;
}
