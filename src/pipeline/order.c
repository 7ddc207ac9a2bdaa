/* The order in which executables run, and where loops of references are broken. */
#include "postgres.h"

#include "miscadmin.h"
#include "utils/lsyscache.h"

#include "pg/quote.h"
#include "pg/strings.h"
#include "pipeline/pipeline.h"

struct RunOrder
{
	int count;
	Bitmapset **before; /* by position: all that come earlier, directly or not */
};

/* What it would take to do without an edge. Where there is a loop, the weakest gives way. */
typedef enum Strength
{
	EDGE_FIXED,
	EDGE_DEFERRABLE,
	EDGE_NULLABLE,
	EDGE_AGAINST_SEQUENCE,
	EDGE_NEEDLESS /* the parent's executable makes no new rows */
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

RunOrder *
run_order_create(const Pipeline *pipeline)
{
	RunOrder *run_order = palloc(sizeof(RunOrder));

	run_order->count = list_length(pipeline->executables);
	run_order->before = palloc0(run_order->count * sizeof(Bitmapset *));
	return run_order;
}

static bool
is_at_or_before(const RunOrder *run_order, int one, int other)
{
	return one == other || bms_is_member(one, run_order->before[other]);
}

bool
precede(RunOrder *run_order, const Executable *first, const Executable *then)
{
	Bitmapset **before = run_order->before;

	CHECK_FOR_INTERRUPTS();
	if (is_at_or_before(run_order, then->position, first->position))
		return false;
	for (int i = 0; i < run_order->count; i++)
		if (is_at_or_before(run_order, then->position, i))
			before[i] = bms_add_member(bms_add_members(before[i], before[first->position]),
									   first->position);
	return true;
}

int
count_preceding(const RunOrder *run_order, const Executable *executable)
{
	return bms_num_members(run_order->before[executable->position]);
}

static Strength
edge_strength(const OrderEdge *edge)
{
	const Reference *reference = edge->reference;
	const List *filled = filled_fields(reference);

	if (!is_delete(edge->child))
	{
		if (!reference->is_mapped)
			return EDGE_NEEDLESS;
		if (list_length(list_difference_ptr(filled, edge->child->key)) < list_length(filled))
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
	if (edge->then->asked_sequence > 0 &&
		(edge->first->asked_sequence > edge->then->asked_sequence))
		return EDGE_AGAINST_SEQUENCE;
	return reference->may_be_null ? EDGE_NULLABLE : EDGE_DEFERRABLE;
}

/* Among equals, a table goes first if it was told to, has the criteria, or was added first. */
static int
compare_edges(const ListCell *a, const ListCell *b)
{
	const OrderEdge *one = lfirst(a);
	const OrderEdge *other = lfirst(b);

	if (one->strength != other->strength)
		return one->strength < other->strength ? -1 : 1;
	if ((one->first->asked_sequence > 0) != (other->first->asked_sequence > 0))
		return one->first->asked_sequence > 0 ? -1 : 1;
	if (one->first->cascade_criteria != other->first->cascade_criteria)
		return one->first->cascade_criteria ? -1 : 1;
	if (one->first != other->first)
		return one->first->position - other->first->position;
	return one->number - other->number;
}

static List *
add_edges(List *edges, const Executable *child, Reference *reference)
{
	ListCell *cell;

	foreach (cell, child->pipeline->executables)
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
refuse_loop(const RunOrder *run_order, const List *edges, const OrderEdge *closing)
{
	List *links = NIL;
	ListCell *cell;

	foreach (cell, edges)
	{
		const OrderEdge *edge = lfirst(cell);
		const ForeignKey *key = edge->reference->key;

		if (edge == closing ||
			(edge->strength == EDGE_FIXED &&
			 is_at_or_before(run_order, closing->then->position, edge->first->position) &&
			 is_at_or_before(run_order, edge->then->position, closing->first->position)))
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

static RunOrder *
break_loops(const Pipeline *pipeline)
{
	RunOrder *run_order = run_order_create(pipeline);
	List *edges = NIL;
	ListCell *cell;
	ListCell *inner;

	foreach (cell, pipeline->executables)
		foreach (inner, ((Executable *) lfirst(cell))->references)
			edges = add_edges(edges, lfirst(cell), lfirst(inner));
	list_sort(edges, compare_edges);
	foreach (cell, edges)
	{
		const OrderEdge *edge = lfirst(cell);

		/* A sequence may overrule an order that is only for show. */
		if (edge->strength == EDGE_NEEDLESS && edge->then->asked_sequence > 0)
			continue;
		if (precede(run_order, edge->first, edge->then) || edge->strength == EDGE_NEEDLESS)
			continue;
		if (edge->strength == EDGE_FIXED)
			refuse_loop(run_order, edges, edge);
		edge->reference->is_postponed = true;
	}
	return run_order;
}

/* The last number that each can take and still leave the asked-for ones possible. */
static int64 *
find_deadlines(const Pipeline *pipeline, const RunOrder *run_order)
{
	int64 *deadlines = palloc(run_order->count * sizeof(int64));
	ListCell *cell;

	for (int i = 0; i < run_order->count; i++)
	{
		deadlines[i] = PG_INT64_MAX;
		foreach (cell, pipeline->executables)
		{
			const Executable *later = lfirst(cell);

			if (later->asked_sequence > 0 && is_at_or_before(run_order, i, later->position))
				deadlines[i] = Min(deadlines[i], later->asked_sequence);
		}
	}
	return deadlines;
}

/* The most urgent of those that are ready and have no number; deletes wait for the others. */
static Executable *
choose_next(const List *waiting, const RunOrder *run_order, const Bitmapset *done,
			const int64 *deadlines)
{
	Executable *best = NULL;
	ListCell *cell;

	foreach (cell, waiting)
	{
		Executable *next = lfirst(cell);

		if (next->asked_sequence > 0 || !bms_is_subset(run_order->before[next->position], done))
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

		if (next->asked_sequence > 0 &&
			(lowest == NULL || next->asked_sequence < lowest->asked_sequence))
			lowest = next;
	}
	return lowest;
}

/* An executable with a sequence gets that number, and the others the lowest that are free. */
void
order_executables(Pipeline *pipeline)
{
	RunOrder *run_order = break_loops(pipeline);
	int64 *deadlines = find_deadlines(pipeline, run_order);
	List *waiting = list_copy(pipeline->executables);
	List *ordered = NIL;
	Bitmapset *done = NULL;

	for (int number = 1; waiting != NIL; number++)
	{
		Executable *asked = lowest_asked(waiting);
		Executable *next = choose_next(waiting, run_order, done, deadlines);

		if (next == NULL || (asked != NULL && asked->asked_sequence <= number))
		{
			int missing =
				bms_next_member(bms_difference(run_order->before[asked->position], done), -1);

			if (missing >= 0)
				ereport(
					ERROR, errcode(ERRCODE_INVALID_OBJECT_DEFINITION),
					errmsg("sequence %d would run \"%s\" before \"%s\"", asked->asked_sequence,
						   asked->name,
						   ((Executable *) list_nth(pipeline->executables, missing))->name),
					errdetail("Parents are written before their children, and deleted after them."),
					errhint("Give it a higher sequence, or none."));
			next = asked;
			number = Max(number, asked->asked_sequence);
		}
		next->sequence = number;
		done = bms_add_member(done, next->position);
		waiting = list_delete_ptr(waiting, next);
		ordered = lappend(ordered, next);
	}
	pipeline->executables = ordered;
}
