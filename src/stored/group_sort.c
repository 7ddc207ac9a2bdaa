/*
 * A group's rows were inserted together, and mostly still lie side by side. So for a plain table we
 * sort just where each such run is, and fetch its rows again. Any other table's rows are sorted
 * whole.
 */
#include "postgres.h"

#include "catalog/pg_operator_d.h"
#include "catalog/pg_type_d.h"
#include "miscadmin.h"
#include "utils/tuplesort.h"

#include "pg/memory.h"
#include "pg/plain_table.h"
#include "stored/group_sort.h"

/* What is sorted. Unless the table is plain, a run has one row, which follows. */
typedef enum RunColumn
{
	RUN_COLUMN_GROUP,
	RUN_COLUMN_FIRST,
	RUN_COLUMN_LENGTH,
	RUN_COLUMN_ROW
} RunColumn;

/* Rows of one group that follow each other on one page. */
typedef struct RowRun
{
	int32 group;
	ItemPointerData first;
	int32 length;
} RowRun;

struct GroupSort
{
	int ctid;			 /* its position in a row */
	PlainReader *reader; /* NULL unless the table is plain */
	Tuplesortstate *runs;
	TupleTableSlot *unsorted;
	TupleTableSlot *sorted;
	RowRun run; /* the one that is growing, and later what is left of the one being read */
};

static TupleDesc
run_columns(TupleDesc row_type, int width)
{
	TupleDesc columns = CreateTemplateTupleDesc(RUN_COLUMN_ROW + width);

	TupleDescInitEntry(columns, RUN_COLUMN_GROUP + 1, "group", INT4OID, -1, 0);
	TupleDescInitEntry(columns, RUN_COLUMN_FIRST + 1, "first", TIDOID, -1, 0);
	TupleDescInitEntry(columns, RUN_COLUMN_LENGTH + 1, "length", INT4OID, -1, 0);
	for (AttrNumber i = 1; i <= width; i++)
		TupleDescCopyEntry(columns, RUN_COLUMN_ROW + i, row_type, i);
	return columns;
}

GroupSort *
group_sort_begin(const Difference *difference)
{
	GroupSort *sort = palloc(sizeof(GroupSort));
	TupleDesc row_type = difference->row_type;
	PlainReader *reader = plain_reader_begin(difference->table->relid, row_type);
	TupleDesc columns = run_columns(row_type, reader ? 0 : row_type->natts);
	AttrNumber keys[] = {RUN_COLUMN_GROUP + 1, RUN_COLUMN_FIRST + 1};
	Oid orders[] = {Int4LessOperator, TIDLessOperator};
	Oid collations[] = {InvalidOid, InvalidOid};
	bool nulls_first[] = {false, false};

	*sort = (GroupSort){.ctid = row_type->natts - 1,
						.reader = reader,
						.runs = tuplesort_begin_heap(columns, lengthof(keys), keys, orders,
													 collations, nulls_first, job_work_mem() / 2,
													 NULL, TUPLESORT_NONE),
						.unsorted = MakeSingleTupleTableSlot(columns, &TTSOpsVirtual),
						.sorted = MakeSingleTupleTableSlot(columns, &TTSOpsMinimalTuple)};
	memset(sort->unsorted->tts_isnull, false, RUN_COLUMN_ROW * sizeof(bool));
	return sort;
}

static void
end_run(GroupSort *sort)
{
	TupleTableSlot *run = sort->unsorted;

	if (sort->run.length == 0)
		return;
	run->tts_values[RUN_COLUMN_GROUP] = Int32GetDatum(sort->run.group);
	run->tts_values[RUN_COLUMN_FIRST] = PointerGetDatum(&sort->run.first);
	run->tts_values[RUN_COLUMN_LENGTH] = Int32GetDatum(sort->run.length);
	tuplesort_puttupleslot(sort->runs, ExecStoreVirtualTuple(run));
	ExecClearTuple(run);
	sort->run.length = 0;
}

static bool
continues_run(const RowRun *run, const ItemPointerData *place, int32 group)
{
	return run->length > 0 && group == run->group &&
		   ItemPointerGetBlockNumber(place) == ItemPointerGetBlockNumber(&run->first) &&
		   ItemPointerGetOffsetNumber(place) ==
			   ItemPointerGetOffsetNumber(&run->first) + run->length;
}

void
group_sort_add(GroupSort *sort, TableRow row, int32 group)
{
	const ItemPointerData *place = (ItemPointer) DatumGetPointer(row.values[sort->ctid]);

	if (continues_run(&sort->run, place, group))
	{
		sort->run.length++;
		return;
	}
	end_run(sort);
	sort->run = (RowRun){group, *place, 1};
	if (sort->reader != NULL)
		return;
	memcpy(sort->unsorted->tts_values + RUN_COLUMN_ROW, row.values,
		   (sort->ctid + 1) * sizeof(Datum));
	memcpy(sort->unsorted->tts_isnull + RUN_COLUMN_ROW, row.nulls, (sort->ctid + 1) * sizeof(bool));
	end_run(sort);
}

void
group_sort_perform(GroupSort *sort)
{
	end_run(sort);
	tuplesort_performsort(sort->runs);
}

int32
group_sort_next(GroupSort *sort, TableRow *row)
{
	const Datum *values = sort->sorted->tts_values;
	RowRun *run = &sort->run;

	CHECK_FOR_INTERRUPTS();
	if (run->length == 0)
	{
		if (!tuplesort_gettupleslot(sort->runs, true, false, sort->sorted, NULL))
			return NO_MORE_GROUPS;
		slot_getallattrs(sort->sorted);
		*run = (RowRun){DatumGetInt32(values[RUN_COLUMN_GROUP]),
						*(ItemPointer) DatumGetPointer(values[RUN_COLUMN_FIRST]),
						DatumGetInt32(values[RUN_COLUMN_LENGTH])};
	}
	*row = sort->reader ? table_row_at(plain_reader_fetch(sort->reader, &run->first), 0)
						: table_row_at(sort->sorted, RUN_COLUMN_ROW);
	ItemPointerSetOffsetNumber(&run->first, ItemPointerGetOffsetNumber(&run->first) + 1);
	run->length--;
	return run->group;
}

void
group_sort_end(GroupSort *sort)
{
	tuplesort_end(sort->runs);
	if (sort->reader != NULL)
		plain_reader_end(sort->reader);
}
