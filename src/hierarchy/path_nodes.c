/*
 * Makes a node of each distinct path, and of its prefixes.
 *
 * A node is found by its path's key, but is shown as its rows spell it, so that users can join on
 * the id. Of several spellings the shortest is taken, so the order of the rows does not matter.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "utils/builtins.h"
#include "utils/memutils.h"

#include "argument/keytype.h"
#include "forest/path.h"
#include "hierarchy/added_rows.h"
#include "hierarchy/path_nodes.h"
#include "hierarchy/path_writer.h"
#include "pg/compat.h"

typedef struct PathNodes
{
	NodeIds *ids;
	const char *separator;
	PathWriter *writer;
	MemoryContext context;
	MemoryContext scratch;
	KeyColumn *parents;		/* by row */
	const KeyList *details; /* likewise, or NULL */
	bool is_split;

	int32 read_count; /* the nodes that have rows */
	KeyList probe;
	text **added; /* the spelling of each further node */
	Size added_capacity;
} PathNodes;

static void
add_text(KeyList *list, const text *value)
{
	Datum datum = PointerGetDatum(value);

	key_list_add_values(list, &datum, &(bool){false});
}

static const text *
spelling_of_row(const PathNodes *paths, int32 row)
{
	return path_write(paths->writer, key_at(&paths->ids->path_values->keys, row));
}

static bool
is_better_spelling(const text *a, const text *b)
{
	if (VARSIZE_ANY_EXHDR(a) != VARSIZE_ANY_EXHDR(b))
		return VARSIZE_ANY_EXHDR(a) < VARSIZE_ANY_EXHDR(b);
	return memcmp(VARDATA_ANY(a), VARDATA_ANY(b), VARSIZE_ANY_EXHDR(a)) < 0;
}

/* Adds a row's key, its parent's, and its shown id where no column has that yet. */
static void
add_row(PathNodes *paths, const text *spelled)
{
	NodeIds *ids = paths->ids;
	int parent_length = -1;
	text *key = spelled ? path_key(paths->separator, spelled, &parent_length) : NULL;

	if (ids->shown != NULL && ids->shown != ids->path_values)
		key_list_add_values(&ids->shown->keys, &(Datum){PointerGetDatum(spelled)},
							&(bool){spelled == NULL});
	if (key == NULL)
		key_column_add_null(ids->column);
	else
	{
		add_text(&ids->column->keys, key);
		paths->is_split |= parent_length > 0 || VARSIZE_ANY_EXHDR(key) < VARSIZE_ANY_EXHDR(spelled);
	}
	if (parent_length < 0)
		key_column_add_null(paths->parents);
	else
	{
		SET_VARSIZE(key, VARHDRSZ + parent_length);
		add_text(&paths->parents->keys, key);
	}
	MemoryContextReset(paths->scratch);
}

/* Any fixed order of the details will do. */
static bool
is_better_row(const PathNodes *paths, int32 row, int32 other)
{
	const text *spelled = spelling_of_row(paths, row);
	const text *others = spelling_of_row(paths, other);
	Key a;
	Key b;

	if (is_better_spelling(spelled, others))
		return true;
	if (paths->details == NULL || is_better_spelling(others, spelled))
		return false;
	a = key_at(paths->details, row);
	b = key_at(paths->details, other);
	return memcmp(a.words, b.words, Min(a.length, b.length) * sizeof(uint64)) < 0;
}

/* Returns the row that gives each node its id and details. */
static int32 *
choose_rows(const PathNodes *paths, const int32 *node_of_row, int32 rows)
{
	int32 *chosen = MemoryContextAllocHuge(paths->context, paths->read_count * sizeof(int32));

	for (int32 row = 0, next = 0; row < rows; row++)
	{
		int32 node = node_of_row[row];

		CHECK_FOR_INTERRUPTS();
		if (node == next)
			chosen[next++] = row;
		else if (node != NO_KEY && is_better_row(paths, row, chosen[node]))
			chosen[node] = row;
		MemoryContextReset(paths->scratch);
	}
	return chosen;
}

/* Returns false if the prefix has a row or this spelling already, so that all above it is done. */
static bool
add_prefix(PathNodes *paths, const text *prefix)
{
	KeyMap *known = paths->ids->by_key;
	int32 count = known->keys.count;
	text *key = path_key(paths->separator, prefix, NULL);
	text **kept;
	int32 node;

	key_list_clear(&paths->probe);
	add_text(&paths->probe, key);
	pfree(key);
	keymap_intern(known, &paths->probe, &node);
	if (node < paths->read_count)
		return false;

	reserve_array(paths->added, paths->added_capacity, node - paths->read_count + 1);
	kept = &paths->added[node - paths->read_count];
	if (node < count && !is_better_spelling(prefix, *kept))
		return is_better_spelling(*kept, prefix);
	job_check_memory(paths->context, VARSIZE(prefix));
	*kept = memcpy(MemoryContextAlloc(paths->context, VARSIZE(prefix)), prefix, VARSIZE(prefix));
	return true;
}

/* Each prefix is freed, so that the scratch memory of a long path does not pile up. */
static void
add_prefixes(PathNodes *paths, int32 row)
{
	text *prefix = path_parent(paths->separator, spelling_of_row(paths, row));

	while (prefix != NULL && add_prefix(paths, prefix))
	{
		text *shorter = path_parent(paths->separator, prefix);

		pfree(prefix);
		prefix = shorter;
	}
	MemoryContextReset(paths->scratch);
}

