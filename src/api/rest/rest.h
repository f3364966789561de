/*
 * rest.h
 *		The Iceberg REST protocol, under /iceberg/v1.
 */
#ifndef OH_API_REST_REST_H
#define OH_API_REST_REST_H

#include "server/http.h"

extern const HttpApi rest_api;

/* Its token endpoint.  This must come first among the APIs, as its path lies within the other's. */
extern const HttpApi oauth_api;

/* The setting that switches it on. */
extern bool rest_enabled;

#endif
