/* What tree and chart draw: the stored nodes with one measure's values, read as the caller. */
#ifndef HIERROLL_STORED_REPORT_OUTLINE_H
#define HIERROLL_STORED_REPORT_OUTLINE_H

#include "utils/numeric.h"

#include "stored/report/selection.h"

/* Siblings go by sort_order, or largest first. A node with several parents is under each. */
typedef struct OutlineNode
{
	struct OutlineNode *parent;
	struct OutlineNode *first_child;
	struct OutlineNode *next_sibling;
	const char *label; /* on one line; the top of a broken branch says what is wrong */
	Datum values[FACT_SETS];
	bool nulls[FACT_SETS];
	Numeric weight;			  /* to its parent here; NULL for a top, and where it is 1 */
	int32 level;			  /* 0 for a top */
	bool is_opened_elsewhere; /* its children are left out here, to keep to MAX_REPEATED_ROWS */

	/* These are 0 where they would be NULL, NaN or infinite. */
	double total;
	double passed; /* the total times the weight */
	double amount; /* the total as it counts toward the top */

	double factor; /* the product of the weights up to the top */
	double size;   /* free for the caller to use */
} OutlineNode;

typedef struct Outline
{
	const Selection *selection;
	OutlineNode *top; /* not a real node: its children are the roots */
	OutlineNode **preorder;
	int32 count;
	bool lacks_weights; /* no refresh has stored them yet */
} Outline;

#define NO_OUTLINE_LIMIT PG_INT32_MAX

/* Routes can double at each level. So many rows may be shown beyond one for each edge. */
#define MAX_REPEATED_ROWS 100000

/* What a picture has no room for need not be read. */
typedef struct OutlineLimits
{
	int32 max_depth;
	int32 max_opened; /* on each level, those with the largest shares have their children read */
} OutlineLimits;

/* Takes the arguments hierarchy, measure_type, root, max_depth and group_values. */
extern Outline *outline_read(FunctionCallInfo fcinfo, OutlineLimits limits);

/* The node's weight as it is printed, or NULL if it is 1. */
extern char *outline_weight_text(const OutlineNode *node);

#endif
