#include "postgres.h"

#include "executor/executor.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"

#include "pg/cast.h"
#include "pg/quote.h"
#include "pg/strings.h"
#include "summary/tracking/branch.h"

#define BRANCH_KEYS "hierroll_branch"
#define SCALE_SAMPLE 100

typedef struct KeyReader
{
	Tuplestorestate *keys;
	TupleDesc columns;
	bool incomplete;
} KeyReader;

static const char *
condition_of(const SqlExpr *filter)
{
	return filter ? filter->sql : "true";
}

/* A filter may be what keeps an expression from failing, so it has to be evaluated first. */
static const char *
guarded(const SqlExpr *part, const SqlExpr *filter)
{
	if (filter == NULL || IsA(expression_tree(part), Var))
		return part->sql;
	return psprintf("CASE WHEN %s THEN %s END", filter->sql, part->sql);
}

/* Integers of two sizes compare as they are: a cast could overflow, or keep an index from use. */
static char *
part_equals(const SqlExpr *part, const SqlExpr *filter, const char *other)
{
	Oid type = getBaseType(part->type);
	const char *own = psprintf("(%s)::%s", guarded(part, filter), quote_type(type, -1));

	if (is_integer_type(type))
		return psprintf("%s OPERATOR(pg_catalog.=) %s", own, other);
	return quote_equality(
		own,
		psprintf("(%s::%s%s)", other, quote_type(type, -1), quote_collate_clause(part->collation)),
		type);
}

/* A condition: the row passes the filter, and its key is among the rows of a FROM item. */
static char *
key_is_among(const List *key, const SqlExpr *filter, const char *rows)
{
	List *names = NIL;
	List *equalities = NIL;
	ListCell *cell;

	foreach (cell, key)
	{
		char *name = psprintf("hierroll_part_%d", foreach_current_index(cell));

		names = lappend(names, name);
		equalities = lappend(equalities, part_equals(lfirst(cell), filter, name));
	}
	return psprintf("%s AND EXISTS (SELECT FROM %s hierroll_keys(%s) WHERE %s)",
					condition_of(filter), rows, join_strings(names, ", "),
					join_strings(equalities, " AND "));
}

/* A query for the ids of the nodes that are linked to some facts. `narrowing` ends the facts'
 * query. */
static char *
linked_nodes_query(const Shape *shape, const Measure *measure, const char *facts,
				   const char *narrowing)
{
	List *queries = NIL;

	for (int i = 0; i < list_length(measure->links); i++)
	{
		const char *links = psprintf("(SELECT %s FROM %s WHERE %s %s)",
									 expression_list_sql(list_nth(measure->links, i)), facts,
									 condition_of(measure->fact_filter), narrowing);

		queries = lappend(
			queries,
			psprintf("SELECT %s FROM %s WHERE %s", shape->shown_id.sql, shape->nodes->from,
					 key_is_among(list_nth(measure->link_to, i), shape->node_filter, links)));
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
		const char *facts = psprintf("%s fact", changes_of(changes, lfirst(cell))->name);
		char *query = linked_nodes_query(shape, lfirst(cell), facts, "OFFSET 0");

		if (find_string(queries, query) < 0)
			queries = lappend(queries, query);
	}
	return join_strings(queries, " UNION ALL ");
}

/* Nodes on loops have no ancestors. If one is linked they all come, so that it is still on its
 * loop. */
static char *
branch_ids_query(const Contents *contents, const Changes *changes, const List *measures)
{
	const Shape *shape = contents->stored->shape;

	return psprintf(
		"WITH linked AS (SELECT stored.node_id, stored.ancestors "
		"FROM (SELECT DISTINCT * FROM (%1$s) changed) changed(id) LEFT JOIN ONLY %2$s stored ON %3$s) "
		"SELECT pg_catalog.unnest(pg_catalog.array_append(ancestors, node_id)) FROM linked "
		"UNION SELECT node_id FROM ONLY %2$s "
		"WHERE ancestors IS NULL AND EXISTS (SELECT FROM linked WHERE ancestors IS NULL)",
		changed_nodes_query(shape, changes, measures), quote_relation(contents->node_table->relid),
		quote_equality("stored.node_id", "changed.id", shape->shown_id.type));
}

/* The parts of a composite key are the node table's first details. */
static char *
key_parts_query(const Contents *contents, const char *ids)
{
	const StoredHierarchy *stored = contents->stored;
	List *parts = NIL;

	for (int i = 0; i < list_length(stored->shape->id); i++)
		parts = lappend(
			parts, psprintf("stored.%s",
							quote_identifier(((SqlExpr *) list_nth(stored->details, i))->name)));
	return psprintf("SELECT %s FROM (%s) branch(id) LEFT JOIN ONLY %s stored ON %s",
					join_strings(parts, ", "), ids, quote_relation(contents->node_table->relid),
					quote_equality("stored.node_id", "branch.id", stored->shape->shown_id.type));
}

static void
keep_key(TupleTableSlot *row, void *argument)
{
	KeyReader *reader = argument;

	reader->incomplete |= row->tts_isnull[0];
	tuplestore_putvalues(reader->keys, reader->columns, row->tts_values, row->tts_isnull);
}

Branch
branch_find(const Contents *contents, const Changes *changes, const List *measures)
{
	const Shape *whole = contents->stored->shape;
	const char *query = branch_ids_query(contents, changes, measures);
	KeyReader reader = {.keys = tuplestore_begin_heap(false, false, row_buffer_size())};
	QueryInputs *inputs = palloc(sizeof(QueryInputs));
	ShapeSpec spec = whole->spec;

	if (list_length(whole->id) > 1)
		query = key_parts_query(contents, query);
	reader.columns = ExecCleanTypeFromTL(query_analyze(query, &changes->inputs)->targetList);
	query_read(query, &changes->inputs, "finding the nodes concerned", keep_key, &reader);
	if (reader.incomplete)
		return (Branch){NULL, reader.keys};

	*inputs = changes->inputs;
	query_add_rows(inputs, BRANCH_KEYS, reader.columns, reader.keys);
	spec.inputs = inputs;
	spec.node_filter = key_is_among(whole->id, whole->node_filter, BRANCH_KEYS);
	if (whole->edges != NULL)
		spec.edge_filter = key_is_among(whole->edge_child, whole->edge_filter, BRANCH_KEYS);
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
	const char *narrowing = psprintf(
		"AND pg_catalog.scale((%s)::pg_catalog.numeric) OPERATOR(pg_catalog.=) %d LIMIT %d",
		guarded(measure->value, measure->fact_filter), scale, SCALE_SAMPLE);

	return query_read(psprintf("%s LIMIT 1",
							   linked_nodes_query(shape, measure, measure->facts->from, narrowing)),
					  NULL, NULL, ignore_row, NULL) > 0;
}
