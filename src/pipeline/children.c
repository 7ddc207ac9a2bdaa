/* Implements hierroll.child_objects, which lists the foreign keys below a table. */
#include "postgres.h"

#include "utils/builtins.h"
#include "utils/lsyscache.h"

#include "forest/path.h"
#include "pg/call.h"
#include "pg/quote.h"
#include "pg/relation.h"
#include "registry/catalog.h"

typedef struct Child
{
	Oid relid;
	const char *reference_field;
	int depth;
	const char *path;
} Child;

typedef struct Children
{
	List *found; /* of Child, the table itself first */
	int next;
} Children;

static Child *
make_child(Oid relid, const char *reference_field, const Child *parent)
{
	Child *child = palloc(sizeof(Child));
	const char *name = get_rel_name(relid);
	StringInfoData path;

	initStringInfo(&path);
	appendStringInfoString(&path, parent ? parent->path : "");
	path_append(&path, "/", name, strlen(name));
	*child = (Child){relid, reference_field, parent ? parent->depth + 1 : 0, path.data};
	return child;
}

static List *
add_children(List *found, const Child *parent)
{
	ListCell *row;

	foreach (row, catalog_query("SELECT c.oid FROM pg_class c WHERE c.oid IN (SELECT conrelid "
								"FROM pg_constraint WHERE confrelid = $1::oid AND conparentid = 0) "
								"AND c.relpersistence <> 't' ORDER BY c.relname, c.oid",
								psprintf("%u", parent->relid)))
	{
		Oid relid = atooid(((char **) lfirst(row))[0]);
		ListCell *cell;

		foreach (cell, read_foreign_keys(relid))
		{
			const ForeignKey *key = lfirst(cell);

			if (key->parent == parent->relid)
				found = lappend(found, make_child(relid, quote_columns(key->columns), parent));
		}
	}
	return found;
}

/* It goes breadth first and expands each table once, since paths can be exponentially many. */
static void *
find_children(FunctionCallInfo fcinfo, TupleDesc columns)
{
	Children *children = palloc(sizeof(Children));
	List *expanded = NIL;

	(void) quote_relation(optional_oid(fcinfo, "target")); /* raises an error if there is none */
	children->found = list_make1(make_child(optional_oid(fcinfo, "target"), NULL, NULL));
	children->next = 1;
	for (int i = 0; i < list_length(children->found); i++)
	{
		const Child *child = list_nth(children->found, i);

		if (list_member_oid(expanded, child->relid))
			continue;
		expanded = lappend_oid(expanded, child->relid);
		children->found = add_children(children->found, child);
	}
	return children;
}

static bool
next_child(void *state, Datum *values, bool *nulls)
{
	Children *children = state;
	const Child *child;

	if (children->next == list_length(children->found))
		return false;
	child = list_nth(children->found, children->next++);
	values[0] = ObjectIdGetDatum(child->relid);
	values[1] = CStringGetTextDatum(child->reference_field);
	values[2] = Int32GetDatum(child->depth);
	values[3] = CStringGetTextDatum(child->path);
	return true;
}

SQL_FUNCTION(hierroll_child_objects);
Datum
hierroll_child_objects(PG_FUNCTION_ARGS)
{
	return return_rows(fcinfo, find_children, next_child);
}
