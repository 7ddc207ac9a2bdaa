#include "postgres.h"

#include "catalog/namespace.h"
#include "catalog/pg_type_d.h"
#include "miscadmin.h"
#include "utils/array.h"
#include "utils/builtins.h"
#include "utils/fmgroids.h"
#include "utils/guc.h"
#include "utils/lsyscache.h"

#include "pg/call.h"
#include "pg/strings.h"
#include "registry/catalog.h"
#include "registry/created_relation.h"
#include "registry/owner.h"

/* Beside search_path, these change how an expression is parsed or what it gives. */
static const char *const captured_settings[] = {
	"TimeZone",
	"DateStyle",
	"IntervalStyle",
	"timezone_abbreviations",
	"extra_float_digits",
	"bytea_output",
	"standard_conforming_strings",
	"array_nulls",
	"transform_null_equals",
	"default_text_search_config",
	"xmlbinary",
	"xmloption",
	"lc_monetary",
	"lc_numeric",
	"lc_time",
};

/* With "$user" spelled out, and the caller's temporary objects last. */
static char *
fixed_search_path(void)
{
	List *schemas = fetch_search_path(false);
	StringInfoData path;
	ListCell *cell;

	initStringInfo(&path);
	foreach (cell, schemas)
		if (!isAnyTempNamespace(lfirst_oid(cell)))
			appendStringInfo(&path, "%s, ", quote_identifier(get_namespace_name(lfirst_oid(cell))));
	appendStringInfoString(&path, "pg_temp");
	return path.data;
}

char *
settings_capture(void)
{
	Datum settings[1 + lengthof(captured_settings)];

	settings[0] = CStringGetTextDatum(psprintf("search_path=%s", fixed_search_path()));
	for (int i = 0; i < lengthof(captured_settings); i++)
		settings[i + 1] = CStringGetTextDatum(psprintf(
			"%s=%s", captured_settings[i], GetConfigOption(captured_settings[i], false, false)));
	return OidOutputFunctionCall(
		F_ARRAY_OUT, PointerGetDatum(construct_array(settings, lengthof(settings), TEXTOID, -1,
													 false, TYPALIGN_INT)));
}

static List *
settings_list(const char *settings)
{
	Datum array = OidInputFunctionCall(F_ARRAY_IN, pstrdup(settings), TEXTOID, -1);
	List *items = NIL;
	Datum *texts;
	int count;

	deconstruct_array(DatumGetArrayTypeP(array), TEXTOID, -1, false, TYPALIGN_INT, &texts, NULL,
					  &count);
	for (int i = 0; i < count; i++)
		items = lappend(items, TextDatumGetCString(texts[i]));
	return items;
}

void
notice_other_settings(const StoredObject *object)
{
	List *stored = settings_list(object->settings);
	List *current = settings_list(settings_capture());
	List *others = NIL;
	ListCell *cell;

	foreach (cell, stored)
		if (find_string(current, lfirst(cell)) < 0)
			others = lappend(others, lfirst(cell));
	if (others != NIL)
		ereport(NOTICE,
				errmsg("%s \"%s\" works under other settings than this session",
					   kind_name(object->kind), object->name),
				errdetail("It has %s.", join_strings(others, "; ")),
				errhint("Replacing it gives it this session's settings."));
}

static void
apply_settings(const StoredObject *object)
{
	List *settings = settings_list(object->settings);
	ListCell *cell;

	foreach (cell, settings)
	{
		char *name;
		char *value;

		ParseLongOption(lfirst(cell), &name, &value);
		if (strcmp(value, GetConfigOption(name, false, false)) == 0)
			continue;

		/* A dump may be restored on a machine that lacks the locale, which little depends on. */
		set_config_option(name, value, PGC_USERSET, PGC_S_SESSION, GUC_ACTION_SAVE, true,
						  strncmp(name, "lc_", 3) == 0 ? WARNING : ERROR, false);
	}
}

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
	if (object->kind != KIND_HIERARCHY && GetUserId() != object->owner)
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
	saved = object->kind == KIND_HIERARCHY ? role_switch(object->owner) : role_keep();
	apply_settings(object);
	return saved;
}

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
	created_relations_set_owner(object, owner_name);
	catalog_query(
		"UPDATE hierroll.stored_object SET owner = $2::oid::hierroll.role_id WHERE id = $1::int",
		object->id_text, psprintf("%u", owner));
	PG_RETURN_VOID();
}
