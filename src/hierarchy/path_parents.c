/* Brings paths into one spelling, and finds the node whose path is one segment shorter. */
#include "postgres.h"

#include "miscadmin.h"
#include "utils/builtins.h"

#include "argument/hint.h"
#include "forest/path.h"
#include "hierarchy/path_parents.h"
#include "hierarchy/unsplit_paths.h"
#include "pg/compat.h"

static char *
path_hint(const Shape *shape)
{
	const char *separator = quote_literal_cstr(shape->path_form->separator);
	const char *id = list_length(shape->id) == 1 ? shape->shown_id.written : shape->shown_id.sql;

	if (shape->path_form->kind == PATH_LEVELS)
		return "The levels must end in the node itself.";
	if (shape->path_form->kind == PATH_ARRAY)
		return psprintf(
			"A path must end in the node itself. If it lists only the ancestors, pass %s.",
			hint_argument("path_to_root",
						  psprintf("array_append(%s, %s)", shape->path->written, id)));
	return psprintf(
		"A path must end in the node itself. If it lists only the ancestors, pass %s, separator => %s.",
		hint_argument("path_to_root",
					  psprintf("concat_ws(%s, %s, %s)", separator, shape->path->written, id)),
		separator);
}

static char *
repeated_path_hint(const Shape *shape)
{
	return psprintf("If rows with one path are one node, as in a ledger, pass %s. %s",
					hint_argument("id", shape->spec.path_to_root), path_hint(shape));
}

/* Paths are copied in batches that stay in the processor's cache. */
#define BATCH_PATHS 256
#define BATCH_WORDS 16384

typedef struct PathIndex
{
	EdgeSet *set;
	const int32 *child_of_row;
	KeyMap *known;		  /* the distinct paths, each in its one spelling */
	int32 *path_of_row;	  /* or NO_KEY */
	int32 *parent_length; /* by row: of the part of its path that is its parent's, or -1 */
	bool is_split;		  /* some path holds the separator */

	StringInfoData buffer; /* for a text */
	KeyList batch;
	int32 batch_rows[BATCH_PATHS];
} PathIndex;

/* Adds the text in the buffer to the batch. */
static void
add_to_batch(PathIndex *index, int32 row)
{
	Datum path = PointerGetDatum(index->buffer.data);

	SET_VARSIZE(index->buffer.data, index->buffer.len);
	index->batch_rows[index->batch.count] = row;
	key_list_add_values(&index->batch, &path, &(bool){false});
}

static inline bool
batch_is_due(const PathIndex *index, int32 row)
{
	return index->batch.count == BATCH_PATHS || index->batch.image_words > BATCH_WORDS ||
		   row == index->set->rows - 1;
}

static void
report_null_path(const EdgeSet *set, int32 node)
{
	const char *id = ids_text(set->ids, node);

	report_problem(set->problems, (Problem){"null path", id, "Its path_to_root is NULL."},
				   ERRCODE_NULL_VALUE_NOT_ALLOWED, psprintf("node \"%s\" has no path", id),
				   path_hint(set->ids->shape));
}

static void
number_paths(PathIndex *index, const KeyColumn *given)
{
	const char *separator = index->set->ids->shape->path_form->separator;
	int32 numbers[BATCH_PATHS];

	for (int32 row = 0, nulls = 0; row < index->set->rows; row++)
	{
		bool is_null = nulls < given->null_count && given->null_rows[nulls] == row;

		nulls += is_null;
		index->path_of_row[row] = NO_KEY;
		index->parent_length[row] = -1;
		if (index->child_of_row[row] != NO_KEY && is_null)
			report_null_path(index->set, index->child_of_row[row]);
		else if (index->child_of_row[row] != NO_KEY)
		{
			const text *path = (const text *) key_at(&given->keys, row - nulls).words;

			index->buffer.len = VARHDRSZ;
			index->parent_length[row] =
				path_normalize(&index->buffer, separator, VARDATA(path), VARSIZE(path) - VARHDRSZ);
			index->is_split |= index->parent_length[row] > 0 || index->buffer.len < VARSIZE(path);
			add_to_batch(index, row);
		}

		if (!batch_is_due(index, row))
			continue;
		keymap_intern(index->known, &index->batch, numbers);
		for (Size i = 0; i < index->batch.count; i++)
			index->path_of_row[index->batch_rows[i]] = numbers[i];
		key_list_clear(&index->batch);
	}
}

