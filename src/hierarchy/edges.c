/* Turns parent columns, edge rows or paths into edges, and reports the rows that conflict. */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "miscadmin.h"
#include "utils/builtins.h"
#include "utils/memutils.h"
#include "utils/numeric.h"

#include "argument/keytype.h"
#include "forest/path.h"
#include "hierarchy/edges.h"
#include "pg/cast.h"
#include "pg/compat.h"

/* In edge_of_row, this marks a row that gives no edge. */
#define NO_EDGE (-1)

#define PATH_HINT                                                                                  \
	"A path must end in the node itself. For a column that lists only ancestors, use concat_ws('/', ancestry, id)."

void
add_problem(List **problems, Problem problem)
{
	CHECK_FOR_INTERRUPTS();
	*problems = lappend(*problems, memcpy(palloc(sizeof(Problem)), &problem, sizeof(Problem)));
	job_check_memory_often(list_length(*problems));
}

void
report_problem(List **problems, Problem problem, int code, const char *message, const char *hint)
{
	if (problems == NULL)
		ereport(ERROR, errcode(code), errmsg_internal("%s", message),
				errdetail_internal("%s", problem.detail), errhint("%s", hint));
	add_problem(problems, problem);
}

char *
edges_parent_text(const EdgeSet *set, int32 edge)
{
	int32 parent = set->edges[edge].parent;
	const KeyList *missing = &set->missing->keys;

	if (parent >= 0)
		return ids_text(set->ids, parent);
	return text_to_cstring(key_to_text(missing->layout, key_at(missing, MISSING_NODE - parent)));
}

/* Whether the text is empty, or a zero with or without decimals. */
static bool
is_blank(const text *value)
{
	const char *data = VARDATA_ANY(value);
	int length = VARSIZE_ANY_EXHDR(value);

	for (int i = 0; i < length; i++)
		if (data[i] != (i == 1 ? '.' : '0'))
			return false;
	return true;
}

/* Tells a root's stand-in for no parent from a parent that is missing. */
typedef struct BlankTest
{
	const KeyLayout *layout;
	TextCast **casts;
	Datum *values;
	Datum *own_values;
	bool *nulls;
	MemoryContext scratch;
} BlankTest;

static BlankTest
blank_test_create(const KeyLayout *layout)
{
	BlankTest test = {
		layout,
		new_array(TextCast *, layout->count),
		new_array(Datum, layout->count),
		new_array(Datum, layout->count),
		new_array(bool, layout->count),
		AllocSetContextCreate(CurrentMemoryContext, "hierroll blanks", ALLOCSET_SMALL_SIZES)};

	for (int i = 0; i < layout->count; i++)
		test.casts[i] = text_cast_create(layout->parts[i].type);
	return test;
}

/* In a composite key, a blank part that the child has too is a real value, such as company 0. */
static bool
is_blank_parent(BlankTest *test, Key parent, Key child)
{
	MemoryContext caller = MemoryContextSwitchTo(test->scratch);
	bool composite = test->layout->count > 1;
	bool blank = false;

	key_decode(test->layout, parent.words, test->values, test->nulls);
	if (composite)
		key_decode(test->layout, child.words, test->own_values, test->nulls);
	for (int i = 0; !blank && i < test->layout->count; i++)
		blank = is_blank(cast_to_text(test->casts[i], test->values[i])) &&
				!(composite && is_blank(cast_to_text(test->casts[i], test->own_values[i])));
	MemoryContextSwitchTo(caller);
	MemoryContextReset(test->scratch);
	return blank;
}

/* Returns each row's parent as an Edge has it. `nodes` numbers the keys of `known`, or is NULL. */
static int32 *
find_parents(EdgeSet *set, const int32 *child_of_row, const KeyColumn *column, const KeyMap *known,
			 const int32 *nodes)
{
	const KeyLayout *layout = column->keys.layout;
	int32 *parents = new_array(int32, set->rows);
	BlankTest test = blank_test_create(layout);
	KeyList probe;

	key_list_init(&probe, layout);
	set->missing = keymap_create(layout);
	keymap_lookup(known, &column->keys, parents);
	key_column_spread(column, parents, MISSING_NODE);

	for (int32 row = 0, key = 0; row < set->rows; row++)
	{
		int32 child = child_of_row[row];
		int32 found = parents[row];

		CHECK_FOR_INTERRUPTS();
		parents[row] = NO_NODE;
		if (found == MISSING_NODE)
			continue;
		key++;
		if (found != NO_KEY)
		{
			found = nodes ? nodes[found] : found;
			parents[row] = found == child ? NO_NODE : found;
		}
		else if (child != NO_KEY && !is_blank_parent(&test, key_at(&column->keys, key - 1),
													 key_at(&set->ids->by_key->keys, child)))
		{
			key_list_clear(&probe);
			key_list_add(&probe, key_at(&column->keys, key - 1));
			keymap_intern(set->missing, &probe, &found);
			parents[row] = MISSING_NODE - found;
		}
	}
	MemoryContextDelete(test.scratch);
	return parents;
}

