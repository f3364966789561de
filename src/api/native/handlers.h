/*
 * handlers.h
 *		The handlers that the route table names.
 */
#ifndef OH_API_NATIVE_HANDLERS_H
#define OH_API_NATIVE_HANDLERS_H

#include "server/http.h"

/* failures.c */
extern void native_render_failure(const HttpRequest *request, const HttpFailure *failure,
								  HttpResponse *response);
extern int native_failure_status(int sqlstate);

/* lists.c */
extern void native_list_databases(const HttpRequest *request, HttpResponse *response);

#endif
