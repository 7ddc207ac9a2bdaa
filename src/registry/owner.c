/* Checks for a stored object's owner, and runs as that role. */
#include "postgres.h"

#include "miscadmin.h"
#include "utils/acl.h"
#include "utils/builtins.h"

#include "registry/object_settings.h"
#include "registry/owner.h"

void
owner_check_rights(const StoredObject *object)
{
	if (!OidIsValid(object->owner))
		ereport(
			ERROR, errcode(ERRCODE_UNDEFINED_OBJECT),
			errmsg("the owner of %s \"%s\" no longer exists", kind_name(object->kind),
				   object->name),
			errhint(
				"The database's owner can drop it, or CALL hierroll.set_owner(%s, 'new_owner').",
				quote_literal_cstr(object_qualified_name(object))));
	if (!has_privs_of_role(GetUserId(), object->owner))
		ereport(ERROR, errcode(ERRCODE_INSUFFICIENT_PRIVILEGE),
				errmsg("must be owner of %s \"%s\"", kind_name(object->kind), object->name),
				errhint("It belongs to role \"%s\".", GetUserNameFromId(object->owner, false)));
}

void
owner_check_may_run(const StoredObject *object)
{
	owner_check_rights(object);
	if (!kind_info(object->kind)->switches_role && GetUserId() != object->owner)
		ereport(ERROR, errcode(ERRCODE_INSUFFICIENT_PRIVILEGE),
				errmsg("%s \"%s\" runs only for its owner", kind_name(object->kind), object->name),
				errhint("Use SET ROLE %s first.",
						quote_identifier(GetUserNameFromId(object->owner, false))));
}

SavedRole
owner_enter(const StoredObject *object)
{
	SavedRole saved;

	owner_check_may_run(object);
	saved = kind_info(object->kind)->switches_role ? role_switch(object->owner) : role_keep();
	settings_apply(object);
	return saved;
}

SavedRole
owner_enter_to_inspect(const StoredObject *object)
{
	SavedRole saved;

	if (!OidIsValid(object->owner))
		owner_check_rights(object);
	saved = role_switch(object->owner);
	settings_apply(object);
	guc_set("row_security", "on");
	guc_set("client_min_messages", "error");
	return saved;
}