static void
check_one_parent_each(const EdgeSet *set)
{
	int32 *first_edge = new_zeroed_array(int32, ids_count(set->ids)); /* plus one */

	for (int32 edge = 0; edge < set->count; edge++)
	{
		int32 child = set->edges[edge].child;
		const char *parents[2];
		const char *id;

		CHECK_FOR_INTERRUPTS();
		if (first_edge[child] == 0)
		{
			first_edge[child] = edge + 1;
			continue;
		}
		for (int i = 0; i < 2; i++)
		{
			int32 shown = i == 0 ? first_edge[child] - 1 : edge;

			parents[i] = set->edges[shown].parent == NO_NODE
							 ? "none"
							 : psprintf("\"%s\"", edges_parent_text(set, shown));
		}
		id = ids_text(set->ids, child);
		report_problem(
			set->problems,
			(Problem){"second parent", id,
					  psprintf("One row gives its parent as %s and another as %s.", parents[0],
							   parents[1])},
			ERRCODE_CARDINALITY_VIOLATION, psprintf("node \"%s\" has two different parents", id),
			"Pass several_parents => true if that is meant, or pick one hierarchy with node_filter or edge_filter.");
	}
	pfree(first_edge);
}

static void
drop_repeated_edges(EdgeSet *set, const int32 *child_of_row, const int32 *parents)
{
	KeyColumn *pairs = key_column_create(&word_layout);
	KeyMap *distinct;

	for (int32 row = 0; row < set->rows; row++)
	{
		Edge edge = {child_of_row[row], parents[row]};
		uint64 word;

		/* In an edge table, having no parent is said by having no edge. */
		memcpy(&word, &edge, sizeof(word));
		if (edge.child == NO_KEY || (edge.parent == NO_NODE && set->ids->shape->edges != NULL))
			key_column_add_null(pairs);
		else
			key_list_add_word(&pairs->keys, word);
	}

	set->edge_of_row = new_array(int32, set->rows);
	distinct = keymap_of(&pairs->keys, set->edge_of_row);
	key_column_spread(pairs, set->edge_of_row, NO_EDGE);
	key_column_free(pairs);
	keymap_drop_table(distinct);
	set->count = distinct->keys.count;
	set->edges = (Edge *) distinct->keys.entries;
}

static void
collect_edges(EdgeSet *set, const int32 *child_of_row, int32 *parents)
{
	const Shape *shape = set->ids->shape;

	if (shape->edges == NULL && ids_count(set->ids) == set->rows)
	{
		set->count = set->rows;
		set->edges = new_array(Edge, set->count);
		for (int32 row = 0; row < set->rows; row++)
			set->edges[row] = (Edge){row, parents[row]};
	}
	else
	{
		drop_repeated_edges(set, child_of_row, parents);
		if (!shape->spec.several_parents)
			check_one_parent_each(set);
	}
	pfree(parents);
}

static EdgeSet *
edge_set_create(const NodeIds *ids, const KeyColumn *column, List **problems)
{
	EdgeSet *set = palloc0(sizeof(EdgeSet));

	set->ids = ids;
	set->problems = problems;
	set->rows = key_column_rows(column);
	return set;
}

EdgeSet *
edges_from_parents(const NodeIds *ids, const int32 *child_of_row, KeyColumn *parents,
				   List **problems)
{
	EdgeSet *set = edge_set_create(ids, parents, problems);

	collect_edges(set, child_of_row, find_parents(set, child_of_row, parents, ids->by_key, NULL));
	key_column_free(parents);
	return set;
}

static void
add_path(KeyColumn *column, StringInfo buffer, int length)
{
	Datum path = PointerGetDatum(buffer->data);
	bool is_null = false;

	if (length < 0)
	{
		key_column_add_null(column);
		return;
	}
	SET_VARSIZE(buffer->data, VARHDRSZ + length);
	key_list_add_values(&column->keys, &path, &is_null);
}

