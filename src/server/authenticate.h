/*
 * authenticate.h
 *		Finding out which role a request comes from.
 */
#ifndef OH_SERVER_AUTHENTICATE_H
#define OH_SERVER_AUTHENTICATE_H

#include "server/call.h"

/* Sets the request's role, or refuses the call.  Must run in a transaction. */
extern void authenticate(Call *call);

#endif
