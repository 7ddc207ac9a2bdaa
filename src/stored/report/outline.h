/* What tree and chart draw: the stored nodes with one measure's values, read as the caller. */
#ifndef HIERROLL_STORED_REPORT_OUTLINE_H
#define HIERROLL_STORED_REPORT_OUTLINE_H

#include "stored/report/selection.h"

/* Siblings go by sort_order, or largest first. A node appears under just one of its parents. */
typedef struct OutlineNode
{
	struct OutlineNode *parent;
	struct OutlineNode *first_child;
	struct OutlineNode *next_sibling;
	const char *label; /* on one line; the top of a broken branch says what is wrong */
	Datum values[FACT_SETS];
	bool nulls[FACT_SETS];
	int32 level;   /* 0 for a top */
	double amount; /* the total; 0 if that is NULL, NaN or infinite */
	double size;   /* free for the caller to use */
} OutlineNode;

typedef struct Outline
{
	const Selection *selection;
	OutlineNode *top; /* not a real node: its children are the roots */
	OutlineNode **preorder;
	int32 count;
} Outline;

#define NO_OUTLINE_LIMIT PG_INT32_MAX

/* What a picture has no room for need not be read. */
typedef struct OutlineLimits
{
	int32 max_depth;
	int32 max_opened; /* on each level, those with the largest shares have their children read */
} OutlineLimits;

/* Takes the arguments hierarchy, measure_type, root, max_depth and group_values. */
extern Outline *outline_read(FunctionCallInfo fcinfo, OutlineLimits limits);

#endif
