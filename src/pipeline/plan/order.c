/*
 * Puts the executables in the order in which they write.
 *
 * Each reference is an edge that puts a parent before its child, or after it in a delete. Edges are
 * taken strongest first. One that would close a loop is left out, and its reference is postponed.
 */
#include "postgres.h"

#include "utils/lsyscache.h"

#include "pg/quote.h"
#include "pg/strings.h"
#include "pipeline/plan/order.h"
#include "pipeline/plan/partial_order.h"

/* How hard it is to do without an edge, the hardest first. */
typedef enum Strength
{
	EDGE_FIXED,			   /* the reference cannot be postponed */
	EDGE_DEFERRABLE,	   /* it can hold a stand-in meanwhile */
	EDGE_NULLABLE,		   /* it can be NULL meanwhile */
	EDGE_AGAINST_SEQUENCE, /* it can wait, and the user asked for the other order */
	EDGE_NEEDLESS		   /* the parent's executable makes no new rows */
} Strength;

typedef struct OrderEdge
{
	const Executable *first;
	const Executable *then;
	const Executable *child;
	Reference *reference;
	Strength strength;
	int number;
} OrderEdge;

static Strength
edge_strength(const OrderEdge *edge)
{
	const Reference *reference = edge->reference;
	const List *filled = filled_fields(reference);

	if (!is_delete(edge->child))
	{
		if (!reference->is_mapped)
			return EDGE_NEEDLESS;
		if (list_length(list_difference_ptr(filled, identifying_fields(edge->child))) <
			list_length(filled))
			return EDGE_FIXED;
		if (!inserts_rows(edge->first))
			return EDGE_NEEDLESS;

		/* With their ids kept, one statement can write both a row and its parent. */
		if (edge->first->target == edge->then->target && filled == NIL)
			return EDGE_NULLABLE;
	}
	else if (edge->first->target == edge->then->target && !reference->may_be_null)
		return EDGE_NEEDLESS;
	if (!reference->may_be_null && !reference->key->deferrable)
		return EDGE_FIXED;
	if (edge->then->request->asked_sequence > 0 &&
		(edge->first->request->asked_sequence > edge->then->request->asked_sequence))
		return EDGE_AGAINST_SEQUENCE;
	return reference->may_be_null ? EDGE_NULLABLE : EDGE_DEFERRABLE;
}

/*
 * Edges sort strongest first. Among equals, an edge is kept if the executable that it puts first
 * asked for a sequence, or else cascades criteria, or else was added earlier.
 */
static int
compare_edges(const ListCell *a, const ListCell *b)
{
	const OrderEdge *one = lfirst(a);
	const OrderEdge *other = lfirst(b);

	if (one->strength != other->strength)
		return one->strength < other->strength ? -1 : 1;
	if ((one->first->request->asked_sequence > 0) != (other->first->request->asked_sequence > 0))
		return one->first->request->asked_sequence > 0 ? -1 : 1;
	if (one->first->request->cascade_criteria != other->first->request->cascade_criteria)
		return one->first->request->cascade_criteria ? -1 : 1;
	if (one->first != other->first)
		return one->first->position - other->first->position;
	return one->number - other->number;
}

static List *
add_edges(List *edges, const Executable *child, Reference *reference)
{
	ListCell *cell;

	foreach (cell, child->plan->executables)
	{
		const Executable *parent = lfirst(cell);
		OrderEdge *edge;

		if (parent->target != reference->key->parent || is_delete(parent) != is_delete(child) ||
			(is_delete(child) && parent == child))
			continue;
		edge = palloc(sizeof(OrderEdge));
		*edge = (OrderEdge){.first = is_delete(child) ? child : parent,
							.then = is_delete(child) ? parent : child,
							.child = child,
							.reference = reference,
							.number = list_length(edges)};
		edge->strength = edge_strength(edge);

		/* Executables on one table keep the order in which they were added. */
		if (parent->target == child->target && parent != child)
			reference->is_postponed |=
				edge->strength != EDGE_NEEDLESS && edge->strength != EDGE_FIXED;
		else
			edges = lappend(edges, edge);
	}
	return edges;
}

static void
refuse_loop(const PartialOrder *order, const List *edges, const OrderEdge *closing)
{
	List *links = NIL;
	ListCell *cell;

	foreach (cell, edges)
	{
		const OrderEdge *edge = lfirst(cell);
		const ForeignKey *key = edge->reference->key;

		if (edge == closing ||
			(edge->strength == EDGE_FIXED &&
			 is_at_or_before(order, closing->then->position, edge->first->position) &&
			 is_at_or_before(order, edge->then->position, closing->first->position)))
			links = lappend(links, psprintf("%s (%s) refers to %s by \"%s\"", edge->child->name,
											quote_columns(key->columns), get_rel_name(key->parent),
											key->name));
	}
	ereport(ERROR, errcode(ERRCODE_INVALID_OBJECT_DEFINITION),
			errmsg("a loop of required references has no place to start: %s",
				   join_strings(links, ", ")),
			errdetail("Each is part of a matching field, or is NOT NULL and cannot be deferred."),
			errhint("Let one be NULL, make it DEFERRABLE, or map it with hierroll.set_mapping."));
}

