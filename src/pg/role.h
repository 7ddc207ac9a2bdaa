/* Runs code as another role, or under other settings. An error undoes both by itself. */
#ifndef HIERROLL_PG_ROLE_H
#define HIERROLL_PG_ROLE_H

typedef struct SavedRole
{
	Oid user;
	int security_context;
	int settings_level;
} SavedRole;

/* Keeps the role, and opens a level for set_until_restore. */
extern SavedRole role_save(void);

/* Also becomes that role, in a restricted operation: what runs cannot outlast it or switch back. */
extern SavedRole role_switch(Oid role);

extern void set_until_restore(const char *name, const char *value);
extern void role_restore(SavedRole saved);

#endif
