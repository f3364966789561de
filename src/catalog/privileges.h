/*
 * privileges.h
 *		Who may do what.  The caller is always GetUserId().
 */
#ifndef OH_CATALOG_PRIVILEGES_H
#define OH_CATALOG_PRIVILEGES_H

#define ADMINISTRATORS_ROLE "openhouse_admin"

extern bool is_administrator(void);
extern void require_administrator(void);

#endif