static PartialOrder *
break_loops(const PipelinePlan *plan)
{
	PartialOrder *order = partial_order_create(plan);
	List *edges = NIL;
	ListCell *cell;
	ListCell *inner;

	foreach (cell, plan->executables)
		foreach (inner, ((Executable *) lfirst(cell))->references)
			edges = add_edges(edges, lfirst(cell), lfirst(inner));
	list_sort(edges, compare_edges);
	foreach (cell, edges)
	{
		const OrderEdge *edge = lfirst(cell);

		/* A needless edge only makes the order look natural, so a user's sequence overrules it. */
		if (edge->strength == EDGE_NEEDLESS && edge->then->request->asked_sequence > 0)
			continue;
		if (precede(order, edge->first, edge->then) || edge->strength == EDGE_NEEDLESS)
			continue;
		if (edge->strength == EDGE_FIXED)
			refuse_loop(order, edges, edge);
		edge->reference->is_postponed = true;
	}
	return order;
}

/*
 * Returns, by position, the lowest sequence that was asked for the executable or for one after it.
 */
static int64 *
find_deadlines(const PipelinePlan *plan, const PartialOrder *order)
{
	int64 *deadlines = palloc(order->count * sizeof(int64));
	ListCell *cell;

	for (int i = 0; i < order->count; i++)
	{
		deadlines[i] = PG_INT64_MAX;
		foreach (cell, plan->executables)
		{
			const Executable *later = lfirst(cell);

			if (later->request->asked_sequence > 0 && is_at_or_before(order, i, later->position))
				deadlines[i] = Min(deadlines[i], later->request->asked_sequence);
		}
	}
	return deadlines;
}

/*
 * Of the executables that are ready and asked for no sequence, returns the one with the earliest
 * deadline. Among equals, a delete waits for the others.
 */
static Executable *
choose_next(const List *waiting, const PartialOrder *order, const Bitmapset *done,
			const int64 *deadlines)
{
	Executable *best = NULL;
	ListCell *cell;

	foreach (cell, waiting)
	{
		Executable *next = lfirst(cell);

		if (next->request->asked_sequence > 0 ||
			!bms_is_subset(order->before[next->position], done))
			continue;
		if (best == NULL || deadlines[next->position] < deadlines[best->position] ||
			(deadlines[next->position] == deadlines[best->position] && is_delete(best) &&
			 !is_delete(next)))
			best = next;
	}
	return best;
}

static Executable *
lowest_asked(const List *waiting)
{
	Executable *lowest = NULL;
	ListCell *cell;

	foreach (cell, waiting)
	{
		Executable *next = lfirst(cell);

		if (next->request->asked_sequence > 0 &&
			(lowest == NULL || next->request->asked_sequence < lowest->request->asked_sequence))
			lowest = next;
	}
	return lowest;
}

/* An executable with a sequence gets that number, and the others the lowest that are free. */
void
order_executables(PipelinePlan *plan)
{
	PartialOrder *order = break_loops(plan);
	int64 *deadlines = find_deadlines(plan, order);
	List *waiting = list_copy(plan->executables);
	List *ordered = NIL;
	Bitmapset *done = NULL;

	for (int number = 1; waiting != NIL; number++)
	{
		Executable *asked = lowest_asked(waiting);
		Executable *next = choose_next(waiting, order, done, deadlines);

		if (next == NULL || (asked != NULL && asked->request->asked_sequence <= number))
		{
			int missing;

			/* The order has no loop, so only one that asked for a number can hold the others up. */
			Assert(asked != NULL);
			missing = bms_next_member(bms_difference(order->before[asked->position], done), -1);
			if (missing >= 0)
				ereport(
					ERROR, errcode(ERRCODE_INVALID_OBJECT_DEFINITION),
					errmsg("sequence %d would run \"%s\" before \"%s\"",
						   asked->request->asked_sequence, asked->name,
						   ((Executable *) list_nth(plan->executables, missing))->name),
					errdetail("Parents are written before their children, and deleted after them."),
					errhint("Give it a higher sequence, or none."));
			next = asked;
			number = Max(number, asked->request->asked_sequence);
		}
		Assert(bms_is_subset(order->before[next->position], done));
		next->sequence = number;
		done = bms_add_member(done, next->position);
		waiting = list_delete_ptr(waiting, next);
		ordered = lappend(ordered, next);
	}
	plan->executables = ordered;
}
