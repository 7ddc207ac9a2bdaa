/*
 * Finds the branch that some changed facts reach, and describes it to the engine as a shape.
 *
 * No plan here may rest on the planner's row estimates: one that is too low, as for a filter on an
 * expression, gives a nested loop over two large sides. So key_lookup.h chooses between a lookup
 * for each key and a hashed scan, and we forbid all other nested loops.
 */
#include "postgres.h"

#include "executor/executor.h"
#include "utils/lsyscache.h"

#include "argument/link_key.h"
#include "hierarchy/key_lookup.h"
#include "pg/quote.h"
#include "pg/strings.h"
#include "stored/incremental/branch.h"
#include "stored/incremental/derived_nodes.h"

/*
 * A query for the scope's rows that have one of the keys, which are at most `count` rows of a FROM
 * item. Some of the rows may not pass the filter.
 */
static char *
rows_with_keys(const Scope *scope, const List *key, const SqlExpr *filter, const char *keys,
			   int64 count)
{
	KeyLookup lookup = {.scope = scope, .key = key, .guard = filter};

	return key_lookup_query(&lookup, keys, count);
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

char *
linked_nodes_query(const Shape *shape, const Measure *measure, const char *facts, int64 count,
				   const QueryInputs *inputs)
{
	List *queries = NIL;

	for (int i = 0; i < list_length(measure->links); i++)
	{
		const List *link = list_nth(measure->links, i);
		const List *link_to = list_nth(measure->link_to, i);
		const char *links = psprintf("(SELECT DISTINCT %s FROM %s fact%s)",
									 collated_parts(link_elements(link, link_to)), facts,
									 where_clause(measure->fact_filter));
		int64 keys =
			link_array_part(link, link_to) == NO_ARRAY ? count : query_count(links, inputs);

		queries =
			lappend(queries,
					psprintf("SELECT %s FROM (%s) node%s", shape->shown_id.sql,
							 rows_with_keys(shape->nodes, link_to, shape->node_filter, links, keys),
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
		const TableChanges *table = changes_of(changes, ((Measure *) lfirst(cell))->facts);
		char *query = linked_nodes_query(shape, lfirst(cell), table->rows->name,
										 rowstore_count(table->rows), &changes->inputs);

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
branch_ids_query(const RefreshPlan *plan, const Shape *whole, const Changes *changes,
				 const List *measures)
{
	return psprintf(
		"WITH linked AS (%s) "
		"SELECT pg_catalog.unnest(pg_catalog.array_append(ancestors, node_id)) FROM linked "
		"UNION SELECT node_id FROM ONLY %s "
		"WHERE ancestors IS NULL AND EXISTS (SELECT FROM linked WHERE ancestors IS NULL)",
		stored_nodes_query(plan, "node_id, ancestors",
						   changed_nodes_query(whole, changes, measures)),
		quote_relation(plan->node_table->relid));
}

/* The parts of a composite key are the node table's first details. */
static char *
key_part_columns(const StoredHierarchy *stored)
{
	List *parts = NIL;

	for (int i = 0; i < list_length(stored->shape->id); i++)
		parts = lappend(parts, pstrdup(((SqlExpr *) list_nth(stored->details, i))->name));
	return quote_columns(parts);
}

typedef struct KeyReader
{
	RowStore *keys;
	bool incomplete;
} KeyReader;

static void
keep_key(TupleTableSlot *row, void *argument)
{
	KeyReader *reader = argument;

	reader->incomplete |= row->tts_isnull[0];
	rowstore_add(reader->keys, row->tts_values, row->tts_isnull);
}

/* The measures are those of the branch's whole. */
static void
cut_branch(Branch *branch, const RefreshPlan *plan, const Changes *changes, const List *measures)
{
	const Shape *whole = branch->whole;
	const char *query = branch_ids_query(plan, whole, changes, measures);
	KeyReader reader = {0};
	QueryInputs *inputs = palloc(sizeof(QueryInputs));
	ShapeSpec spec = whole->spec;
	int64 count;

	if (list_length(whole->id) > 1)
		query = stored_nodes_query(plan, key_part_columns(plan->stored), query);
	reader.keys =
		rowstore_create("hierroll_branch",
						ExecCleanTypeFromTL(query_analyze(query, &changes->inputs)->targetList), 1);
	count = query_read(query, &changes->inputs, "finding the nodes concerned", keep_key, &reader);
	branch->keys = reader.keys;
	if (reader.incomplete)
		return;

	*inputs = changes->inputs;
	rowstore_offer(reader.keys, inputs);
	spec.inputs = inputs;
	spec.order_by = NULL;
	spec.nodes = (RowSource){.query = rows_with_keys(whole->nodes, whole->id, whole->node_filter,
													 reader.keys->name, count)};
	if (whole->edges != NULL)
		spec.edges =
			(RowSource){.query = rows_with_keys(whole->edges, whole->edge_child, whole->edge_filter,
												reader.keys->name, count)};
	branch->shape = shape_check(&spec);
}

Branch
branch_find(const RefreshPlan *plan, const Changes *changes, const List *measures)
{
	const Shape *defined = plan->stored->shape;
	Branch branch = {.defined = defined, .whole = defined};

	if (!has_derived_nodes(defined))
		cut_branch(&branch, plan, changes, measures);
	else if (node_table_suffices(defined, measures))
	{
		List *on_node_table = NIL;
		ListCell *cell;

		branch.whole = node_table_shape(plan);
		foreach (cell, measures)
			on_node_table =
				lappend(on_node_table, branch_measure(&branch, branch.whole, lfirst(cell),
													  ((Measure *) lfirst(cell))->spec));
		cut_branch(&branch, plan, changes, on_node_table);
	}
	else
	{
		ShapeSpec spec = defined->spec;

		spec.inputs = &changes->inputs;
		spec.order_by = NULL;
		branch.shape = shape_check(&spec);
	}
	return branch;
}

Measure *
branch_measure(const Branch *branch, const Shape *shape, const Measure *defined, MeasureSpec spec)
{
	if (branch->whole == branch->defined)
		return measure_check(shape, &spec);
	return node_table_measure(shape, branch->defined, defined, spec);
}

void
branch_end(Branch branch)
{
	if (branch.keys != NULL)
		rowstore_end(branch.keys);
}

GucScope
branch_set_planner(void)
{
	GucScope settings = guc_scope_begin();

	prefer_index_lookups();
	guc_set("enable_nestloop", "off");
	return settings;
}
