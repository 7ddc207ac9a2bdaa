/* Runs code as another role, in a scope for settings. An error undoes both by itself. */
#ifndef HIERROLL_PG_ROLE_H
#define HIERROLL_PG_ROLE_H

#include "pg/guc.h"

typedef struct SavedRole
{
	Oid user;
	int security_context;
	GucScope settings;
} SavedRole;

/* Becomes that role, in a restricted operation: what runs cannot outlast it or switch back. */
extern SavedRole role_switch(Oid role);

/* Stays the current role, for a caller that only sometimes switches. */
extern SavedRole role_keep(void);
extern void role_restore(SavedRole saved);

#endif
