/*
 * strset.c
 *		A set of strings, each kept as 120 bits of its SHA-256.
 */
#include "postgres.h"

#include "port/pg_bitutils.h"

#include "base/digest.h"
#include "base/strset.h"
#include "base/util.h"

#define INITIAL_SLOTS 256

typedef struct Fingerprint
{
	uint8 bytes[15];
} Fingerprint;

typedef struct Slot
{
	Fingerprint key;
	char status;
} Slot;

#define SH_PREFIX slots
#define SH_ELEMENT_TYPE Slot
#define SH_KEY_TYPE Fingerprint
#define SH_KEY key
#define SH_HASH_KEY(table, key) seeded_hash((key).bytes, sizeof(Fingerprint))
#define SH_EQUAL(table, a, b) (memcmp((a).bytes, (b).bytes, sizeof(Fingerprint)) == 0)
#define SH_SCOPE static inline
#define SH_DECLARE
#define SH_DEFINE
#include "lib/simplehash.h"

struct StrSet
{
	slots_hash *slots;
};

static Fingerprint
fingerprint(const char *text)
{
	Digest digest = sha256_of(text);
	Fingerprint key;

	memcpy(key.bytes, digest.bytes, sizeof(key.bytes));
	return key;
}

StrSet *
strset_new(void)
{
	StrSet *set = palloc(sizeof(StrSet));

	set->slots = slots_create(CurrentMemoryContext, INITIAL_SLOTS, NULL);
	return set;
}

bool
strset_add(StrSet *set, const char *text)
{
	bool found;

	slots_insert(set->slots, fingerprint(text), &found);
	return !found;
}

bool
strset_contains(const StrSet *set, const char *text)
{
	return slots_lookup(set->slots, fingerprint(text)) != NULL;
}
