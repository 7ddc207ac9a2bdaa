/*
 * No plan here may rest on the planner's row estimates: one that is too low, as for a filter on an
 * expression, gives a nested loop over two large sides. So we choose between a lookup for each key,
 * written as a LATERAL subquery, and a hashed scan, and forbid all other nested loops.
 */
#include "postgres.h"

#include "executor/executor.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"

#include "pg/cast.h"
#include "pg/quote.h"
#include "pg/strings.h"
#include "stored/incremental/branch.h"

#define BRANCH_KEYS "hierroll_branch"
#define SCALE_SAMPLE 100

/* A FROM item whose columns are the parts of a key. */
typedef struct Keys
{
	const char *rows;
	int64 count; /* at most */
} Keys;

typedef struct KeyReader
{
	Tuplestorestate *keys;
	TupleDesc columns;
	bool incomplete;
} KeyReader;

/* A filter may be what keeps an expression from failing, so it has to be evaluated first. */
static const char *
guarded(const SqlExpr *expression, const SqlExpr *filter)
{
	return filter ? psprintf("CASE WHEN %s THEN %s END", filter->sql, expression->sql)
				  : expression->sql;
}

/* Integers of two sizes compare as they are: a cast could overflow, or keep an index from use. */
static char *
part_equals(const SqlExpr *part, const SqlExpr *filter, const char *other)
{
	Oid type = getBaseType(part->type);
	bool is_column = IsA(expression_tree(part), Var);
	const char *own =
		psprintf("(%s)::%s", guarded(part, is_column ? NULL : filter), quote_type(type, -1));

	if (is_integer_type(type))
		return psprintf("%s OPERATOR(pg_catalog.=) %s", own, other);
	return quote_equality(
		own,
		psprintf("(%s::%s%s)", other, quote_type(type, -1), quote_collate_clause(part->collation)),
		type);
}

static char *
key_equals(const List *key, const SqlExpr *filter, const List *others)
{
	List *equalities = NIL;

	for (int i = 0; i < list_length(key); i++)
		equalities =
			lappend(equalities, part_equals(list_nth(key, i), filter, list_nth(others, i)));
	return join_strings(equalities, " AND ");
}

static Cost
lookup_cost(const Scope *scope, const List *key, const SqlExpr *filter)
{
	List *unknowns = NIL;
	ListCell *cell;

	foreach (cell, key)
		unknowns = lappend(unknowns, psprintf("(SELECT NULL::%s)",
											  quote_type(((SqlExpr *) lfirst(cell))->type, -1)));
	return query_plan(
			   psprintf("SELECT FROM %s WHERE %s", scope->from, key_equals(key, filter, unknowns)),
			   NULL)
		->planTree->total_cost;
}

/* A query for the scope's rows that have one of the keys. Some may not pass the filter. */
static char *
rows_with_keys(const Scope *scope, const List *key, const SqlExpr *filter, Keys keys)
{
	Cost scan = query_plan(psprintf("SELECT FROM %s", scope->from), NULL)->planTree->total_cost;
	List *names = NIL;
	const char *from;
	const char *matches;

	for (int i = 0; i < list_length(key); i++)
		names = lappend(names, psprintf("hierroll_part_%d", i));
	from = psprintf("%s hierroll_keys(%s)", keys.rows, join_strings(names, ", "));
	matches = key_equals(key, filter, names);
	if (keys.count * lookup_cost(scope, key, filter) < scan)
		return psprintf(
			"SELECT found.* FROM %s, LATERAL (SELECT * FROM %s WHERE %s OFFSET 0) found", from,
			scope->from, matches);
	return psprintf("SELECT * FROM %s WHERE EXISTS (SELECT FROM %s WHERE %s)", scope->from, from,
					matches);
}

/* A link is compared in the collation of its pair, which may be stricter than its own. */
static char *
collated_parts(const List *key)
{
	List *parts = NIL;
	ListCell *cell;

	foreach (cell, key)
	{
		const SqlExpr *part = lfirst(cell);

		parts = lappend(parts, psprintf("%s%s", part->sql, quote_collate_clause(part->collation)));
	}
	return join_strings(parts, ", ");
}

/* A query for the ids of the nodes that some facts are linked to. */
static char *
linked_nodes_query(const Shape *shape, const Measure *measure, const char *facts, int64 count)
{
	List *queries = NIL;

	for (int i = 0; i < list_length(measure->links); i++)
	{
		Keys links = {psprintf("(SELECT DISTINCT %s FROM %s fact%s)",
							   collated_parts(list_nth(measure->links, i)), facts,
							   where_clause(measure->fact_filter)),
					  count};

		queries =
			lappend(queries, psprintf("SELECT %s FROM (%s) node%s", shape->shown_id.sql,
									  rows_with_keys(shape->nodes, list_nth(measure->link_to, i),
													 shape->node_filter, links),
									  where_clause(shape->node_filter)));
	}
	return join_strings(queries, " UNION ALL ");
}

