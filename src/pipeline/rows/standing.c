/*
 * Works out how each candidate stands to the criteria that reach its table.
 *
 * A row is chosen if one of the references that carry criteria leads to a chosen row, and none to a
 * row of somebody else's. An order of a chosen customer is so, even with a coupon that is nobody's.
 */
#include "postgres.h"

#include "pg/memory.h"
#include "pipeline/rows/source_links.h"
#include "pipeline/rows/standing.h"
#include "pipeline/rows/step.h"

/* In place of a parent's Standing, for a reference that is NULL. */
#define NOT_SET 0xFF

typedef struct Judging
{
	ExecutableRows *rows;
	uint8 **standings;
	uint8 *best; /* for each row, the Standing of its parent by the reference in hand */
	const Executable *parent;
	bool tolerates_nobodys;
} Judging;

bool
reads_reached_rows(const Executable *executable)
{
	return !executable->referenced_only || starts_cascade(executable) ||
		   passes_criteria_down(executable);
}

/* Where two executables share the rows of one source, a row that one leaves may be the other's. */
bool
brings_rows_along(const Executable *executable)
{
	ListCell *cell;

	if (executable->referenced_only)
		return true;
	foreach (cell, executable->plan->executables)
	{
		const Executable *other = lfirst(cell);

		if (other != executable && other->target == executable->target &&
			other->source == executable->source && inserts_rows(other))
			return false;
	}
	return inserts_rows(executable) &&
		   (starts_cascade(executable) || cascading_references(executable) != NIL);
}

/* Gets the numbers of a row and of its parent. One that does not exist holds the row back. */
static void
note_parent(TupleTableSlot *row, void *argument)
{
	Judging *judging = argument;
	uint8 *best = &judging->best[DatumGetInt64(row->tts_values[0])];
	uint8 standing =
		row->tts_isnull[1]
			? ROW_OTHERS
			: judging->standings[judging->parent->position][DatumGetInt64(row->tts_values[1])];

	if (standing == ROW_NOBODYS && !judging->tolerates_nobodys)
		standing = ROW_OTHERS;
	if (*best == NOT_SET || standing > *best)
		*best = standing;
}

static void
find_best_parents(Judging *judging, const Reference *reference)
{
	const ExecutableRows *rows = judging->rows;
	ListCell *cell;

	memset(judging->best, NOT_SET, rowstore_count(rows->candidates));
	foreach (cell, reference->cascade_parents)
	{
		const ExecutableRows *parent_rows = rows_of(rows->pipeline_rows, lfirst(cell));
		RowQuery *child = row_query(rows, rows->candidates);
		const RowQuery *parent = row_query(parent_rows, parent_rows->candidates);
		const char *sql =
			psprintf("SELECT %s.number, %s.number FROM %s LEFT JOIN %s ON %s WHERE %s",
					 child->alias, parent->alias, child->from.data, nested_from(child, parent),
					 names_parent(child, reference, parent), reference_is_set(child, reference));

		judging->parent = lfirst(cell);
		judging->tolerates_nobodys =
			!is_delete(rows->executable) && brings_rows_along(lfirst(cell));
		row_query_read(child, sql, note_parent, judging);
	}
}

/* In the usual case one reference has reached all the candidates, and from chosen rows only. */
static bool
all_are_chosen(const Judging *judging, const List *references)
{
	const ExecutableRows *rows = judging->rows;
	ListCell *cell;

	if (list_length(references) > 1 || rowstore_count(rows->candidates) > rows->reached)
		return false;
	foreach (cell, ((Reference *) linitial(references))->cascade_parents)
	{
		const Executable *parent = lfirst(cell);

		for (uint64 i = 0; i < rows_of(rows->pipeline_rows, parent)->reached; i++)
			if (judging->standings[parent->position][i] != ROW_CHOSEN)
				return false;
	}
	return true;
}

/* Returns how a row stands once one more of its parents is known. */
static Standing
with_parent(Standing own, uint8 parent)
{
	if (parent == NOT_SET || parent == ROW_NOBODYS || own == ROW_REFUSED)
		return own;
	if (parent == ROW_CHOSEN)
		return own == ROW_NOBODYS || own == ROW_CHOSEN ? ROW_CHOSEN : ROW_HELD_BACK;
	return own == ROW_NOBODYS || own == ROW_OTHERS ? ROW_OTHERS : ROW_HELD_BACK;
}

/* Returns the standings that the executable's own criteria give. */
static uint8 *
own_standings(const ExecutableRows *rows, Standing of_reached)
{
	int64 count = rowstore_count(rows->candidates);
	uint8 *standings = new_array(uint8, count);
	TupleTableSlot *row;

	memset(standings, of_reached, rows->reached);
	if (count == rows->reached)
		return standings;
	rowstore_rewind(rows->candidates);
	for (int64 i = 0; (row = rowstore_next(rows->candidates)) != NULL; i++)
		if (i >= rows->reached)
			standings[i] = DatumGetBool(row->tts_values[rows->candidates->columns->natts - 2])
							   ? ROW_NOBODYS
							   : ROW_REFUSED;
	return standings;
}

static void
judge_rows(void *argument)
{
	Judging *judging = argument;
	const ExecutableRows *rows = judging->rows;
	const Executable *executable = rows->executable;
	List *references = reads_reached_rows(executable) ? cascading_references(executable) : NIL;
	int64 count = rowstore_count(rows->candidates);
	uint8 *standings;
	ListCell *cell;
	ListCell *inner;

	foreach (cell, references)
		foreach (inner, ((Reference *) lfirst(cell))->cascade_parents)
			if (judging->standings[((Executable *) lfirst(inner))->position] == NULL)
				refuse_unread(lfirst(inner));
	if (references == NIL || count == 0 || all_are_chosen(judging, references))
	{
		judging->standings[executable->position] = own_standings(rows, ROW_CHOSEN);
		return;
	}
	standings = own_standings(rows, ROW_NOBODYS);
	judging->best = new_array(uint8, count);
	foreach (cell, references)
	{
		find_best_parents(judging, lfirst(cell));
		for (int64 i = 0; i < count; i++)
			standings[i] = with_parent(standings[i], judging->best[i]);
	}
	pfree(judging->best);

	/* A row that was not reached but has a chosen parent has failed random criteria before. */
	for (int64 i = rows->reached; i < count; i++)
		if (standings[i] == ROW_CHOSEN)
			standings[i] = ROW_REFUSED;
	judging->standings[executable->position] = standings;
}

uint8 **
find_standings(PipelineRows *pipeline_rows)
{
	const PipelinePlan *plan = pipeline_rows->plan;
	Judging judging = {.standings = palloc0(list_length(plan->executables) * sizeof(uint8 *))};
	ListCell *cell;

	foreach (cell, plan->reading_order)
	{
		judging.rows = rows_of(pipeline_rows, lfirst(cell));
		if (judging.rows->candidates != NULL && !run_step(judging.rows, judge_rows, &judging))
			judging.rows->candidates = NULL;
	}
	return judging.standings;
}
