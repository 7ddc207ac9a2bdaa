/* Captures a session's settings for a stored object, and puts them in force again. */
#include "postgres.h"

#include "catalog/namespace.h"
#include "utils/builtins.h"
#include "utils/guc.h"
#include "utils/lsyscache.h"
#include "utils/varlena.h"

#include "pg/strings.h"
#include "registry/catalog.h"
#include "registry/object_settings.h"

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

#define PATH_PREFIX "search_path="

List *
session_path(void)
{
	List *schemas = fetch_search_path(false);
	List *path = NIL;
	ListCell *cell;

	foreach (cell, schemas)
		if (!isAnyTempNamespace(lfirst_oid(cell)))
			path = lappend(path, get_namespace_name(lfirst_oid(cell)));
	return path;
}

char *
path_setting(const List *path)
{
	List *items = NIL;
	ListCell *cell;

	foreach (cell, path)
		items = lappend(items, pstrdup(quote_identifier(lfirst(cell))));
	return join_strings(lappend(items, "pg_temp"), ", ");
}

List *
settings_path(const char *settings)
{
	char *first = linitial(strings_from_array_literal(settings));
	List *path;

	if (strncmp(first, PATH_PREFIX, strlen(PATH_PREFIX)) != 0 ||
		!SplitIdentifierString(first + strlen(PATH_PREFIX), ',', &path))
		elog(ERROR, "stored settings do not begin with a search_path");
	Assert(strcmp(llast(path), "pg_temp") == 0);
	return list_delete_last(path);
}

char *
settings_with_path(const char *settings, const List *path)
{
	List *items = strings_from_array_literal(settings);

	linitial(items) = psprintf(PATH_PREFIX "%s", path_setting(path));
	return strings_to_array_literal(items);
}

char *
settings_capture(void)
{
	List *settings = list_make1(psprintf(PATH_PREFIX "%s", path_setting(session_path())));

	for (int i = 0; i < lengthof(captured_settings); i++)
		settings = lappend(settings, psprintf("%s=%s", captured_settings[i],
											  GetConfigOption(captured_settings[i], false, false)));
	return strings_to_array_literal(settings);
}

bool
settings_store(StoredObject *object, const char *settings)
{
	object->settings = settings;
	return catalog_query("UPDATE hierroll.stored_object SET settings = $2::text[] "
						 "WHERE id = $1::int AND settings <> $2::text[] RETURNING id",
						 object->id_text, settings) != NIL;
}

void
notice_other_settings(const StoredObject *object, bool with_path)
{
	List *stored = strings_from_array_literal(object->settings);
	List *current = strings_from_array_literal(settings_capture());
	List *others = NIL;
	ListCell *cell;

	if (!with_path)
		stored = list_delete_first(stored);
	foreach (cell, stored)
		if (find_string(current, lfirst(cell)) < 0)
			others = lappend(others, lfirst(cell));
	if (others != NIL)
		ereport(NOTICE,
				errmsg("%s \"%s\" works under other settings than this session",
					   kind_name(object->kind), object->name),
				errdetail("It has %s.", join_strings(others, "; ")),
				errhint("To give it this session's, call hierroll.%s again with replace => true, "
						"new_settings => true.",
						kind_info(object->kind)->define_procedure));
}

void
settings_apply(const StoredObject *object)
{
	List *settings = strings_from_array_literal(object->settings);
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