static char *
changed_nodes_query(const Shape *shape, const Changes *changes, const List *measures)
{
	List *queries = NIL;
	ListCell *cell;

	foreach (cell, measures)
	{
		const TableChanges *table = changes_of(changes, lfirst(cell));
		char *query = linked_nodes_query(shape, lfirst(cell), table->name,
										 tuplestore_tuple_count(table->rows));

		if (find_string(queries, query) < 0)
			queries = lappend(queries, query);
	}
	return join_strings(queries, " UNION ALL ");
}

/* A query for some columns of the node table, with one row for each id, NULL if it is missing. */
static char *
stored_nodes_query(const RefreshPlan *plan, const char *columns, const char *ids)
{
	return psprintf(
		"SELECT stored.* FROM (SELECT DISTINCT * FROM (%s) ids) ids(id) LEFT JOIN LATERAL "
		"(SELECT %s FROM ONLY %s stored WHERE %s LIMIT 1) stored ON true",
		ids, columns, quote_relation(plan->node_table->relid),
		quote_equality("stored.node_id", "ids.id",
					   getBaseType(plan->stored->shape->shown_id.type)));
}

/* A node on a loop has no ancestors. If one is linked, all such nodes come, to keep loops whole. */
static char *
branch_ids_query(const RefreshPlan *plan, const Changes *changes, const List *measures)
{
	return psprintf(
		"WITH linked AS (%s) "
		"SELECT pg_catalog.unnest(pg_catalog.array_append(ancestors, node_id)) FROM linked "
		"UNION SELECT node_id FROM ONLY %s "
		"WHERE ancestors IS NULL AND EXISTS (SELECT FROM linked WHERE ancestors IS NULL)",
		stored_nodes_query(plan, "node_id, ancestors",
						   changed_nodes_query(plan->stored->shape, changes, measures)),
		quote_relation(plan->node_table->relid));
}

/* The parts of a composite key are the node table's first details. */
static char *
key_part_columns(const StoredHierarchy *stored)
{
	List *parts = NIL;

	for (int i = 0; i < list_length(stored->shape->id); i++)
		parts = lappend(
			parts, pstrdup(quote_identifier(((SqlExpr *) list_nth(stored->details, i))->name)));
	return join_strings(parts, ", ");
}

static void
keep_key(TupleTableSlot *row, void *argument)
{
	KeyReader *reader = argument;

	reader->incomplete |= row->tts_isnull[0];
	tuplestore_putvalues(reader->keys, reader->columns, row->tts_values, row->tts_isnull);
}

Branch
branch_find(const RefreshPlan *plan, const Changes *changes, const List *measures)
{
	const Shape *whole = plan->stored->shape;
	const char *query = branch_ids_query(plan, changes, measures);
	KeyReader reader = {.keys = tuplestore_begin_heap(false, false, row_buffer_size())};
	QueryInputs *inputs = palloc(sizeof(QueryInputs));
	ShapeSpec spec = whole->spec;
	Keys keys = {BRANCH_KEYS};

	if (list_length(whole->id) > 1)
		query = stored_nodes_query(plan, key_part_columns(plan->stored), query);
	reader.columns = ExecCleanTypeFromTL(query_analyze(query, &changes->inputs)->targetList);
	keys.count =
		query_read(query, &changes->inputs, "finding the nodes concerned", keep_key, &reader);
	if (reader.incomplete)
		return (Branch){NULL, reader.keys};

	*inputs = changes->inputs;
	query_add_rows(inputs, BRANCH_KEYS, reader.columns, reader.keys);
	spec.inputs = inputs;
	spec.nodes =
		(RowSource){.query = rows_with_keys(whole->nodes, whole->id, whole->node_filter, keys)};
	if (whole->edges != NULL)
		spec.edges = (RowSource){
			.query = rows_with_keys(whole->edges, whole->edge_child, whole->edge_filter, keys)};
	return (Branch){shape_check(&spec), reader.keys};
}

void
branch_end(Branch branch)
{
	tuplestore_end(branch.keys);
}

static void
ignore_row(TupleTableSlot *row, void *argument)
{
}

bool
scale_is_in_use(const Shape *shape, const Measure *measure, int scale)
{
	const char *sample = psprintf(
		"(SELECT * FROM %s WHERE pg_catalog.scale(%s) OPERATOR(pg_catalog.=) %d LIMIT %d)",
		measure->facts->from, guarded(measure->value, measure->fact_filter), scale, SCALE_SAMPLE);

	return query_read(
			   psprintf("%s LIMIT 1", linked_nodes_query(shape, measure, sample, SCALE_SAMPLE)),
			   NULL, NULL, ignore_row, NULL) > 0;
}

GucScope
branch_set_planner(void)
{
	GucScope settings = guc_scope_begin();

	prefer_index_lookups();
	guc_set("enable_nestloop", "off");
	return settings;
}
