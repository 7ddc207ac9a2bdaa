#include "postgres.h"

#include "access/htup_details.h"
#include "access/relation.h"
#include "catalog/pg_index.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"
#include "utils/rel.h"
#include "utils/syscache.h"

#include "argument/infer.h"
#include "pg/compat.h"

/* As an argument: one column, or several in parentheses. */
static char *
key_argument(Oid relid, const AttrNumber *columns, int count)
{
	StringInfoData text;

	initStringInfo(&text);
	for (int i = 0; i < count; i++)
		appendStringInfo(&text, "%s%s", i > 0 ? ", " : "",
						 quote_identifier(get_attname(relid, columns[i], false)));
	return count == 1 ? text.data : psprintf("(%s)", text.data);
}

static NORETURN void
raise_not_inferred(const char *argument, const char *detail, const List *candidates)
{
	StringInfoData hint;
	ListCell *cell;

	initStringInfo(&hint);
	foreach (cell, candidates)
		appendStringInfo(&hint, "%s %s",
						 hint.len > 0 ? ";" : "The candidates are:", strVal(lfirst(cell)));
	ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
			errmsg("argument \"%s\" is needed", argument), errdetail_internal("%s", detail),
			errhint("Name it, as in %s => 'column'.%s%s%s", argument, candidates ? " " : "",
					hint.data, candidates ? "." : ""));
}

static List *
all_columns(const Scope *scope)
{
	List *names = NIL;
	ListCell *cell;

	foreach (cell, scope->column_names)
		names = lappend(names, makeString(pstrdup(quote_identifier(lfirst(cell)))));
	return names;
}

static List *
index_list(const Scope *scope)
{
	Relation relation;
	List *indexes;

	if (!OidIsValid(scope->relid))
		return NIL;
	relation = relation_open(scope->relid, AccessShareLock);
	indexes = RelationGetIndexList(relation);
	relation_close(relation, NoLock);
	return indexes;
}

char *
infer_id(const Scope *nodes)
{
	List *unique_keys = NIL;
	char *primary_key = NULL;
	ListCell *cell;

	foreach (cell, index_list(nodes))
	{
		HeapTuple tuple = SearchSysCache1(INDEXRELID, ObjectIdGetDatum(lfirst_oid(cell)));
		Form_pg_index index;

		if (!HeapTupleIsValid(tuple))
			continue;
		index = (Form_pg_index) GETSTRUCT(tuple);
		if (index->indisunique && heap_attisnull(tuple, Anum_pg_index_indexprs, NULL))
		{
			char *key = key_argument(nodes->relid, index->indkey.values, index->indnkeyatts);

			unique_keys = list_append_unique(unique_keys, makeString(key));
			if (index->indisprimary)
				primary_key = key;
		}
		ReleaseSysCache(tuple);
	}
	if (primary_key == NULL)
		raise_not_inferred("id", psprintf("\"%s\" has no primary key.", nodes->name),
						   unique_keys ? unique_keys : all_columns(nodes));
	return primary_key;
}

/* Of ForeignKeyCacheInfo. */
static List *
foreign_keys(const Scope *from, const Scope *nodes)
{
	List *keys = NIL;
	Relation relation;
	ListCell *cell;

	if (!OidIsValid(from->relid))
		return NIL;
	relation = relation_open(from->relid, AccessShareLock);
	foreach (cell, RelationGetFKeyList(relation))
		if (lfirst_node(ForeignKeyCacheInfo, cell)->confrelid == nodes->relid)
			keys = lappend(keys, copyObjectImpl(lfirst(cell)));
	relation_close(relation, NoLock);
	return keys;
}

/* The key's own columns in the order of the target's parts, or NULL if it refers to others. */
static char *
reference_to(const ForeignKeyCacheInfo *key, const List *target)
{
	AttrNumber columns[INDEX_MAX_KEYS];
	ListCell *cell;

	if (key->nkeys != list_length(target))
		return NULL;
	foreach (cell, target)
	{
		const Node *part = expression_tree(lfirst(cell));
		int i = 0;

		while (i < key->nkeys &&
			   !(IsA(part, Var) && ((const Var *) part)->varattno == key->confkey[i]))
			i++;
		if (i == key->nkeys)
			return NULL;
		columns[foreach_current_index(cell)] = key->conkey[i];
	}
	return key_argument(key->conrelid, columns, key->nkeys);
}

static List *
reference_candidates(const Scope *from, const Scope *nodes)
{
	List *candidates = NIL;
	ListCell *cell;

	foreach (cell, foreign_keys(from, nodes))
	{
		const ForeignKeyCacheInfo *key = lfirst(cell);

		candidates = list_append_unique(
			candidates,
			makeString(psprintf("%s, which refers to %s",
								key_argument(key->conrelid, key->conkey, key->nkeys),
								key_argument(key->confrelid, key->confkey, key->nkeys))));
	}
	return candidates ? candidates : all_columns(from);
}

char *
infer_reference(const Scope *from, const char *argument, const Scope *nodes, const List *target)
{
	List *references = NIL;
	ListCell *cell;

	foreach (cell, foreign_keys(from, nodes))
	{
		char *reference = reference_to(lfirst(cell), target);

		if (reference != NULL)
			references = list_append_unique(references, makeString(reference));
	}
	if (list_length(references) != 1)
		raise_not_inferred(argument,
						   psprintf("\"%s\" has %s to that key of \"%s\".", from->name,
									references ? "several foreign keys" : "no foreign key",
									nodes->name),
						   references ? references : reference_candidates(from, nodes));
	return strVal(linitial(references));
}

char *
infer_referenced_key(const Scope *from, const Scope *nodes)
{
	List *keys = foreign_keys(from, nodes);
	const ForeignKeyCacheInfo *key;

	if (list_length(keys) != 1)
		return NULL;
	key = linitial(keys);
	return key_argument(key->confrelid, key->confkey, key->nkeys);
}

void
require_reference(const Scope *from, const char *argument, const char *given, const Scope *nodes)
{
	if (given == NULL)
		raise_not_inferred(argument, "An edge table needs both edge_child and edge_parent.",
						   reference_candidates(from, nodes));
}
