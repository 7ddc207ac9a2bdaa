/*
 * hierroll.tree: an indented tree with bars, for psql. It is drawn in box characters if both the
 * database and the client use UTF-8, and otherwise in ASCII.
 */
#include "postgres.h"

#include <math.h>

#include "lib/stringinfo.h"
#include "mb/pg_wchar.h"
#include "utils/builtins.h"

#include "pg/call.h"
#include "stored/report/outline.h"

#define BAR_WIDTH 20

typedef struct Glyphs
{
	const char *branch;
	const char *last_branch;
	const char *trunk;
	const char *full;
	const char *half;
	const char *negative;
	const char *times;
} Glyphs;

static const Glyphs unicode_glyphs = {"├─ ", "└─ ", "│  ", "█", "▌", "░", "×"};
static const Glyphs ascii_glyphs = {"|- ", "`- ", "|  ", "#", ":", "-", "x"};

typedef struct Tree
{
	const Outline *outline;
	const Glyphs *glyphs;
	double largest;
	int32 next;
} Tree;

static void *
begin_tree(FunctionCallInfo fcinfo, TupleDesc columns)
{
	Tree *tree = palloc0(sizeof(Tree));

	/* Other encodings lack the box characters, and converting them would be an error. */
	bool unicode = GetDatabaseEncoding() == PG_UTF8 && pg_get_client_encoding() == PG_UTF8;

	tree->outline = outline_read(fcinfo, (OutlineLimits){NO_OUTLINE_LIMIT, NO_OUTLINE_LIMIT});
	tree->glyphs = unicode ? &unicode_glyphs : &ascii_glyphs;
	for (int32 i = 0; i < tree->outline->count; i++)
		tree->largest = Max(tree->largest, fabs(tree->outline->preorder[i]->amount));
	return tree;
}

static char *
indented_label(const Glyphs *glyphs, const OutlineNode *node)
{
	const char **indents = palloc(node->level * sizeof(char *));
	const char *weight = outline_weight_text(node);
	StringInfoData line;

	for (const OutlineNode *above = node; above->level > 0; above = above->parent)
		if (above == node)
			indents[above->level - 1] = above->next_sibling ? glyphs->branch : glyphs->last_branch;
		else
			indents[above->level - 1] = above->next_sibling ? glyphs->trunk : "   ";

	initStringInfo(&line);
	for (int32 i = 0; i < node->level; i++)
		appendStringInfoString(&line, indents[i]);
	if (weight != NULL && strcmp(weight, "-1") == 0)
		appendStringInfoString(&line, "(-) ");
	else if (weight != NULL)
		appendStringInfo(&line, "%s %s ", weight, glyphs->times);
	appendStringInfoString(&line, node->label);
	if (node->is_opened_elsewhere)
		appendStringInfoString(&line, " ...");
	return line.data;
}

/* Only zero gets no bar at all. */
static char *
bar(const Tree *tree, double amount)
{
	int halves = amount == 0 ? 0 : Max(1, lround(fabs(amount) / tree->largest * 2 * BAR_WIDTH));
	StringInfoData line;

	initStringInfo(&line);
	for (; halves > 0; halves -= 2)
		if (amount < 0)
			appendStringInfoString(&line, tree->glyphs->negative);
		else
			appendStringInfoString(&line, halves > 1 ? tree->glyphs->full : tree->glyphs->half);
	return line.data;
}

static bool
next_line(void *state, Datum *values, bool *nulls)
{
	Tree *tree = state;
	const OutlineNode *node;

	if (tree->next == tree->outline->count)
		return false;
	node = tree->outline->preorder[tree->next++];
	values[0] = CStringGetTextDatum(indented_label(tree->glyphs, node));
	memcpy(&values[1], node->values, sizeof(node->values));
	memcpy(&nulls[1], node->nulls, sizeof(node->nulls));
	values[1 + FACT_SETS] = CStringGetTextDatum(bar(tree, node->amount));
	return true;
}

SQL_FUNCTION(hierroll_tree);
Datum
hierroll_tree(PG_FUNCTION_ARGS)
{
	return return_rows(fcinfo, begin_tree, next_line);
}
