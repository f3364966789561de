/*
 * views.c
 *		Native handlers for views.
 *
 * An answer is the view's identity and pointer.  All else is in the metadata file.
 */
#include "postgres.h"

#include "api/native/handlers.h"
#include "api/native/native.h"
#include "api/native/view_request.h"
#include "base/errors.h"
#include "base/json_write.h"
#include "catalog/mirror.h"
#include "catalog/view_replace.h"

bool native_views_enabled = true;

static void
begin_request(void)
{
	audit_attempt((AuditAttempt){.object_type = "VIEW"});
	if (!native_views_enabled)
		refuse(VIEWS_DISABLED, "views are switched off by openhouse.native_views_enabled");
}

static Ident
path_view(const HttpRequest *request)
{
	Ident ident = native_path_relation(request);

	audit_attempt((AuditAttempt){.ident = &ident});
	return ident;
}

static void
reply(HttpResponse *response, const CatalogRelation *view)
{
	StringInfo out = &response->body;

	json_begin_object(out, NULL);
	json_put_string(out, "viewId", ident_name(view->ident));
	json_put_string(out, "databaseId", native_database_id(view->ident));
	json_put_string(out, "clusterId", cluster_name_setting);
	json_put_string(out, "viewUri", native_uri(view->ident));
	json_put_string(out, "metadataLocation", view->metadata_location);
	json_put_string(out, "viewVersion", view->metadata_location);
	json_put_int(out, "creationTime", view->traits.created_ms);
	json_end_object(out);
}

/* Serves POST too, whose base can only be INITIAL_VERSION. */
void
native_put_view(const HttpRequest *request, HttpResponse *response)
{
	ViewRequest view;

	begin_request();
	view = view_request_read(request);
	if (strcmp(view.base, INITIAL_VERSION) == 0)
	{
		response->status = 201;
		reply(response, view_create(view.ident, view.definition).relation);
	}
	else
		reply(response, view_replace(view.ident, view.base, &view.definition).relation);
}

void
native_get_view(const HttpRequest *request, HttpResponse *response)
{
	begin_request();
	reply(response, relation_load(KIND_VIEW, path_view(request)));
}

void
native_list_views(const HttpRequest *request, HttpResponse *response)
{
	begin_request();
	native_list_page(request, response);
}

void
native_delete_view(const HttpRequest *request, HttpResponse *response)
{
	begin_request();
	relation_drop(KIND_VIEW, path_view(request), false);
}
