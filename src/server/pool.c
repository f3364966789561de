/*
 * pool.c
 *		Starting executors, and handing them calls.
 *
 * Two rules keep a hot or locked table from taking every executor.  Of the calls to one path of a
 * serial route, only the oldest is ever tried.  And a call that meets a lock gives its executor
 * back, and waits here for another try.
 *
 * All of this runs in the front worker, so none of it may wait.
 */
#include "postgres.h"

#include "common/hashfn.h"
#include "miscadmin.h"
#include "utils/memutils.h"

#include "server/channel.h"
#include "server/pool.h"
#include "server/server.h"
#include "server/worker.h"

#define MIN_BACKOFF_MS 10
#define MAX_BACKOFF_MS 500
#define LONG_LOCK_WAIT_MS 10000

typedef enum ExecutorState
{
	EXECUTOR_ABSENT,
	EXECUTOR_STARTING,
	EXECUTOR_IDLE,
	EXECUTOR_SENDING,
	EXECUTOR_WORKING
} ExecutorState;

typedef struct Executor
{
	ExecutorState state;
	TimestampTz next_start;
	BackgroundWorkerHandle *handle;
	Channel channel;
	Job *job;
	Message message;
} Executor;

static Executor *executors;
static int executor_count;

/* In order of arrival, the running ones included. */
static dlist_head jobs = DLIST_STATIC_INIT(jobs);
static int job_count;

/* When pool_run() next has something to do, short of a latch. */
static TimestampTz wake_time;

void
pool_start(void)
{
	executor_count = server_settings.executors;
	executors = MemoryContextAllocZero(TopMemoryContext, executor_count * sizeof(Executor));
}

bool
pool_ready(void)
{
	for (int i = 0; i < executor_count; i++)
		if (executors[i].state >= EXECUTOR_IDLE)
			return true;
	return false;
}

static Job *
first_in_lane(uint64 lane)
{
	dlist_iter iter;

	if (lane == 0)
		return NULL;
	dlist_foreach (iter, &jobs)
	{
		Job *job = dlist_container(Job, node, iter.cur);

		if (job->lane == lane)
			return job;
	}
	return NULL;
}

bool
pool_submit(Job *job)
{
	const HttpRequest *request = &job->call->request;

	if (job_count >= executor_count + server_settings.max_queued_requests)
	{
		call_refuse_for_now(job->call, "too many requests are waiting");
		return false;
	}
	if (request->route->flags & ROUTE_SERIAL)
		job->lane = hash_bytes_extended((const unsigned char *) request->path,
										(int) strlen(request->path), 0);
	job->behind = first_in_lane(job->lane) != NULL;
	job->deadline = after_ms(server_settings.queue_timeout);
	dlist_push_tail(&jobs, &job->node);
	job_count++;
	return true;
}

static void
finish(Job *job)
{
	Job *next;

	dlist_delete(&job->node);
	job_count--;
	if (!job->behind && (next = first_in_lane(job->lane)) != NULL)
		next->behind = false;
	job->done(job);
	wake_time = 0;
}

static void
start_executor(Executor *executor)
{
	static bool complained;
	BackgroundWorker worker = worker_describe("openhouse executor", "openhouse_executor_main");

	executor->next_start = after_ms(WORKER_TICK_MS);
	if (channel_create(&executor->channel))
	{
		worker.bgw_main_arg = UInt32GetDatum(dsm_segment_handle(executor->channel.segment));
		worker.bgw_notify_pid = MyProcPid;
		if (RegisterDynamicBackgroundWorker(&worker, &executor->handle))
		{
			/* Lets the queue tell us of a worker that dies before it has joined. */
			shm_mq_set_handle(executor->channel.in, executor->handle);
			executor->state = EXECUTOR_STARTING;
			return;
		}
		channel_close(&executor->channel);
	}
	if (!complained)
		ereport(LOG, errmsg("could not start all %d openhouse executors", executor_count),
				errhint("You might need to increase \"max_worker_processes\"."));
	complained = true;
}

/* Takes the job back from its executor.  Unless it has been answered, it stays in the queue. */
static void
release_job(Executor *executor)
{
	Job *job = executor->job;

	executor->job = NULL;
	executor->message = (Message){0};
	executor->state = EXECUTOR_IDLE;
	job->running = false;
	if (call_answered(job->call))
		finish(job);
	else
	{
		job->backoff_ms = Min(Max(2 * job->backoff_ms, MIN_BACKOFF_MS), MAX_BACKOFF_MS);
		job->due = after_ms(job->backoff_ms);
		wake_time = Min(wake_time, job->due);
	}
}