static void
report_repeated_path(const PathIndex *index, int32 row, int32 other)
{
	const EdgeSet *set = index->set;
	const char *id = ids_text(set->ids, index->child_of_row[row]);
	const text *path = (const text *) key_at(&index->known->keys, index->path_of_row[row]).words;

	report_problem(set->problems,
				   (Problem){"repeated path", id,
							 psprintf("Node \"%s\" has the path \"%s\" too.",
									  ids_text(set->ids, other), text_to_cstring(path))},
				   ERRCODE_UNIQUE_VIOLATION,
				   psprintf("node \"%s\" has the same path_to_root as another", id),
				   repeated_path_hint(set->ids->shape));
}

/* Returns the node of each distinct path. */
static int32 *
find_nodes(const PathIndex *index)
{
	int32 *nodes = new_array(int32, index->known->keys.count);

	for (int32 row = 0, next = 0; row < index->set->rows; row++)
	{
		int32 path = index->path_of_row[row];

		if (path == next)
			nodes[next++] = index->child_of_row[row];
		else if (path != NO_KEY && nodes[path] != index->child_of_row[row])
			report_repeated_path(index, row, nodes[path]);
	}
	return nodes;
}

/* Equal paths may differ in their bytes, so a row whose path is not the known one has its own. */
static void
write_parent_path(PathIndex *index, int32 row, const text *given, bool is_first)
{
	index->buffer.len = VARHDRSZ;
	if (is_first)
		appendBinaryStringInfo(&index->buffer,
							   VARDATA(key_at(&index->known->keys, index->path_of_row[row]).words),
							   index->parent_length[row]);
	else
		path_normalize(&index->buffer, index->set->ids->shape->path_form->separator, VARDATA(given),
					   VARSIZE(given) - VARHDRSZ);
	index->buffer.len = VARHDRSZ + index->parent_length[row];
}

static KeyColumn *
look_up_parent_paths(PathIndex *index, const KeyColumn *given, int32 *found)
{
	KeyColumn *parents = key_column_create(given->keys.layout);
	uint64 empty = 0;

	SET_VARSIZE(&empty, VARHDRSZ);
	for (int32 row = 0, nulls = 0, next = 0; row < index->set->rows; row++)
	{
		bool is_first = index->path_of_row[row] == next;

		next += is_first;
		nulls += nulls < given->null_count && given->null_rows[nulls] == row;
		if (index->parent_length[row] >= 0)
		{
			write_parent_path(index, row, (const text *) key_at(&given->keys, row - nulls).words,
							  is_first);
			add_to_batch(index, row);
		}

		if (!batch_is_due(index, row))
			continue;
		keymap_lookup(index->known, &index->batch, found);
		for (Size i = 0; i < index->batch.count; i++)
		{
			while (key_column_rows(parents) < index->batch_rows[i])
				key_column_add_null(parents);
			key_list_add(&parents->keys,
						 *found++ == NO_KEY ? key_at(&index->batch, i) : (Key){&empty, 1});
		}
		key_list_clear(&index->batch);
	}
	while (key_column_rows(parents) < index->set->rows)
		key_column_add_null(parents);
	return parents;
}

KeyColumn *
path_parents(EdgeSet *set, const int32 *child_of_row, KeyColumn *given, int32 *found)
{
	PathIndex index = {set, child_of_row, keymap_create_for(&given->keys),
					   new_array(int32, set->rows), new_array(int32, set->rows)};
	KeyColumn *parents;
	int32 *nodes;

	initStringInfo(&index.buffer);
	key_list_init(&index.batch, given->keys.layout);
	number_paths(&index, given);
	nodes = find_nodes(&index);
	if (!index.is_split)
		check_unsplit_paths(set, &index.known->keys, nodes);

	keymap_renumber(index.known, nodes);
	parents = look_up_parent_paths(&index, given, found);
	key_column_free(given);
	keymap_free(index.known);
	key_list_free(&index.batch);
	pfree(index.path_of_row);
	pfree(index.parent_length);
	pfree(nodes);
	return parents;
}
