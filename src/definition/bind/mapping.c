/* Finds mistyped keys, by comparing them with the keys that a search would try. */
#include "postgres.h"

#include "miscadmin.h"
#include "utils/formatting.h"
#include "utils/varlena.h"

#include "definition/bind/mapping.h"
#include "definition/bind/needs.h"
#include "pg/strings.h"

/* A slip counts letters added and removed, so this allows one wrong, two swapped or two missing. */
#define MAX_SLIP 2

static bool
is_slip(const char *key, const char *meant)
{
	int length = strlen(key), meant_length = strlen(meant);

	return names_are_alike(key, meant) ||
		   varstr_levenshtein_less_equal(asc_tolower(key, length), length,
										 asc_tolower(meant, meant_length), meant_length, 1, 1, 2,
										 MAX_SLIP, true) <= MAX_SLIP;
}

static bool
is_sought(const List *sought, const char *key)
{
	ListCell *cell;

	CHECK_FOR_INTERRUPTS();
	foreach (cell, sought)
		if (pg_strcasecmp(lfirst(cell), key) == 0)
			return true;
	return false;
}

static void
refuse_slip(const char *argument, const Doc *mapping, const List *sought, const char *key)
{
	ListCell *cell;

	foreach (cell, sought)
	{
		const char *meant = lfirst(cell);

		CHECK_FOR_INTERRUPTS();
		if (is_slip(key, meant) && doc_get(mapping, meant) == NULL)
			ereport(ERROR, errcode(ERRCODE_UNDEFINED_OBJECT),
					errmsg("%s key \"%s\" is not in the document", argument, key),
					errdetail("The document has \"%s\", which has no key.", meant),
					errhint("Correct the key. If both are meant, give both."));
	}
}

/* This search finds no table. It is made to collect the keys that it tries. */
static List *
needs_without_tables(Graph *graph, const Doc *mapping, List **sought)
{
	TableSearch dry = {
		.schemas = list_make1(""), .mapping = mapping, .graph = graph, .sought = sought};

	return definition_needs(&(Definition){.graph = graph, .sources = dry, .targets = dry});
}

/* Refuses a slip, and returns the other keys that are not sought, quoted. */
static List *
unused_keys(const char *argument, const Doc *keys, const List *sought)
{
	List *unused = NIL;
	ListCell *cell;

	foreach (cell, keys->members)
	{
		const char *key = ((Doc *) lfirst(cell))->key;

		if (is_sought(sought, key))
			continue;
		refuse_slip(argument, keys, sought, key);
		unused = lappend(unused, psprintf("\"%s\"", key));
	}
	return unused;
}

void
check_mapping(Graph *graph, const Doc *mapping)
{
	List *sought = NIL;
	List *unused;
	ListCell *cell;

	foreach (cell, mapping->members)
	{
		const Doc *entry = lfirst(cell);

		if (entry->kind != DOC_STRING || entry->text[0] == '\0')
			ereport(
				ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				errmsg("mapping of \"%s\" is not a name", entry->key),
				errhint("Write it as {\"Account\": \"crm.customer\", \"Account.Id\": \"sfid\"}."));
	}

	needs_without_tables(graph, mapping, &sought);
	unused = unused_keys("mapping", mapping, sought);
	if (unused != NIL)
		ereport(
			WARNING,
			errmsg("the document does not name %s of the mapping", join_strings(unused, ", ")),
			errdetail(
				"Such a key has an effect only where a foreign key leads to its object's table."),
			errhint("hierroll.definition_tables lists the objects and fields."));
}

static ValueType
type_named(const Doc *entry)
{
	static const struct
	{
		const char *name;
		ValueType type;
	} types[] = {{"text", VALUE_TEXT},
				 {"numeric", VALUE_NUMBER},
				 {"integer", VALUE_NUMBER},
				 {"bigint", VALUE_NUMBER},
				 {"boolean", VALUE_BOOLEAN},
				 {"date", VALUE_DATE},
				 {"timestamp", VALUE_DATETIME},
				 {"timestamptz", VALUE_DATETIME},
				 {"timestamp with time zone", VALUE_DATETIME},
				 {"text[]", VALUE_MULTI}};

	for (int i = 0; i < lengthof(types); i++)
		if (entry->text != NULL && pg_strcasecmp(entry->text, types[i].name) == 0)
			return types[i].type;
	ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
			errmsg("type of \"%s\" is not one that a field can have", entry->key),
			errhint("Write text, numeric, boolean, date, timestamptz or text[]."));
}

ValueType
given_type(const Doc *types, const char *object, const char *field)
{
	const Doc *entry = types != NULL ? doc_get(types, psprintf("%s.%s", object, field)) : NULL;

	return entry != NULL ? type_named(entry) : VALUE_UNKNOWN;
}

/* A dataset that is read whole may have any field. */
static List *
add_keys_within(List *fields, const Doc *types, const char *dataset)
{
	const char *prefix = psprintf("%s.", dataset);
	ListCell *cell;

	foreach (cell, types->members)
		if (pg_strncasecmp(((Doc *) lfirst(cell))->key, prefix, strlen(prefix)) == 0)
			fields = lappend(fields, unconstify(char *, ((Doc *) lfirst(cell))->key));
	return fields;
}

void
check_types(Graph *graph, const Doc *mapping, const Doc *types)
{
	List *sought = NIL;
	List *needs = needs_without_tables(graph, mapping, &sought);
	List *fields = NIL;
	List *unused;
	ListCell *cell;

	foreach (cell, types->members)
		type_named(lfirst(cell));
	foreach (cell, needs)
	{
		const Need *need = lfirst(cell);

		CHECK_FOR_INTERRUPTS();
		if (need->field != NULL)
			fields = lappend(fields, psprintf("%s.%s", need->table.object, need->field));
		else if (strcmp(need->role, "read") == 0)
			fields = add_keys_within(fields, types, need->table.object);
	}
	unused = unused_keys("types", types, fields);
	if (unused != NIL)
		ereport(
			WARNING,
			errmsg("the document does not name %s of the types", join_strings(unused, ", ")),
			errhint("Write each key as \"Object.Field\". hierroll.definition_tables lists them."));
}
