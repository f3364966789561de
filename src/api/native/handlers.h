/*
 * handlers.h
 *		The handlers that the route table names.
 */
#ifndef OH_API_NATIVE_HANDLERS_H
#define OH_API_NATIVE_HANDLERS_H

#include "server/http.h"

/* The SQLSTATE of a request for views while they are switched off. */
#define VIEWS_DISABLED ERRCODE_UNDEFINED_OBJECT

/* acl.c */
extern void native_get_acl(const HttpRequest *request, HttpResponse *response);
extern void native_patch_acl(const HttpRequest *request, HttpResponse *response);

/* attempt.c */
extern void native_handle_audited(const HttpRequest *request, HttpResponse *response);

/* dropped.c */
extern void native_list_dropped(const HttpRequest *request, HttpResponse *response);
extern void native_restore_table(const HttpRequest *request, HttpResponse *response);
extern void native_purge_table(const HttpRequest *request, HttpResponse *response);

/* failures.c */
extern void native_render_failure(const HttpRequest *request, const HttpFailure *failure,
								  HttpResponse *response);
extern int native_failure_status(int sqlstate);

/* lists.c */
extern void native_list_all(const HttpRequest *request, HttpResponse *response);
extern void native_list_page(const HttpRequest *request, HttpResponse *response);

/* locks.c */
extern void native_lock_table(const HttpRequest *request, HttpResponse *response);
extern void native_unlock_table(const HttpRequest *request, HttpResponse *response);

/* views.c */
extern void native_put_view(const HttpRequest *request, HttpResponse *response);
extern void native_get_view(const HttpRequest *request, HttpResponse *response);
extern void native_list_views(const HttpRequest *request, HttpResponse *response);
extern void native_delete_view(const HttpRequest *request, HttpResponse *response);

/* tables.c */
extern void native_get_table(const HttpRequest *request, HttpResponse *response);
extern void native_post_table(const HttpRequest *request, HttpResponse *response);
extern void native_put_table(const HttpRequest *request, HttpResponse *response);
extern void native_put_snapshots(const HttpRequest *request, HttpResponse *response);
extern void native_delete_table(const HttpRequest *request, HttpResponse *response);
extern void native_rename_table(const HttpRequest *request, HttpResponse *response);

#endif
