/*
 * driver.c
 *		Running libFuzzer inside a single-user backend, which gives the parsers all of PostgreSQL.
 */
#include "postgres.h"

#include <signal.h>

#include "fmgr.h"
#include "mb/pg_wchar.h"
#include "miscadmin.h"
#include "utils/builtins.h"
#include "utils/memutils.h"

#include "fuzz.h"

#define MAX_OPTIONS 32

extern int LLVMFuzzerRunDriver(int *argc, char ***argv, int (*run)(const uint8 *, size_t));

PG_FUNCTION_INFO_V1(fuzz);

const char *fuzz_table;
const char *fuzz_view;

static const FuzzTarget *target;
static MemoryContext input_context;
static bool may_refuse;

void
fuzz_accepted(void)
{
	may_refuse = false;
}

void
fuzz_expect_same(const char *first, const char *second)
{
	if (strcmp(first, second) != 0)
		elog(ERROR, "round trip turned\n%s\ninto\n%s", first, second);
}

static void
run_target(const char *data, int length)
{
	if (target->on_bytes != NULL)
		target->on_bytes((Bytes){data, length});
	else if (pg_encoding_verifymbstr(PG_UTF8, data, length) == length)
		target->on_text(pnstrdup(data, length));
}

static void
judge_error(void)
{
	const ErrorData *error = CopyErrorData();
	int length = (int) strlen(error->message);

	FlushErrorState();
	if (may_refuse && error->sqlerrcode != ERRCODE_INTERNAL_ERROR &&
		pg_encoding_verifymbstr(PG_UTF8, error->message, length) == length)
		return;
	fprintf(stderr, "FINDING: %s at %s:%d: %s\n", unpack_sql_state(error->sqlerrcode),
			error->filename, error->lineno, error->message);
	abort();
}

static int
run_input(const uint8 *data, size_t length)
{
	MemoryContext outer = MemoryContextSwitchTo(input_context);

	may_refuse = true;
	PG_TRY();
	{
		run_target((const char *) data, (int) length);
	}
	PG_CATCH();
	{
		MemoryContextSwitchTo(input_context);
		judge_error();
	}
	PG_END_TRY();
	MemoryContextSwitchTo(outer);
	MemoryContextReset(input_context);
	return 0;
}

/* fuzz(target, libFuzzer's arguments with tabs between them, table, view) ends the process. */
Datum
fuzz(PG_FUNCTION_ARGS)
{
	char *name = TextDatumGetCString(PG_GETARG_DATUM(0));
	char *options = TextDatumGetCString(PG_GETARG_DATUM(1));
	char *words[MAX_OPTIONS + 1] = {name};
	char **argv = words;
	int argc = 1;

	for (target = fuzz_targets; target->name != NULL && strcmp(target->name, name) != 0;)
		target++;
	if (target->name == NULL)
		elog(FATAL, "there is no target \"%s\"", name);
	while (options != NULL && argc < MAX_OPTIONS)
		words[argc++] = strsep(&options, "\t");
	fuzz_table = TextDatumGetCString(PG_GETARG_DATUM(2));
	fuzz_view = TextDatumGetCString(PG_GETARG_DATUM(3));
	input_context = AllocSetContextCreate(TopMemoryContext, "fuzz input", ALLOCSET_DEFAULT_SIZES);

	/* Until now a failure had to end the run. */
	ExitOnAnyError = false;

	/* libFuzzer leaves a signal alone that has a handler. */
	signal(SIGALRM, SIG_DFL);
	signal(SIGFPE, SIG_DFL);
	signal(SIGINT, SIG_DFL);
	signal(SIGTERM, SIG_DFL);
	exit(LLVMFuzzerRunDriver(&argc, &argv, run_input));
}