static void
lose_executor(Executor *executor)
{
	Job *job = executor->job;

	/* A read can be run again, and so can a request that was never handed over in full. */
	if (executor->state == EXECUTOR_WORKING && (job->call->request.route->flags & ROUTE_EXECUTOR))
		call_fail_unknown(job->call, "its executor exited");
	if (job != NULL)
		release_job(executor);

	channel_close(&executor->channel);
	pfree(executor->handle);
	executor->state = EXECUTOR_ABSENT;
}

static void
advance(Executor *executor)
{
	Job *job = executor->job;
	MemoryContext old_context = MemoryContextSwitchTo(job ? job->context : CurrentMemoryContext);
	shm_mq_result result = SHM_MQ_SUCCESS;

	if (executor->state == EXECUTOR_STARTING && channel_joined(&executor->channel))
		executor->state = EXECUTOR_IDLE;
	if (executor->state == EXECUTOR_SENDING &&
		(result = channel_send(&executor->channel, &executor->message)) == SHM_MQ_SUCCESS)
	{
		pfree(executor->message.head.data);
		executor->message = (Message){0};
		executor->state = EXECUTOR_WORKING;
	}

	/* An executor without a job sends nothing, but this is how we learn that it is gone. */
	if (result == SHM_MQ_SUCCESS)
		result = channel_receive(&executor->channel, &executor->message);

	if (result == SHM_MQ_DETACHED)
		lose_executor(executor);
	else if (result == SHM_MQ_SUCCESS && job == NULL)
		elog(ERROR, "executor sent a response without a request");
	else if (result == SHM_MQ_SUCCESS)
	{
		Assert(job != NULL);
		unpack_response(&executor->message, job->call);
		release_job(executor);
	}
	MemoryContextSwitchTo(old_context);
}

/*
 * A call that gives its executor back also gives up its place in the lock's queue, and a run of SQL
 * transactions could keep it out for good.  So up to half of the executors wait for long.
 */
static int
lock_wait_for(const Job *job)
{
	long left = TimestampDifferenceMilliseconds(GetCurrentTimestamp(), job->deadline);
	int waiting = 0;

	if (job->backoff_ms == 0)
		return 0;
	for (int i = 0; i < executor_count; i++)
		waiting += executors[i].job != NULL && executors[i].job->call->lock_wait_ms > 0;
	return waiting < executor_count / 2 ? (int) Min(left, LONG_LOCK_WAIT_MS) : 0;
}

/* The first idle executor is the one whose caches are warmest. */
static void
dispatch(Job *job)
{
	for (Executor *executor = executors; executor < executors + executor_count; executor++)
		if (executor->state == EXECUTOR_IDLE)
		{
			MemoryContext old_context = MemoryContextSwitchTo(job->context);

			job->call->lock_wait_ms = lock_wait_for(job);
			executor->message = pack_request(job->call);
			MemoryContextSwitchTo(old_context);
			executor->state = EXECUTOR_SENDING;
			executor->job = job;
			job->running = true;
			advance(executor);

			/* If the answer was there already, other jobs may be able to go. */
			if (!job->running)
				wake_time = 0;
			return;
		}
}

static void
expire(Job *job)
{
	MemoryContext old_context = MemoryContextSwitchTo(job->context);

	call_refuse_for_now(job->call,
						job->backoff_ms > 0 || job->behind
							? "what the request needs stayed locked past openhouse.queue_timeout"
							: "no executor became free within openhouse.queue_timeout");
	MemoryContextSwitchTo(old_context);
	finish(job);
}

long
pool_run(void)
{
	TimestampTz now = GetCurrentTimestamp();
	dlist_mutable_iter iter;

	wake_time = TimestampTzPlusMilliseconds(now, WORKER_TICK_MS);
	for (Executor *executor = executors; executor < executors + executor_count; executor++)
	{
		if (executor->state != EXECUTOR_ABSENT)
			advance(executor);
		else if (now >= executor->next_start)
			start_executor(executor);
	}

	dlist_foreach_modify (iter, &jobs)
	{
		Job *job = dlist_container(Job, node, iter.cur);

		if (job->running)
			continue;
		wake_time = Min(wake_time, job->deadline);
		if (now >= job->deadline)
			expire(job);
		else if (now < job->due)
			wake_time = Min(wake_time, job->due);
		else if (!job->behind)
			dispatch(job);
	}
	return wake_time <= now ? 0 : TimestampDifferenceMilliseconds(now, wake_time);
}
