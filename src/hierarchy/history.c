/* Sorts each node's rows by time, picks those of the current tree, and finds overlaps and gaps. */
#include "postgres.h"

#include "miscadmin.h"

#include "argument/keytype.h"
#include "hierarchy/history.h"

#define ST_SORT sort_rows_by_time
#define ST_ELEMENT_TYPE int32
#define ST_COMPARE_ARG_TYPE Span
#define ST_COMPARE(a, b, spans) compare_spans((spans)[*(a)], (spans)[*(b)])
#define ST_CHECK_FOR_INTERRUPTS
#define ST_SCOPE static
#define ST_DEFINE

static inline int
compare_spans(Span a, Span b)
{
	if (a.start != b.start)
		return a.start < b.start ? -1 : 1;
	return (a.end > b.end) - (a.end < b.end);
}

#include "lib/sort_template.h"

/* One node's rows. */
typedef struct RowsOfNode
{
	const int32 *first;
	const int32 *end;
} RowsOfNode;

History *
history_select(const Validity *validity, KeyTable *rows)
{
	History *history = palloc0(sizeof(History));

	history->validity = validity;
	history->column = key_table_add(rows, validity->parts, layout_for_values(validity->parts));
	return history;
}

static inline RowsOfNode
rows_of(const History *history, int32 node)
{
	const Buckets *rows = &history->rows_of_node;

	return (RowsOfNode){rows->items + rows->start[node], rows->items + rows->start[node + 1]};
}

static inline bool
is_empty(Span span)
{
	return span.end <= span.start;
}

static char *
span_text(const History *history, Span span)
{
	Oid type = history->validity->time_type;

	return psprintf("from %s until %s", moment_text(span.start, type), moment_text(span.end, type));
}

static void
read_spans(History *history, int32 rows, Moment now)
{
	const KeyList *keys = &history->column->keys;

	history->spans = new_array(Span, rows);
	history->next_change = OPEN_END;
	for (int32 row = 0; row < rows; row++)
	{
		Datum values[2];
		bool nulls[2];
		Span span;

		CHECK_FOR_INTERRUPTS();
		key_decode(keys->layout, key_at(keys, row).words, values, nulls);
		history->spans[row] = span = validity_span(history->validity, values, nulls);
		if (span.end > now && !is_empty(span))
			history->next_change =
				Min(history->next_change, span.start > now ? span.start : span.end);
	}
	key_column_free(history->column);
}

static void
report_second_parent(const History *history, int32 earlier, int32 row)
{
	const EdgeSet *edges = history->edges;
	const char *id = ids_text(edges->ids, history->children[row]);
	Span both = {history->spans[row].start,
				 Min(history->spans[row].end, history->spans[earlier].end)};

	report_problem(
		edges->problems,
		(Problem){"second parent", id,
				  psprintf("One row gives its parent as %s and another as %s, and both hold %s.",
						   edges_quoted_parent(edges, history->parents[earlier]),
						   edges_quoted_parent(edges, history->parents[row]),
						   span_text(history, both))},
		ERRCODE_CARDINALITY_VIOLATION, psprintf("node \"%s\" has two different parents", id),
		"End one row where the other starts. If a node has several parents at once, pass several_parents => true.");
}

/* Until there is a problem, all rows that overlap a later one have the parent of the longest. */
static void
check_one_parent_at_a_time(const History *history, RowsOfNode rows)
{
	int32 longest = NO_KEY;

	for (const int32 *row = rows.first; row < rows.end; row++)
	{
		Span span = history->spans[*row];

		if (is_empty(span))
			continue;
		if (longest != NO_KEY && span.start < history->spans[longest].end &&
			history->parents[*row] != history->parents[longest])
			report_second_parent(history, longest, *row);
		if (longest == NO_KEY || span.end > history->spans[longest].end)
			longest = *row;
	}
}

