/* Finds a mapping's mistyped keys, by comparing them with the keys that a search would try. */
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
refuse_slip(const Doc *mapping, const List *sought, const char *key)
{
	ListCell *cell;

	foreach (cell, sought)
	{
		const char *meant = lfirst(cell);

		CHECK_FOR_INTERRUPTS();
		if (is_slip(key, meant) && doc_get(mapping, meant) == NULL)
			ereport(ERROR, errcode(ERRCODE_UNDEFINED_OBJECT),
					errmsg("mapping key \"%s\" is not in the document", key),
					errdetail("The document has \"%s\", which is not mapped.", meant),
					errhint("Correct the key. If both are meant, map both."));
	}
}

void
check_mapping(Graph *graph, const Doc *mapping)
{
	List *sought = NIL;
	List *unused = NIL;
	TableSearch dry = {
		.schemas = list_make1(""), .mapping = mapping, .graph = graph, .sought = &sought};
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

	/* This search finds no table. It is made only to collect the keys that it tries. */
	definition_needs(&(Definition){.graph = graph, .sources = dry, .targets = dry});
	foreach (cell, mapping->members)
	{
		const char *key = ((Doc *) lfirst(cell))->key;

		if (is_sought(sought, key))
			continue;
		refuse_slip(mapping, sought, key);
		unused = lappend(unused, psprintf("\"%s\"", key));
	}
	if (unused != NIL)
		ereport(
			WARNING,
			errmsg("the document does not name %s of the mapping", join_strings(unused, ", ")),
			errdetail(
				"Such a key has an effect only where a foreign key leads to its object's table."),
			errhint("hierroll.definition_tables lists the objects and fields."));
}
