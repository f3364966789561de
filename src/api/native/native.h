/*
 * native.h
 *		OpenHouse's own API, under /v1/databases.
 */
#ifndef OH_API_NATIVE_NATIVE_H
#define OH_API_NATIVE_NATIVE_H

#include "server/http.h"

extern const HttpApi native_api;

/* Its settings. */
extern bool native_enabled;
extern bool native_views_enabled;
extern char *view_dialects_setting;

#endif