/* A node is always in the current tree: as it is, else as it last was, else as it will first be. */
static void
keep_nearest_rows(History *history, RowsOfNode rows, Moment now)
{
	Moment last_end = OPEN_START;
	Moment first_start = OPEN_END;
	Moment shown;

	for (const int32 *row = rows.first; row < rows.end; row++)
	{
		Span span = history->spans[*row];

		if (is_empty(span))
			continue;
		if (span.start > now)
			first_start = Min(first_start, span.start);
		else
			last_end = Max(last_end, span.end);
	}
	shown = last_end > OPEN_START ? Min(last_end - 1, now) : first_start;
	for (const int32 *row = rows.first; row < rows.end; row++)
		if (span_holds(history->spans[*row], shown))
			history->current[*row] = history->children[*row];
	if (shown == OPEN_END)
		history->current[rows.end[-1]] = history->children[rows.end[-1]];
}

void
history_take_rows(History *history, const EdgeSet *edges, const int32 *child_of_row,
				  const int32 *parent_of_row)
{
	const Shape *shape = edges->ids->shape;
	Moment now = moment_now(validity_is_local(history->validity));

	history->edges = edges;
	history->children = new_array(int32, edges->rows);
	history->parents = new_array(int32, edges->rows);
	history->current = new_array(int32, edges->rows);
	read_spans(history, edges->rows, now);
	for (int32 row = 0; row < edges->rows; row++)
	{
		int32 child = child_of_row[row];

		history->parents[row] = parent_of_row[row] == child ? NO_NODE : parent_of_row[row];
		history->children[row] = shape->edges && history->parents[row] == NO_NODE ? NO_KEY : child;
		history->current[row] = span_holds(history->spans[row], now) ? child : NO_KEY;
	}

	history->rows_of_node = buckets_fill(ids_count(edges->ids), history->children, 1, edges->rows);
	for (int32 node = 0; node < ids_count(edges->ids); node++)
	{
		RowsOfNode rows = rows_of(history, node);

		CHECK_FOR_INTERRUPTS();
		if (rows.end - rows.first > 1)
		{
			sort_rows_by_time(unconstify(int32 *, rows.first), rows.end - rows.first,
							  history->spans);
			if (!shape->spec.several_parents)
				check_one_parent_at_a_time(history, rows);
		}
		if (shape->edges == NULL && history->current[rows.end[-1]] == NO_KEY)
			keep_nearest_rows(history, rows, now);
	}
}

void
history_choose_node_rows(const History *history, NodeIds *ids)
{
	for (int32 row = history->edges->rows; ids->first_row != NULL && row-- > 0;)
		if (history->current[row] != NO_KEY)
			ids->first_row[history->current[row]] = row;
}

/* A timestamp that is meant to be included is a row's last day, or its last second or less. */
static char *
inclusive_ends_advice(const Validity *validity, Span gap)
{
	bool has_bounds = validity->range == NULL;
	const char *start =
		has_bounds ? ((SqlExpr *) linitial(validity->given))->written : "valid_from";
	const char *end = has_bounds ? ((SqlExpr *) lsecond(validity->given))->written : "valid_to";
	const char *cast = validity->time_type == DATEOID ? "" : "::date";

	if (gap.start >= gap.end - USECS_PER_SEC)
		return psprintf(
			"If a row still holds at its end, give valid_during as %s, %s + interval '%d microseconds'.",
			start, end, (int) (gap.end - gap.start));
	return psprintf(
		"If a row still holds at its end, give valid_during as daterange(%s%s, %s%s, '[]').", start,
		cast, end, cast);
}

void
history_list_gaps(const History *history, List **problems)
{
	const NodeIds *ids = history->edges->ids;

	for (int32 node = 0; node < ids_count(ids); node++)
	{
		RowsOfNode rows = rows_of(history, node);
		Moment covered = OPEN_START;

		CHECK_FOR_INTERRUPTS();
		for (const int32 *row = rows.first; row < rows.end; row++)
		{
			Span span = history->spans[*row];
			Span gap = {covered, span.start};

			if (span.end < span.start)
				add_problem(problems,
							(Problem){"reversed times", ids_text(ids, node),
									  psprintf("A row is said to hold %s, so it never does.",
											   span_text(history, span))});
			if (is_empty(span))
				continue;
			if (covered > OPEN_START && span.start > covered)
				add_problem(
					problems,
					(Problem){"gap", ids_text(ids, node),
							  psprintf("None of its rows holds %s. %s", span_text(history, gap),
									   inclusive_ends_advice(history->validity, gap))});
			covered = Max(covered, span.end);
		}
	}
}
