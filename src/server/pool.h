/*
 * pool.h
 *		The front worker's executors, and the queue of calls that wait for one.
 */
#ifndef OH_SERVER_POOL_H
#define OH_SERVER_POOL_H

#include "datatype/timestamp.h"
#include "lib/ilist.h"

#include "server/call.h"

typedef struct Job
{
	/* Set by the submitter. */
	Call *call;
	MemoryContext context;         /* receives the response */
	void (*done)(struct Job *job); /* called from pool_run() once the call is answered */

	dlist_node node;
	uint64 lane;     /* a hash of the path on a serial route; otherwise 0 */
	bool behind;     /* an earlier job has the same lane */
	bool running;    /* an executor has it */
	int backoff_ms;  /* 0 until it has met a lock */
	TimestampTz due; /* of the next attempt */
	TimestampTz deadline;
} Job;

extern void pool_start(void);

/* Whether any executor is up. */
extern bool pool_ready(void);

/* Returns false, having refused the call, if the queue is full. */
extern bool pool_submit(Job *job);

/* Does all that needs no waiting.  Returns the milliseconds until it should be called again. */
extern long pool_run(void);

#endif
