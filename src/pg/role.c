#include "postgres.h"

#include "miscadmin.h"
#include "utils/guc.h"

#include "pg/role.h"

SavedRole
role_save(void)
{
	SavedRole saved;

	GetUserIdAndSecContext(&saved.user, &saved.security_context);
	saved.settings_level = NewGUCNestLevel();
	return saved;
}

SavedRole
role_switch(Oid role)
{
	SavedRole saved = role_save();

	SetUserIdAndSecContext(role, saved.security_context | SECURITY_LOCAL_USERID_CHANGE |
									 SECURITY_RESTRICTED_OPERATION);
	return saved;
}

void
set_until_restore(const char *name, const char *value)
{
	set_config_option(name, value, PGC_SUSET, PGC_S_SESSION, GUC_ACTION_SAVE, true, ERROR, false);
}

void
role_restore(SavedRole saved)
{
	AtEOXact_GUC(false, saved.settings_level);
	SetUserIdAndSecContext(saved.user, saved.security_context);
}
