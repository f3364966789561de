/*
 * lists.c
 *		Native handlers that list databases, tables and views.
 */
#include "postgres.h"

#include "api/native/handlers.h"
#include "api/native/request.h"
#include "base/json_write.h"

void
native_list_databases(const HttpRequest *request, HttpResponse *response)
{
	StringInfo out = &response->body;
	ListCell *cell;

	json_begin_object(out, NULL);
	json_begin_array(out, "results");
	foreach (cell, namespace_list(native_path_warehouse(request), (PageRequest){0}).idents)
	{
		json_begin_object(out, NULL);
		json_put_string(out, "databaseId", ident_name(*(Ident *) lfirst(cell)));
		json_put_string(out, "clusterId", CLUSTER_NAME);
		json_end_object(out);
	}
	json_end_array(out);
	json_put_null(out, "pageResults");
	json_end_object(out);
}
