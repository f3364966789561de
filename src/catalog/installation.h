/*
 * installation.h
 *		The extension's presence in the current database.
 */
#ifndef OH_CATALOG_INSTALLATION_H
#define OH_CATALOG_INSTALLATION_H

/* The role that owns the registries, or InvalidOid if CREATE EXTENSION has not been run. */
extern Oid installation_owner(void);

#endif
