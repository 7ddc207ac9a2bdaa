/* Infers the id from the primary key, and parents and links from foreign keys. */
#include "postgres.h"

#include "utils/builtins.h"
#include "utils/lsyscache.h"

#include "argument/infer.h"
#include "pg/compat.h"
#include "pg/quote.h"
#include "pg/relation.h"
#include "pg/strings.h"

/* Writes a key as a user would: one column, or several in parentheses. */
static char *
key_argument(const List *columns)
{
	char *text = quote_columns(columns);

	return list_length(columns) == 1 ? text : psprintf("(%s)", text);
}

static NORETURN void
raise_not_inferred(const char *argument, const char *detail, const List *candidates)
{
	const char *listed =
		candidates ? psprintf(" The candidates are: %s.", join_strings(candidates, "; ")) : "";

	ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
			errmsg("argument \"%s\" is needed", argument), errdetail_internal("%s", detail),
			errhint("Name it, as in %s => 'column'.%s", argument, listed));
}

static List *
all_columns(const Scope *scope)
{
	List *names = NIL;
	ListCell *cell;

	foreach (cell, scope->column_names)
		names = lappend(names, pstrdup(quote_identifier(lfirst(cell))));
	return names;
}

bool
has_primary_key(const Scope *nodes)
{
	return OidIsValid(nodes->relid) && primary_key_columns(read_unique_keys(nodes->relid)) != NIL;
}

char *
infer_id(const Scope *nodes)
{
	List *keys = OidIsValid(nodes->relid) ? read_unique_keys(nodes->relid) : NIL;
	List *primary_key = primary_key_columns(keys);
	List *candidates = NIL;
	ListCell *cell;

	if (primary_key != NIL)
		return key_argument(primary_key);
	foreach (cell, keys)
		candidates =
			append_unique_string(candidates, key_argument(((UniqueKey *) lfirst(cell))->columns));
	raise_not_inferred("id", psprintf("\"%s\" has no primary key.", nodes->name),
					   candidates ? candidates : all_columns(nodes));
}

/* Returns the ForeignKeys that lead to the nodes and hold for every row of `from`. */
static List *
keys_to_nodes(const Scope *from, const Scope *nodes)
{
	List *keys = NIL;
	ListCell *cell;

	if (!OidIsValid(from->relid) || !OidIsValid(nodes->relid))
		return NIL;
	foreach (cell, read_foreign_keys(from->relid))
	{
		ForeignKey *key = lfirst(cell);

		if (!key->is_on_partition && foreign_key_leads_to(key, nodes->relid))
			keys = lappend(keys, key);
	}
	return keys;
}

bool
refers_to_nodes(const Scope *from, const Scope *nodes)
{
	return keys_to_nodes(from, nodes) != NIL;
}

/* Returns the key's own columns in the order of the target's parts, or NULL if it has others. */
static char *
reference_to(const ForeignKey *key, const Scope *nodes, const List *target)
{
	List *columns = NIL;
	ListCell *cell;

	if (list_length(key->columns) != list_length(target))
		return NULL;
	foreach (cell, target)
	{
		const Var *part = (const Var *) expression_tree(lfirst(cell));
		int position;

		if (!IsA(part, Var) || part->varattno <= 0)
			return NULL;
		position =
			find_string(key->parent_columns, get_attname(nodes->relid, part->varattno, false));
		if (position < 0)
			return NULL;
		columns = lappend(columns, list_nth(key->columns, position));
	}
	return key_argument(columns);
}

static List *
reference_candidates(const Scope *from, const Scope *nodes)
{
	List *candidates = NIL;
	ListCell *cell;

	foreach (cell, keys_to_nodes(from, nodes))
	{
		const ForeignKey *key = lfirst(cell);

		candidates = append_unique_string(candidates, psprintf("%s, which refers to %s",
															   key_argument(key->columns),
															   key_argument(key->parent_columns)));
	}
	return candidates ? candidates : all_columns(from);
}

char *
infer_reference(const Scope *from, const char *argument, const Scope *nodes, const List *target)
{
	List *references = NIL;
	ListCell *cell;

	foreach (cell, keys_to_nodes(from, nodes))
	{
		char *reference = reference_to(lfirst(cell), nodes, target);

		if (reference != NULL)
			references = append_unique_string(references, reference);
	}
	if (list_length(references) != 1)
		raise_not_inferred(argument,
						   psprintf("\"%s\" has %s to that key of \"%s\".", from->name,
									references ? "several foreign keys" : "no foreign key",
									nodes->name),
						   references ? references : reference_candidates(from, nodes));
	return linitial(references);
}

char *
infer_referenced_key(const Scope *from, const Scope *nodes)
{
	List *keys = keys_to_nodes(from, nodes);

	if (list_length(keys) != 1)
		return NULL;
	return key_argument(((ForeignKey *) linitial(keys))->parent_columns);
}

void
require_reference(const Scope *from, const char *argument, const char *given, const Scope *nodes)
{
	if (given == NULL)
		raise_not_inferred(argument, "An edge table needs both edge_child and edge_parent.",
						   reference_candidates(from, nodes));
}
