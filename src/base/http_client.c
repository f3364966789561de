/*
 * http_client.c
 *		libcurl, made safe to use inside a PostgreSQL process.
 *
 * libcurl does not survive a longjmp through its frames, so our callbacks raise no errors.
 */
#include "postgres.h"

#include <arpa/inet.h>
#include <signal.h>

#include "libpq/pqsignal.h"
#include "utils/memutils.h"

#include "base/http_client.h"

/* Shared by all of this process's transfers, so that they reuse connections. */
static CURLM *multi;

static void
initialize(void)
{
	if (multi != NULL)
		return;
	if (curl_global_init(CURL_GLOBAL_DEFAULT) == CURLE_OK)
		multi = curl_multi_init();
	if (multi == NULL)
		elog(ERROR, "could not initialize libcurl");
}

/* The parser that the transfer will use, so that the two cannot disagree about the host. */
static bool
url_part_passes(const char *url, CURLUPart part, bool (*test)(const char *))
{
	CURLU *parsed;
	char *text = NULL;
	bool passes;

	initialize();
	parsed = curl_url();
	passes = parsed != NULL && curl_url_set(parsed, CURLUPART_URL, url, 0) == CURLUE_OK &&
			 curl_url_get(parsed, part, &text, 0) == CURLUE_OK && test(text);
	curl_free(text);
	curl_url_cleanup(parsed);
	return passes;
}

static bool
is_https(const char *scheme)
{
	return pg_strcasecmp(scheme, "https") == 0;
}

static bool
is_loopback(const char *host)
{
	struct in_addr address;

	if (inet_pton(AF_INET, host, &address) == 1)
		return ntohl(address.s_addr) >> IN_CLASSA_NSHIFT == IN_LOOPBACKNET;
	return pg_strcasecmp(host, "localhost") == 0 || strcmp(host, "[::1]") == 0;
}

bool
http_url_is_https(const char *url)
{
	return url_part_passes(url, CURLUPART_SCHEME, is_https);
}

bool
http_url_is_loopback(const char *url)
{
	return url_part_passes(url, CURLUPART_HOST, is_loopback);
}

void
http_check_option(CURLcode code, const char *option)
{
	if (code != CURLE_OK)
		elog(ERROR, "could not set %s: %s", option, curl_easy_strerror(code));
}

/* enlargeStringInfo() would raise an error. */
static bool
make_room(HttpTransfer *transfer, size_t length)
{
	StringInfo body = &transfer->body;
	size_t size = Min(2 * length, transfer->max_body) + 1;
	char *data;

	if (length < (size_t) body->maxlen)
		return true;
	data = MemoryContextAllocExtended(transfer->context, size, MCXT_ALLOC_NO_OOM);
	if (data == NULL)
		return false;
	memcpy(data, body->data, body->len);
	pfree(body->data);
	body->data = data;
	body->maxlen = (int) size;
	return true;
}

static size_t
on_body(char *data, size_t unit, size_t length, void *argument)
{
	HttpTransfer *transfer = argument;
	size_t total = transfer->body.len + length;

	if (total > transfer->max_body)
		transfer->failure = "the response is too large";
	else if (!make_room(transfer, total))
		transfer->failure = "out of memory";
	else
		appendBinaryStringInfo(&transfer->body, data, (int) length);
	return transfer->failure == NULL ? length : 0;
}

static void
release(void *argument)
{
	HttpTransfer *transfer = argument;

	(void) curl_multi_remove_handle(multi, transfer->curl);
	curl_easy_cleanup(transfer->curl);
}

static void
set_defaults(HttpTransfer *transfer)
{
#if LIBCURL_VERSION_NUM >= 0x075500
	http_transfer_set(transfer, CURLOPT_PROTOCOLS_STR, "http,https");
#else
	http_transfer_set(transfer, CURLOPT_PROTOCOLS, (long) (CURLPROTO_HTTP | CURLPROTO_HTTPS));
#endif
#if LIBCURL_VERSION_NUM >= 0x075700
	/* Otherwise, giving up on a transfer waits for its name lookup to end. */
	http_transfer_set(transfer, CURLOPT_QUICK_EXIT, 1L);
#endif
	http_transfer_set(transfer, CURLOPT_NOSIGNAL, 1L);
	http_transfer_set(transfer, CURLOPT_SSLVERSION, (long) CURL_SSLVERSION_TLSv1_2);
	http_transfer_set(transfer, CURLOPT_USERAGENT, "openhouse");
	http_transfer_set(transfer, CURLOPT_PRIVATE, transfer);
	http_transfer_set(transfer, CURLOPT_ERRORBUFFER, transfer->error_text);
	http_transfer_set(transfer, CURLOPT_WRITEFUNCTION, on_body);
	http_transfer_set(transfer, CURLOPT_WRITEDATA, transfer);
}

HttpTransfer *
http_transfer_new(const char *url, size_t max_body, int timeout_ms)
{
	HttpTransfer *transfer = palloc0(sizeof(HttpTransfer));

	initialize();
	initStringInfo(&transfer->body);
	transfer->max_body = Min(max_body, MaxAllocSize - 1);
	transfer->context = CurrentMemoryContext;
	transfer->curl = curl_easy_init();
	if (transfer->curl == NULL)
		ereport(ERROR, errcode(ERRCODE_OUT_OF_MEMORY), errmsg("out of memory"));
	transfer->cleanup = (MemoryContextCallback){.func = release, .arg = transfer};
	MemoryContextRegisterResetCallback(transfer->context, &transfer->cleanup);

	set_defaults(transfer);
	http_transfer_set(transfer, CURLOPT_URL, url);
	http_transfer_set(transfer, CURLOPT_TIMEOUT_MS, (long) timeout_ms);
	if (http_url_is_loopback(url))
		http_transfer_set(transfer, CURLOPT_PROXY, "");
	return transfer;
}

static void
check_multi(CURLMcode code)
{
	if (code != CURLM_OK)
		elog(ERROR, "libcurl failed: %s", curl_multi_strerror(code));
}

void
http_transfer_start(HttpTransfer *transfer)
{
	check_multi(curl_multi_add_handle(multi, transfer->curl));
}

static void
finish(CURL *curl, CURLcode result)
{
	char *pointer = NULL;
	HttpTransfer *transfer;

	(void) curl_easy_getinfo(curl, CURLINFO_PRIVATE, &pointer);
	transfer = (HttpTransfer *) pointer;
	(void) curl_easy_getinfo(curl, CURLINFO_RESPONSE_CODE, &transfer->status);
	if (result != CURLE_OK && transfer->failure == NULL)
		transfer->failure =
			transfer->error_text[0] != '\0' ? transfer->error_text : curl_easy_strerror(result);
	transfer->done = true;
}

bool
http_transfer_advance(HttpTransfer *transfer)
{
	const CURLMsg *message;
	sigset_t signals;
	CURLMcode code;
	int count;

	/* A thread that looks up a name inherits this mask, and so never runs our signal handlers. */
	sigprocmask(SIG_BLOCK, &BlockSig, &signals);
	code = curl_multi_perform(multi, &count);
	sigprocmask(SIG_SETMASK, &signals, NULL);
	check_multi(code);

	while ((message = curl_multi_info_read(multi, &count)) != NULL)
	{
		if (message->msg == CURLMSG_DONE)
			finish(message->easy_handle, message->data.result);
	}
	return transfer->done;
}
