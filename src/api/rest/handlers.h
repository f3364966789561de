/*
 * handlers.h
 *		The functions behind the route table.
 *
 * A route's tag is the RelationKind that it is about, or 0.
 */
#ifndef OH_API_REST_HANDLERS_H
#define OH_API_REST_HANDLERS_H

#include "server/http.h"

/* config.c */
extern void rest_get_config(const HttpRequest *request, HttpResponse *response);

/* namespaces.c */
extern void rest_list_namespaces(const HttpRequest *request, HttpResponse *response);
extern void rest_create_namespace(const HttpRequest *request, HttpResponse *response);
extern void rest_load_namespace(const HttpRequest *request, HttpResponse *response);
extern void rest_namespace_exists(const HttpRequest *request, HttpResponse *response);
extern void rest_update_namespace(const HttpRequest *request, HttpResponse *response);
extern void rest_drop_namespace(const HttpRequest *request, HttpResponse *response);

/* relations.c */
extern void rest_list_relations(const HttpRequest *request, HttpResponse *response);
extern void rest_relation_exists(const HttpRequest *request, HttpResponse *response);
extern void rest_rename_relation(const HttpRequest *request, HttpResponse *response);

/* tables.c */
extern void rest_create_table(const HttpRequest *request, HttpResponse *response);
extern void rest_load_table(const HttpRequest *request, HttpResponse *response);
extern void rest_commit_table(const HttpRequest *request, HttpResponse *response);
extern void rest_commit_transaction(const HttpRequest *request, HttpResponse *response);
extern void rest_register_table(const HttpRequest *request, HttpResponse *response);
extern void rest_unregister_table(const HttpRequest *request, HttpResponse *response);
extern void rest_drop_table(const HttpRequest *request, HttpResponse *response);
extern void rest_report_metrics(const HttpRequest *request, HttpResponse *response);

/* delegation.c */
extern void rest_load_credentials(const HttpRequest *request, HttpResponse *response);

/* scans.c */
extern void rest_plan_scan(const HttpRequest *request, HttpResponse *response);
extern void rest_fetch_plan(const HttpRequest *request, HttpResponse *response);
extern void rest_cancel_plan(const HttpRequest *request, HttpResponse *response);
extern void rest_fetch_tasks(const HttpRequest *request, HttpResponse *response);

/* views.c */
extern void rest_create_view(const HttpRequest *request, HttpResponse *response);
extern void rest_load_view(const HttpRequest *request, HttpResponse *response);
extern void rest_commit_view(const HttpRequest *request, HttpResponse *response);
extern void rest_register_view(const HttpRequest *request, HttpResponse *response);
extern void rest_drop_view(const HttpRequest *request, HttpResponse *response);

/* sign.c */
extern void rest_sign_request(const HttpRequest *request, HttpResponse *response);

/* replay.c */
extern void rest_handle_once(const HttpRequest *request, HttpResponse *response);

/* failures.c */
extern int rest_failure_status(const HttpRequest *request, int sqlstate);
extern void rest_render_failure(const HttpRequest *request, const HttpFailure *failure,
								HttpResponse *response);

#endif
