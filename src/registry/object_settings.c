/* Captures a session's settings for a stored object, and puts them in force again. */
#include "postgres.h"

#include "catalog/namespace.h"
#include "utils/builtins.h"
#include "utils/guc.h"
#include "utils/lsyscache.h"

#include "pg/strings.h"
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
	List *settings = list_make1(psprintf("search_path=%s", fixed_search_path()));

	for (int i = 0; i < lengthof(captured_settings); i++)
		settings = lappend(settings, psprintf("%s=%s", captured_settings[i],
											  GetConfigOption(captured_settings[i], false, false)));
	return strings_to_array_literal(settings);
}

void
notice_other_settings(const StoredObject *object)
{
	List *stored = strings_from_array_literal(object->settings);
	List *current = strings_from_array_literal(settings_capture());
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
