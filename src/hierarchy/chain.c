/* Reads an id that a user typed, and narrows a shape to the chain of nodes above that id. */
#include "postgres.h"

#include "access/htup_details.h"
#include "catalog/pg_type.h"
#include "executor/executor.h"
#include "optimizer/optimizer.h"
#include "rewrite/rewriteHandler.h"
#include "utils/builtins.h"
#include "utils/fmgroids.h"
#include "utils/lsyscache.h"
#include "utils/typcache.h"

#include "argument/keytype.h"
#include "forest/path.h"
#include "hierarchy/chain.h"
#include "hierarchy/key_lookup.h"
#include "pg/cast.h"
#include "pg/citus.h"
#include "pg/quote.h"
#include "pg/strings.h"

/* Climbing takes a lookup for each level, so this many must cost less than a whole read. */
#define ASSUMED_LEVELS 4

static void
read_parts(const Shape *shape, const char *text, TypedId *id)
{
	const KeyLayout *layout = layout_for_values(shape->given_id);
	TupleDesc columns;
	Datum row;

	if (layout->count == 1)
	{
		id->parts[0] =
			cast_from_text(text_cast_create(layout->parts[0].type), cstring_to_text(text));
		return;
	}
	columns = key_row_type(layout);
	row = OidInputFunctionCall(F_RECORD_IN, pstrdup(text), RECORDOID, columns->tdtypmod);
	for (int i = 0; i < layout->count; i++)
		id->parts[i] = GetAttributeByNum(DatumGetHeapTupleHeader(row), i + 1, &id->nulls[i]);
}

TypedId
read_typed_id(const Shape *shape, const char *argument, const char *text)
{
	MemoryContext context = CurrentMemoryContext;
	TypedId id = {new_array(Datum, list_length(shape->id)),
				  new_zeroed_array(bool, list_length(shape->id))};

	PG_TRY();
	{
		read_parts(shape, text, &id);
	}
	PG_CATCH();
	{
		ErrorData *error;

		MemoryContextSwitchTo(context);
		error = argument_error(argument);
		error->hint = "Give a node's id as the functions show it, such as 42 or (1,4000).";
		ReThrowError(error);
	}
	PG_END_TRY();
	return id;
}

/* Makes the id's parts parameters, and returns them as a key. */
static List *
as_parameters(const Shape *shape, const TypedId *id, QueryInputs *inputs)
{
	List *key = NIL;

	for (int i = 0; i < list_length(shape->given_id); i++)
	{
		SqlExpr *part = palloc0(sizeof(SqlExpr));

		part->type = getBaseType(((SqlExpr *) list_nth(shape->given_id, i))->type);
		part->sql =
			psprintf("$%d", query_add_param(inputs, part->type, id->parts[i], id->nulls[i]));
		key = lappend(key, part);
	}
	return key;
}

static void
keep_key(TupleTableSlot *row, void *keys)
{
	key_list_add_values(keys, row->tts_values, row->tts_isnull);
}

static void
keep_path_key(const Hierarchy *hierarchy, const TypedId *id, KeyList *keys)
{
	Datum key = PointerGetDatum(path_key(hierarchy->shape->path_form->separator,
										 cast_to_text(hierarchy->ids->cast, id->parts[0]), NULL));

	key_list_add_values(keys, &key, id->nulls);
}

int32
find_typed_id(const Hierarchy *hierarchy, const TypedId *id)
{
	const KeyMap *nodes = hierarchy->ids->by_key;
	QueryInputs inputs = {0};
	List *key = as_parameters(hierarchy->shape, id, &inputs);
	int32 node = NO_NODE;
	KeyList wanted;
	ListCell *cell;

	foreach (cell, key)
		lfirst(cell) = cast_expression(lfirst(cell),
									   nodes->keys.layout->parts[foreach_current_index(cell)].type);
	key_list_init(&wanted, nodes->keys.layout);
	if (hierarchy->shape->id_is_path)
		keep_path_key(hierarchy, id, &wanted);
	else
		query_read(psprintf("SELECT %s", expression_list_sql(key)), &inputs, NULL, keep_key,
				   &wanted);
	keymap_lookup(nodes, &wanted, &node);
	return node;
}

