/*
 * subtransaction.c
 *		Running a step that may fail without ending the transaction.
 */
#include "postgres.h"

#include "access/xact.h"
#include "utils/resowner.h"

#include "base/subtransaction.h"

/* The step allocates in the caller's context, so that its results outlive it. */
ErrorData *
subtransaction_try(Step step, IsExpected is_expected, void *argument)
{
	MemoryContext context = CurrentMemoryContext;
	ResourceOwner owner = CurrentResourceOwner;
	ErrorData *volatile error = NULL;

	BeginInternalSubTransaction(NULL);
	MemoryContextSwitchTo(context);
	PG_TRY();
	{
		step(argument);
		ReleaseCurrentSubTransaction();
	}
	PG_CATCH();
	{
		MemoryContextSwitchTo(context);
		error = CopyErrorData();
		FlushErrorState();
		RollbackAndReleaseCurrentSubTransaction();
	}
	PG_END_TRY();
	MemoryContextSwitchTo(context);
	CurrentResourceOwner = owner;

	/* Not sooner: whoever catches it next ends only the level that they began. */
	if (error != NULL && !is_expected(error->sqlerrcode, argument))
		ReThrowError(error);
	return error;
}
