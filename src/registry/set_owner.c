/* hierroll.set_owner gives a stored object, and the relations that it made, to another role. */
#include "postgres.h"

#include "miscadmin.h"
#include "utils/acl.h"

#include "pg/call.h"
#include "registry/catalog.h"
#include "registry/created_relation.h"
#include "registry/object.h"

SQL_FUNCTION(hierroll_set_owner);
Datum
hierroll_set_owner(PG_FUNCTION_ARGS)
{
	StoredObject *object = object_open_to_drop(required_text(fcinfo, "name"), KIND_ANY, false);
	Oid owner = DatumGetObjectId(required_argument(fcinfo, "new_owner"));
	const char *owner_name = GetUserNameFromId(owner, false);

	/* Its expressions will run as that role. */
	if (!has_privs_of_role(GetUserId(), owner))
		ereport(ERROR, errcode(ERRCODE_INSUFFICIENT_PRIVILEGE),
				errmsg("must have the rights of role \"%s\"", owner_name),
				errhint("Ask a member of both roles, or a superuser."));
	object_check_may_create(object, owner);
	created_relations_set_owner(object, owner_name);
	catalog_query(
		"UPDATE hierroll.stored_object SET owner = $2::oid::hierroll.role_id WHERE id = $1::int",
		object->id_text, psprintf("%u", owner));
	PG_RETURN_VOID();
}
