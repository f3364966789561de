/*
 * worker.h
 *		What the front worker and the executors have in common as processes.
 */
#ifndef OH_SERVER_WORKER_H
#define OH_SERVER_WORKER_H

#include "postmaster/bgworker.h"
#include "utils/timestamp.h"

/* The longest that a worker sleeps. */
#define WORKER_TICK_MS 1000

typedef enum Interruption
{
	INTERRUPTION_NONE,
	INTERRUPTION_CANCEL,
	INTERRUPTION_TIMEOUT
} Interruption;

extern BackgroundWorker worker_describe(const char *type, const char *function);

/* Exits if it cannot connect.  With a NULL database, only shared catalogs can be read. */
extern void worker_connect(const char *database, int lock_timeout_ms);

/* Attends to signals and statistics.  To be called between requests, at least once a tick. */
extern void worker_attend(void);

/* A cancel or the request timeout raises an error only between these two. */
extern void worker_begin_request(const char *activity);
extern void worker_end_request(void);

/* What has interrupted the request since the last call. */
extern Interruption worker_take_interruption(void);

static inline TimestampTz
after_ms(int ms)
{
	return TimestampTzPlusMilliseconds(GetCurrentTimestamp(), ms);
}

#endif