/* Fills a column with each row's path in its one spelling, and another with its parent's. */
static void
normalize_paths(const EdgeSet *set, const int32 *child_of_row, const KeyColumn *given,
				KeyColumn *paths, KeyColumn *parents)
{
	StringInfoData buffer;

	initStringInfo(&buffer);
	for (int32 row = 0, nulls = 0; row < set->rows; row++)
	{
		bool is_null = nulls < given->null_count && given->null_rows[nulls] == row;
		int parent_length = -1;
		int length = -1;

		nulls += is_null;
		if (child_of_row[row] != NO_KEY && is_null)
		{
			const char *id = ids_text(set->ids, child_of_row[row]);

			report_problem(set->problems, (Problem){"null path", id, "Its path_to_root is NULL."},
						   ERRCODE_NULL_VALUE_NOT_ALLOWED, psprintf("node \"%s\" has no path", id),
						   PATH_HINT);
		}
		else if (child_of_row[row] != NO_KEY)
		{
			const text *path = (const text *) key_at(&given->keys, row - nulls).words;

			buffer.len = VARHDRSZ;
			parent_length = path_normalize(&buffer, set->ids->shape->path_separator, VARDATA(path),
										   VARSIZE(path) - VARHDRSZ);
			length = buffer.len - VARHDRSZ;
		}
		add_path(paths, &buffer, length);
		add_path(parents, &buffer, parent_length);
	}
}

/* Returns the node of each distinct path. */
static int32 *
index_paths(const EdgeSet *set, const int32 *child_of_row, const KeyColumn *paths, KeyMap **known)
{
	int32 *path_of_row = new_array(int32, set->rows);
	int32 *nodes = new_array(int32, paths->keys.count);

	*known = keymap_of(&paths->keys, path_of_row);
	key_column_spread(paths, path_of_row, NO_KEY);
	for (int32 row = 0, next = 0; row < set->rows; row++)
	{
		int32 path = path_of_row[row];

		if (path == next)
			nodes[next++] = child_of_row[row];
		else if (path != NO_KEY && nodes[path] != child_of_row[row])
		{
			const char *id = ids_text(set->ids, child_of_row[row]);
			const char *spelled =
				text_to_cstring((const text *) key_at(&(*known)->keys, path).words);

			report_problem(set->problems,
						   (Problem){"repeated path", id,
									 psprintf("Node \"%s\" has the path \"%s\" too.",
											  ids_text(set->ids, nodes[path]), spelled)},
						   ERRCODE_UNIQUE_VIOLATION,
						   psprintf("node \"%s\" has the same path_to_root as another", id),
						   PATH_HINT);
		}
	}
	pfree(path_of_row);
	return nodes;
}

EdgeSet *
edges_from_paths(const NodeIds *ids, const int32 *child_of_row, KeyColumn *given, List **problems)
{
	EdgeSet *set = edge_set_create(ids, given, problems);
	KeyColumn *paths = key_column_create(given->keys.layout);
	KeyColumn *parents = key_column_create(given->keys.layout);
	KeyMap *known;
	int32 *nodes;

	normalize_paths(set, child_of_row, given, paths, parents);
	key_column_free(given);
	nodes = index_paths(set, child_of_row, paths, &known);
	key_column_free(paths);

	collect_edges(set, child_of_row, find_parents(set, child_of_row, parents, known, nodes));
	key_column_free(parents);
	keymap_free(known);
	pfree(nodes);
	return set;
}

Datum *
edges_weights(const EdgeSet *set, const KeyColumn *column)
{
	Datum *weights = new_zeroed_array(Datum, set->count);

	for (int32 row = 0; row < set->rows; row++)
	{
		int32 edge = set->edge_of_row ? set->edge_of_row[row] : row;
		Datum weight;
		bool is_null;

		CHECK_FOR_INTERRUPTS();
		if (edge == NO_EDGE || set->edges[edge].parent < 0)
			continue;
		key_decode(column->keys.layout, key_at(&column->keys, row).words, &weight, &is_null);

		if (is_null || numeric_is_nan(DatumGetNumeric(weight)) ||
			numeric_is_inf(DatumGetNumeric(weight)))
			ereport(
				ERROR,
				errcode(is_null ? ERRCODE_NULL_VALUE_NOT_ALLOWED : ERRCODE_INVALID_PARAMETER_VALUE),
				errmsg("the weight from node \"%s\" to \"%s\" is %s",
					   ids_text(set->ids, set->edges[edge].child), edges_parent_text(set, edge),
					   is_null ? "null" : "not finite"),
				errhint("Give every edge a number, as in weight => 'coalesce(share, 1)'."));
		if (weights[edge] != 0 &&
			!DatumGetBool(DirectFunctionCall2(numeric_eq, weights[edge], weight)))
			ereport(ERROR, errcode(ERRCODE_CARDINALITY_VIOLATION),
					errmsg("the edge from node \"%s\" to \"%s\" is repeated with different weights",
						   ids_text(set->ids, set->edges[edge].child),
						   edges_parent_text(set, edge)),
					errhint("Keep one of the rows with a filter, or add them up in a view."));
		weights[edge] = weight;
	}
	return weights;
}