static void
add_prefix_nodes(PathNodes *paths, const int32 *chosen, KeyTable *nodes, const List *weights)
{
	NodeIds *ids = paths->ids;
	AddedRows *rows = added_rows_begin(ids->shape, nodes, weights, paths->probe.layout);
	int32 *parent_of_row = new_array(int32, nodes->rows);

	keymap_lookup(ids->by_key, &paths->parents->keys, parent_of_row);
	key_column_spread(paths->parents, parent_of_row, NO_KEY);

	MemoryContextSwitchTo(paths->scratch);
	for (int32 node = 0; node < paths->read_count; node++)
		if (parent_of_row[chosen[node]] == NO_KEY)
			add_prefixes(paths, chosen[node]);
	for (int32 i = 0; i < ids_count(ids) - paths->read_count; i++)
	{
		key_list_clear(&paths->probe);
		add_text(&paths->probe, paths->added[i]);
		added_rows_add(rows, key_at(&paths->probe, 0));
		add_row(paths, paths->added[i]);
		pfree(paths->added[i]);
	}
	MemoryContextSwitchTo(paths->context);
	pfree(parent_of_row);
}

int32 *
path_nodes_assign(NodeIds *ids, KeyTable *nodes, const List *weights, const KeyList *details,
				  EdgeSource *source)
{
	const PathForm *form = ids->shape->path_form;
	const KeyLayout *layout = ids->column->keys.layout;
	PathNodes paths = {
		ids,
		form->separator,
		path_writer_create(form->kind, form->separator, ids->path_values->keys.layout),
		CurrentMemoryContext,
		AllocSetContextCreate(CurrentMemoryContext, "hierroll path", ALLOCSET_DEFAULT_SIZES),
		key_column_create(layout),
		details};
	int32 read_rows = nodes->rows;
	int32 *node_of_row = new_array(int32, read_rows);
	int32 *chosen;

	key_list_init(&paths.probe, layout);
	reserve_array(paths.added, paths.added_capacity, 1);

	MemoryContextSwitchTo(paths.scratch);
	for (int32 row = 0; row < read_rows; row++)
		add_row(&paths, spelling_of_row(&paths, row));
	MemoryContextSwitchTo(paths.context);
	ids->by_key = keymap_adopt(&ids->column->keys, node_of_row);
	key_column_spread(ids->column, node_of_row, NO_KEY);
	key_list_init(&ids->column->keys, layout);
	paths.read_count = ids_count(ids);
	MemoryContextSwitchTo(paths.scratch);
	chosen = choose_rows(&paths, node_of_row, read_rows);
	MemoryContextSwitchTo(paths.context);

	if (ids->shape->missing_parents == MISSING_PARENTS_ADD)
		add_prefix_nodes(&paths, chosen, nodes, weights);
	node_of_row = repalloc_huge(node_of_row, nodes->rows * sizeof(int32));
	ids->first_row = repalloc_huge(chosen, ids_count(ids) * sizeof(int32));
	for (int32 row = read_rows, node = paths.read_count; row < nodes->rows; row++, node++)
	{
		node_of_row[row] = node;
		ids->first_row[node] = row;
	}

	source->parents = paths.parents;
	source->is_unsplit = !paths.is_split;
	key_column_free(ids->column);
	if (ids->path_values != ids->shown)
		key_column_free(ids->path_values);
	MemoryContextDelete(paths.scratch);
	return node_of_row;
}

static void
check_attribute(const NodeIds *ids, const int32 *node_of_row, const KeyList *values, int position,
				SqlExpr *attribute)
{
	Datum *datums = new_array(Datum, values->layout->count);
	bool *nulls = new_array(bool, values->layout->count);
	KeyList pair;

	key_list_init(&pair, layout_for_keys(list_make1(attribute), true));
	for (int32 row = 0; row < values->count; row++)
	{
		int32 node = node_of_row[row];

		CHECK_FOR_INTERRUPTS();
		if (row == ids_first_row(ids, node))
			continue;
		key_list_clear(&pair);
		for (int i = 0; i < 2; i++)
		{
			key_decode(values->layout, key_at(values, i ? row : ids_first_row(ids, node)).words,
					   datums, nulls);
			key_list_add_values(&pair, datums + position, nulls + position);
		}
		if (!key_equal(pair.layout, key_at(&pair, 0), key_at(&pair, 1).words))
			ereport(
				ERROR, errcode(ERRCODE_CARDINALITY_VIOLATION),
				errmsg("the rows of node \"%s\" differ in the attribute \"%s\"",
					   ids_text(ids, node), attribute->name),
				errdetail("One has \"%s\" and another \"%s\".",
						  text_to_cstring(key_to_text(pair.layout, key_at(&pair, 0))),
						  text_to_cstring(key_to_text(pair.layout, key_at(&pair, 1)))),
				errhint(
					"Rows with one path are one node. Correct them, leave the attribute out, or make it a level."));
	}
}

void
check_attributes_agree(const NodeIds *ids, const int32 *node_of_row, const List *details,
					   const KeyList *values)
{
	ListCell *cell;

	foreach (cell, details)
		if (list_member_ptr(ids->shape->attributes, lfirst(cell)))
			check_attribute(ids, node_of_row, values, foreach_current_index(cell), lfirst(cell));
}
