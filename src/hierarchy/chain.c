#include "postgres.h"

#include "access/htup_details.h"
#include "catalog/pg_type.h"
#include "executor/executor.h"
#include "utils/builtins.h"
#include "utils/fmgroids.h"
#include "utils/lsyscache.h"
#include "utils/typcache.h"

#include "argument/keytype.h"
#include "hierarchy/chain.h"
#include "pg/cast.h"
#include "pg/quote.h"

/* Climbing takes a lookup for each level, so one must cost at most this share of a whole read. */
#define CHEAP_LOOKUP 0.25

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
	query_read(psprintf("SELECT %s", expression_list_sql(key)), &inputs, NULL, keep_key, &wanted);
	keymap_lookup(nodes, &wanted, &node);
	return node;
}

/* A key in the types that the chain holds. Integers of any width compare through an index. */
static List *
as_chain_key(const Shape *shape, const List *key)
{
	List *parts = NIL;

	for (int i = 0; i < list_length(key); i++)
	{
		Oid type = getBaseType(((SqlExpr *) list_nth(shape->id, i))->type);
		SqlExpr *part = cast_expression(list_nth(key, i), is_integer_type(type) ? INT8OID : type);

		part->sql = psprintf("(%s::%s%s)", part->sql, quote_type(getBaseType(part->type), -1),
							 quote_collate_clause(((SqlExpr *) list_nth(shape->id, i))->collation));
		parts = lappend(parts, part);
	}
	return parts;
}

/* The filter, and that the key is the one in the chain's row. */
static SqlExpr *
and_in_chain(const SqlExpr *filter, const List *key)
{
	SqlExpr *condition = palloc0(sizeof(SqlExpr));
	ListCell *cell;

	condition->sql = filter ? filter->sql : "true";
	foreach (cell, key)
	{
		const SqlExpr *part = lfirst(cell);
		Oid type = getBaseType(part->type);
		const char *plain = psprintf("(%s::%s)", part->sql, quote_type(type, -1)); /* no domain */
		const char *held =
			psprintf("(hierroll_chain.hierroll_key%d%s)", foreach_current_index(cell),
					 quote_collate_clause(part->collation));

		condition->sql = psprintf("%s AND %s", condition->sql, quote_equality(plain, held, type));
	}
	return condition;
}

/* OFFSET keeps the planner from joining in any other way than a lookup for each row. */
static char *
lookup_sql(const char *columns, const Scope *scope, const SqlExpr *filter, const List *key)
{
	return psprintf("LATERAL (SELECT %s FROM %s%s OFFSET 0) hierroll_found", columns, scope->from,
					where_clause(and_in_chain(filter, key)));
}

static bool
lookup_is_cheap(const char *start, const Scope *scope, const SqlExpr *filter, const List *key,
				const QueryInputs *inputs)
{
	const Plan *one =
		query_plan(psprintf("SELECT FROM %s, %s", start, lookup_sql("", scope, filter, key)),
				   inputs)
			->planTree;
	const Plan *all =
		query_plan(psprintf("SELECT FROM %s%s OFFSET 0", scope->from, where_clause(filter)), inputs)
			->planTree;

	return one->total_cost < CHEAP_LOOKUP * all->total_cost;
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

const Shape *
shape_above(const Shape *shape, const TypedId *id)
{
	QueryInputs *inputs = palloc0(sizeof(QueryInputs));
	Shape *narrowed = palloc(sizeof(Shape));
	StringInfoData names;
	const char *first;
	const char *start;
	const char *step;
	const char *chain;

	if (shape->path != NULL)
		return shape;

	initStringInfo(&names);
	for (int i = 0; i < list_length(shape->id); i++)
		appendStringInfo(&names, "%shierroll_key%d", i > 0 ? ", " : "", i);
	first = psprintf("SELECT %s",
					 expression_list_sql(as_chain_key(shape, as_parameters(shape, id, inputs))));
	start = psprintf("(%s OFFSET 0) hierroll_chain (%s)", first, names.data);
	if (!lookup_is_cheap(start, shape->nodes, shape->node_filter, shape->id, inputs) ||
		(shape->edges != NULL &&
		 !lookup_is_cheap(start, shape->edges, shape->edge_filter, shape->edge_child, inputs)))
		return shape;

	/* UNION ends the climb at a loop. */
	step = expression_list_sql(as_chain_key(shape, shape->parent));
	step = shape->edges ? lookup_sql(step, shape->edges, shape->edge_filter, shape->edge_child)
						: lookup_sql(step, shape->nodes, shape->node_filter, shape->id);
	chain = psprintf(
		"(WITH RECURSIVE hierroll_chain (%s) AS (%s UNION SELECT hierroll_found.* FROM hierroll_chain, %s) TABLE hierroll_chain) hierroll_chain",
		names.data, first, step);

	*narrowed = *shape;
	narrowed->nodes = joined_to_chain(shape->nodes, chain, inputs);
	narrowed->node_filter = and_in_chain(shape->node_filter, shape->id);
	if (shape->edges != NULL)
	{
		narrowed->edges = joined_to_chain(shape->edges, chain, inputs);
		narrowed->edge_filter = and_in_chain(shape->edge_filter, shape->edge_child);
	}
	return narrowed;
}