/* A select list of the key in the types that the chain holds. All integers are held as bigint. */
static char *
chain_key_sql(const Shape *shape, const List *key)
{
	List *parts = NIL;

	for (int i = 0; i < list_length(key); i++)
	{
		const SqlExpr *id = list_nth(shape->id, i);
		Oid type = getBaseType(id->type);

		parts =
			lappend(parts, quote_cast(((SqlExpr *) list_nth(key, i))->sql,
									  is_integer_type(type) ? INT8OID : type, -1, id->collation));
	}
	return join_strings(parts, ", ");
}

/* A filter for the rows whose key is in the chain's row. */
static SqlExpr *
chain_filter(const KeyLookup *lookup, const List *chain_key)
{
	SqlExpr *filter = palloc0(sizeof(SqlExpr));

	filter->sql = key_lookup_condition(lookup, chain_key);
	return filter;
}

static Scope *
joined_to_chain(const Scope *scope, const char *chain, const QueryInputs *inputs)
{
	Scope *joined = palloc(sizeof(Scope));

	*joined = *scope;
	joined->from = psprintf("%s, %s", chain, scope->from);
	joined->inputs = inputs;
	return joined;
}

/* Views are looked through, and a filter's subqueries count too. */
static bool
reads_citus_table(const Scope *scope, const SqlExpr *filter)
{
	const char *sql = psprintf("SELECT FROM %s%s", scope->from, where_clause(filter));
	List *relids;
	List *other_objects;
	bool has_policies;
	ListCell *cell;

	extract_query_dependencies((Node *) QueryRewrite(query_analyze(sql, scope->inputs)), &relids,
							   &other_objects, &has_policies);
	foreach (cell, relids)
		if (is_citus_table(lfirst_oid(cell)))
			return true;
	return false;
}

/*
 * The chain holds ids, so parents must compare as those do. An added node is known only from rows
 * below it. Citus cannot run the recursive query.
 */
static bool
can_climb(const Shape *shape)
{
	if (shape->path != NULL || shape->missing_parents == MISSING_PARENTS_ADD ||
		!shape_compares_as_id(shape, shape->id_as_parent) ||
		(shape->edges != NULL && !shape_compares_as_id(shape, shape->id_as_child)))
		return false;
	return !citus_is_installed() ||
		   !(reads_citus_table(shape->nodes, shape->node_filter) ||
			 (shape->edges != NULL && reads_citus_table(shape->edges, shape->edge_filter)));
}

const Shape *
shape_above(const Shape *shape, const TypedId *id)
{
	KeyLookup nodes = {shape->nodes, shape->id, .filter = shape->node_filter};
	KeyLookup edges = {shape->edges, shape->edge_child, .filter = shape->edge_filter};
	QueryInputs *inputs = palloc0(sizeof(QueryInputs));
	Shape *narrowed = palloc(sizeof(Shape));
	List *names = NIL;
	List *chain_key = NIL;
	const char *chain;

	if (!can_climb(shape) || !key_lookup_beats_scan(&nodes, ASSUMED_LEVELS) ||
		(shape->edges != NULL && !key_lookup_beats_scan(&edges, ASSUMED_LEVELS)))
		return shape;

	for (int i = 0; i < list_length(shape->id); i++)
	{
		names = lappend(names, psprintf("hierroll_key%d", i));
		chain_key = lappend(chain_key, psprintf("hierroll_chain.%s", (char *) llast(names)));
	}

	/* UNION ends the climb at a loop. */
	chain = psprintf(
		"(WITH RECURSIVE hierroll_chain (%s) AS (SELECT %s UNION SELECT hierroll_found.* FROM hierroll_chain, %s) TABLE hierroll_chain) hierroll_chain",
		join_strings(names, ", "), chain_key_sql(shape, as_parameters(shape, id, inputs)),
		key_lookup_lateral(shape->edges ? &edges : &nodes, chain_key_sql(shape, shape->parent),
						   chain_key));

	*narrowed = *shape;
	narrowed->is_one_chain = true;
	narrowed->nodes = joined_to_chain(shape->nodes, chain, inputs);
	narrowed->node_filter = chain_filter(&nodes, chain_key);
	if (shape->edges != NULL)
	{
		narrowed->edges = joined_to_chain(shape->edges, chain, inputs);
		narrowed->edge_filter = chain_filter(&edges, chain_key);
	}
	return narrowed;
}
