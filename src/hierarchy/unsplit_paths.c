/* Looks for a path that begins with another, and works out from that how paths are written. */
#include "postgres.h"

#include "mb/pg_wchar.h"
#include "miscadmin.h"
#include "nodes/nodeFuncs.h"
#include "utils/builtins.h"

#include "argument/hint.h"
#include "argument/keytype.h"
#include "hierarchy/unsplit_paths.h"
#include "pg/compat.h"

typedef struct NodePath
{
	const char *text;
	int length;
	int32 node;
} NodePath;

typedef struct PrefixPair
{
	const NodePath *shorter;
	const NodePath *longer;
	int marks; /* the bytes of punctuation that follow the shorter one in the longer */
} PrefixPair;

static int
compare_paths(const void *left, const void *right, void *unused)
{
	const NodePath *a = left;
	const NodePath *b = right;
	int order = memcmp(a->text, b->text, Min(a->length, b->length));

	return order != 0 ? order : a->length - b->length;
}

static bool
begins_with(const NodePath *path, const NodePath *start)
{
	return start->length < path->length && memcmp(path->text, start->text, start->length) == 0;
}

/* Blanks alone are taken for a part of a name, as in "Cost" and "Cost of sales". */
static int
leading_marks(const char *text, int length)
{
	bool is_blank = true;
	int count = 0;

	while (count < length && !IS_HIGHBIT_SET(text[count]) && text[count] != '"' &&
		   !isalnum((unsigned char) text[count]))
		is_blank &= text[count++] == ' ';
	return is_blank ? 0 : count;
}

/* In sorted order, all the paths that begin with one follow it. A pair with marks is preferred. */
static PrefixPair
find_pair(const NodePath *sorted, int32 count)
{
	PrefixPair found = {0};
	const NodePath *top = sorted;

	for (const NodePath *path = sorted; path < sorted + count && found.marks == 0; path++)
	{
		int marks;

		CHECK_FOR_INTERRUPTS();
		if (!begins_with(path, top))
		{
			top = path;
			continue;
		}
		marks = leading_marks(path->text + top->length, path->length - top->length);
		if (found.shorter == NULL || marks > 0)
			found = (PrefixPair){top, path, marks};
	}
	return found;
}

/* The characters in the shortest path, if every length is a multiple of that; or else 0. */
static int
common_width(const NodePath *paths, int32 count)
{
	int width = PG_INT32_MAX;

	for (int32 i = 0; i < count; i++)
		width = Min(width, pg_mbstrlen_with_len(paths[i].text, paths[i].length));
	for (int32 i = 0; i < count; i++)
		if (pg_mbstrlen_with_len(paths[i].text, paths[i].length) % width != 0)
			return 0;
	return width;
}

static const char *
splitting_hint(const Shape *shape, PrefixPair pair, const NodePath *paths, int32 count)
{
	int width;

	if (pair.marks > 0)
		return psprintf(
			"Name the separator, as in %s.",
			hint_argument("separator",
						  pnstrdup(pair.longer->text + pair.shorter->length, pair.marks)));
	width = common_width(paths, count);
	if (width == 0)
		return "Name the separator, or give \"parent\" as an expression that shortens the path.";
	return psprintf(
		"If each segment has %d characters, pass %s.", width,
		hint_argument(
			"path_to_root",
			psprintf("regexp_replace(%s, '.{%d}', %s, 'g')", shape->path->written, width,
					 quote_literal_cstr(psprintf("\\&%s", shape->path_form->separator)))));
}

void
check_unsplit_paths(EdgeSet *set, const KeyList *keys, const int32 *nodes)
{
	const Shape *shape = set->ids->shape;
	NodePath *paths;
	int32 count = 0;
	PrefixPair pair;

	if (shape->path_form->kind != PATH_STRING || is_ltree(exprType(expression_tree(shape->path))))
		return;
	paths = new_array(NodePath, keys->count);
	for (Size i = 0; i < keys->count; i++)
	{
		const text *path = (const text *) key_at(keys, i).words;

		if (VARSIZE(path) > VARHDRSZ)
			paths[count++] =
				(NodePath){VARDATA(path), VARSIZE(path) - VARHDRSZ, nodes ? nodes[i] : i};
	}
	qsort_interruptible(paths, count, sizeof(NodePath), compare_paths, NULL);
	pair = find_pair(paths, count);
	if (pair.shorter != NULL)
		warn_of_problem(
			set->problems, &set->warnings,
			(Problem){
				"no separator", ids_text(set->ids, pair.longer->node),
				psprintf("The path \"%s\" begins with the path \"%s\", but no path holds \"%s\".",
						 pnstrdup(pair.longer->text, pair.longer->length),
						 pnstrdup(pair.shorter->text, pair.shorter->length),
						 shape->path_form->separator)},
			psprintf("every node is a root, because no path holds the separator \"%s\"",
					 shape->path_form->separator),
			splitting_hint(shape, pair, paths, count));
	pfree(paths);
}
