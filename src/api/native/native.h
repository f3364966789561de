/*
 * native.h
 *		OpenHouse's own API, under /v1/databases.
 */
#ifndef OH_API_NATIVE_NATIVE_H
#define OH_API_NATIVE_NATIVE_H

#include "server/http.h"

extern const HttpApi native_api;

/* The setting that switches it on. */
extern bool native_enabled;

#endif
