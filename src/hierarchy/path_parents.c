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

/*
 * Fills a column with each row's path in its one spelling, and another with its parent's. Returns
 * whether any path holds the separator.
 */
static bool
normalize_paths(const EdgeSet *set, const int32 *child_of_row, const KeyColumn *given,
				KeyColumn *paths, KeyColumn *parents)
{
	StringInfoData buffer;
	bool is_split = false;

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
						   path_hint(set->ids->shape));
		}
		else if (child_of_row[row] != NO_KEY)
		{
			const text *path = (const text *) key_at(&given->keys, row - nulls).words;

			buffer.len = VARHDRSZ;
			parent_length = path_normalize(&buffer, set->ids->shape->path_form->separator,
										   VARDATA(path), VARSIZE(path) - VARHDRSZ);
			length = buffer.len - VARHDRSZ;
			is_split |= parent_length > 0 || buffer.len < VARSIZE(path);
		}
		add_path(paths, &buffer, length);
		add_path(parents, &buffer, parent_length);
	}
	return is_split;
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
						   repeated_path_hint(set->ids->shape));
		}
	}
	pfree(path_of_row);
	return nodes;
}

KeyColumn *
path_parents(EdgeSet *set, const int32 *child_of_row, KeyColumn *given, int32 *found)
{
	KeyColumn *paths = key_column_create(given->keys.layout);
	KeyColumn *parents = key_column_create(given->keys.layout);
	bool is_split = normalize_paths(set, child_of_row, given, paths, parents);
	KeyMap *known;
	int32 *nodes;

	key_column_free(given);
	nodes = index_paths(set, child_of_row, paths, &known);
	key_column_free(paths);
	if (!is_split)
		check_unsplit_paths(set, &known->keys, nodes);

	keymap_renumber(known, nodes);
	keymap_lookup(known, &parents->keys, found);
	keymap_free(known);
	pfree(nodes);
	return parents;
}
