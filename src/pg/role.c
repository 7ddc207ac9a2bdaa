/* Runs code as another role. */
#include "postgres.h"

#include "miscadmin.h"

#include "pg/role.h"

SavedRole
role_keep(void)
{
	SavedRole saved;

	GetUserIdAndSecContext(&saved.user, &saved.security_context);
	saved.settings = guc_scope_begin();
	return saved;
}

SavedRole
role_switch(Oid role)
{
	SavedRole saved = role_keep();

	SetUserIdAndSecContext(role, saved.security_context | SECURITY_LOCAL_USERID_CHANGE |
									 SECURITY_RESTRICTED_OPERATION);
	return saved;
}

void
role_restore(SavedRole saved)
{
	guc_scope_end(saved.settings);
	SetUserIdAndSecContext(saved.user, saved.security_context);
}
