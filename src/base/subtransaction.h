/*
 * subtransaction.h
 *		Running a step that may fail without ending the transaction.
 */
#ifndef OH_BASE_SUBTRANSACTION_H
#define OH_BASE_SUBTRANSACTION_H

typedef void (*Step)(void *argument);
typedef bool (*IsExpected)(int sqlstate, void *argument);

/* Returns NULL, or an expected error, having undone the step.  Other errors pass. */
extern ErrorData *subtransaction_try(Step step, IsExpected is_expected, void *argument);

#endif
