/*
 * Passing a row up through the executor costs more than folding it. So when a sequential scan has
 * given one row, we take the rest of that row's page from it, and move it on to the page's end.
 *
 * The scan is still the executor's own. It has checked the rights, chosen and pinned the page, and
 * listed the tuples that the snapshot sees. We test each with the scan's own condition, which
 * includes the row-level policies. Anything but stored columns and constants from a heap table is
 * left to the executor.
 *
 * The tuples are taken apart one attribute at a time. The loops are then short, and need no
 * branch for a NULL of fixed length.
 */
#include "postgres.h"

#include "access/heapam.h"
#include "executor/executor.h"
#include "pgstat.h"
#include "storage/bufmgr.h"

#include "pg/compat.h"
#include "pg/memory.h"
#include "pg/page_reader.h"

#define NOT_WANTED (-1)

typedef struct StoredAttribute
{
	int length;
	int alignment;
	bool by_value;
	int column; /* the first that wants it */

	/* A row that is older than the attribute has this value. */
	bool has_default;
	Datum missing;
} StoredAttribute;

struct PageReader
{
	PlanState *node;
	const List *columns;
	int width;

	/* These describe the scan that gave the last row. Each partition has its own. */
	const SeqScanState *scan;
	bool is_readable;
	const Expr **sources; /* a Var or a Const for each column */
	StoredAttribute *attributes;
	Size attribute_capacity;
	int attribute_count; /* up to the last that is wanted */

	Datum *values;
	bool *nulls;
	Size value_capacity;
	Size null_capacity;

	int count;
	HeapTupleHeader tuples[MaxHeapTuplesPerPage];
	uintptr_t cursors[MaxHeapTuplesPerPage]; /* where each tuple's next attribute may start */
	uint8 present[MaxHeapTuplesPerPage];	 /* a bit for each of eight attributes */
};

static const Expr *
without_relabeling(const Expr *expr)
{
	while (IsA(expr, RelabelType))
		expr = ((const RelabelType *) expr)->arg;
	return expr;
}

PageReader *
page_reader_create(PlanState *node, const List *columns)
{
	PageReader *reader = palloc(sizeof(PageReader));

	memset(reader, 0, offsetof(PageReader, tuples));
	reader->node = node;
	reader->columns = columns;
	reader->width = list_length(columns);
	reader->sources = palloc(reader->width * sizeof(Expr *));

	/* Allocating now ties the arrays to this context, wherever they grow. */
	reserve_array(reader->attributes, reader->attribute_capacity, 1);
	reserve_array(reader->values, reader->value_capacity, 1);
	reserve_array(reader->nulls, reader->null_capacity, 1);
	return reader;
}

/* An Append passes rows on as they are. A node that is being measured must see each of its rows. */
static SeqScanState *
running_scan(PlanState *node)
{
	while (IsA(node, AppendState))
	{
		const AppendState *append = (AppendState *) node;

		if (append->as_whichplan < 0 || append->as_whichplan >= append->as_nplans)
			return NULL;
		node = append->appendplans[append->as_whichplan];
	}
	return IsA(node, SeqScanState) && node->instrument == NULL ? (SeqScanState *) node : NULL;
}

/* Returns the number of the last attribute that is wanted, or -1 if a column is computed. */
static int
find_sources(PageReader *reader, const SeqScanState *scan)
{
	int last = 0;

	for (int column = 0; column < reader->width; column++)
	{
		const Expr *source = without_relabeling(list_nth(reader->columns, column));

		if (IsA(source, Var))
			source = without_relabeling(list_nth_node(TargetEntry, scan->ss.ps.plan->targetlist,
													  ((const Var *) source)->varattno - 1)
											->expr);
		if (IsA(source, Var) && ((const Var *) source)->varattno > 0)
			last = Max(last, ((const Var *) source)->varattno);
		else if (!IsA(source, Const))
			return -1;
		reader->sources[column] = source;
	}
	return last;
}

static bool
describe_scan(PageReader *reader, const SeqScanState *scan)
{
	TupleDesc stored = scan->ss.ss_ScanTupleSlot->tts_tupleDescriptor;

	reader->attribute_count = find_sources(reader, scan);
	if (reader->attribute_count < 0 ||
		scan->ss.ss_currentRelation->rd_tableam != GetHeapamTableAmRoutine())
		return false;

	reserve_array(reader->attributes, reader->attribute_capacity, reader->attribute_count);
	for (int i = 0; i < reader->attribute_count; i++)
	{
		Form_pg_attribute form = TupleDescAttr(stored, i);
		StoredAttribute *attribute = &reader->attributes[i];
		bool is_null;

		/* Only pseudo-types end at a zero byte, and no table has those. */
		Assert(form->attlen > 0 || form->attlen == -1);
		*attribute = (StoredAttribute){form->attlen, att_align_nominal(1, form->attalign),
									   form->attbyval, NOT_WANTED};
		attribute->missing = getmissingattr(stored, i + 1, &is_null);
		attribute->has_default = !is_null;
	}
	for (int column = reader->width; column-- > 0;)
		if (IsA(reader->sources[column], Var))
			reader->attributes[((const Var *) reader->sources[column])->varattno - 1].column =
				column;
	return true;
}

/* The scan's slot points at rs_ctup, here as in the scan itself. */
static bool
meets_condition(SeqScanState *scan, HeapScanDesc heap, Page page, OffsetNumber offset)
{
	ExprContext *context = scan->ss.ps.ps_ExprContext;
	ItemId item = PageGetItemId(page, offset);

	CHECK_FOR_INTERRUPTS();
	heap->rs_ctup.t_data = (HeapTupleHeader) PageGetItem(page, item);
	heap->rs_ctup.t_len = ItemIdGetLength(item);
	ItemPointerSet(&heap->rs_ctup.t_self, heap->rs_cblock, offset);
	context->ecxt_scantuple =
		ExecStoreBufferHeapTuple(&heap->rs_ctup, scan->ss.ss_ScanTupleSlot, heap->rs_cbuf);
	return ExecQualAndReset(scan->ss.ps.qual, context);
}

/* Like the scan, this needs only the pin: no tuple of a pinned page is moved or removed. */
static void
collect_tuples(PageReader *reader, SeqScanState *scan, HeapScanDesc heap)
{
	Relation table = scan->ss.ss_currentRelation;
	Page page = BufferGetPage(heap->rs_cbuf);
	bool has_condition = scan->ss.ps.qual != NULL;
	int first = heap->rs_cindex + 1;
	int end = heap->rs_ntuples;
	int count = 0;

	for (int i = first; i < end; i++)
	{
		OffsetNumber offset = heap->rs_vistuples[i];
		HeapTupleHeader tuple = (HeapTupleHeader) PageGetItem(page, PageGetItemId(page, offset));

		if (has_condition && !meets_condition(scan, heap, page, offset))
			continue;
		reader->tuples[count] = tuple;
		reader->cursors[count++] = (uintptr_t) tuple + tuple->t_hoff;
	}
	reader->count = count;
	heap->rs_cindex = end - 1;
	if (pgstat_should_count_relation(table))
		tuples_returned(table) += end - first;
}

/* Notes which of the eight attributes from `first` on each tuple stores. */
static void
find_present(PageReader *reader, int first)
{
	for (int row = 0, count = reader->count; row < count; row++)
	{
		const HeapTupleHeaderData *tuple = reader->tuples[row];
		int stored = Min(HeapTupleHeaderGetNatts(tuple) - first, BITS_PER_BYTE);
		int lacks_bitmap = (tuple->t_infomask & HEAP_HASNULL) == 0;

		/* Without a bitmap, this reads some other byte of the tuple, and ignores it. */
		reader->present[row] = stored > 0 ? (tuple->t_bits[first / BITS_PER_BYTE] | -lacks_bitmap) &
												((1 << stored) - 1)
										  : 0;
	}
}

/* This is compiled for each length of a value that fits a Datum, for others, and for skipping. */
static pg_attribute_always_inline void
read_fixed(PageReader *reader, const StoredAttribute *attribute, int bit, int length, bool by_value,
		   bool is_wanted)
{
	static const Datum zero = 0;
	uintptr_t padding = attribute->alignment - 1;
	Datum *values = reader->values;
	bool *nulls = reader->nulls;
	Size width = reader->width;
	Size place = attribute->column;

	for (int row = 0, count = reader->count; row < count; row++, place += width)
	{
		uintptr_t if_present = -(uintptr_t) (reader->present[row] >> bit & 1);
		uintptr_t cursor = reader->cursors[row];
		uintptr_t start = (cursor + padding) & ~padding;

		reader->cursors[row] = cursor + ((start + length - cursor) & if_present);
		if (!is_wanted)
			continue;
		start = (start & if_present) | ((uintptr_t) &zero & ~if_present);
		values[place] = fetch_att((const void *) start, by_value, length);
		nulls[place] = if_present == 0;
	}
}

static void
read_varying(PageReader *reader, const StoredAttribute *attribute, int bit)
{
	uintptr_t padding = attribute->alignment - 1;
	bool is_wanted = attribute->column != NOT_WANTED;
	Datum *values = reader->values;
	bool *nulls = reader->nulls;
	Size width = reader->width;
	Size place = attribute->column;

	for (int row = 0, count = reader->count; row < count; row++, place += width)
	{
		bool is_present = reader->present[row] >> bit & 1;
		uintptr_t start = reader->cursors[row];

		if (is_present)
		{
			/* A value with a one-byte header is not aligned, and padding is always zero. */
			if (!VARATT_NOT_PAD_BYTE((const char *) start))
				start = (start + padding) & ~padding;
			reader->cursors[row] = start + VARSIZE_ANY((const char *) start);
		}
		if (!is_wanted)
			continue;
		values[place] = start;
		nulls[place] = !is_present;
	}
}

static void
read_attribute(PageReader *reader, const StoredAttribute *attribute, int bit)
{
	if (attribute->length < 0)
		read_varying(reader, attribute, bit);
	else if (attribute->column == NOT_WANTED)
		read_fixed(reader, attribute, bit, attribute->length, false, false);
	else if (!attribute->by_value)
		read_fixed(reader, attribute, bit, attribute->length, false, true);
	else if (attribute->length == sizeof(int64))
		read_fixed(reader, attribute, bit, sizeof(int64), true, true);
	else if (attribute->length == sizeof(int32))
		read_fixed(reader, attribute, bit, sizeof(int32), true, true);
	else if (attribute->length == sizeof(int16))
		read_fixed(reader, attribute, bit, sizeof(int16), true, true);
	else
		read_fixed(reader, attribute, bit, sizeof(char), true, true);
}

static inline void
set_value(PageReader *reader, int row, int column, Datum value, bool is_null)
{
	reader->values[row * reader->width + column] = value;
	reader->nulls[row * reader->width + column] = is_null;
}

static void
fill_in_default(PageReader *reader, const StoredAttribute *attribute, int number)
{
	for (int row = 0; row < reader->count; row++)
		if (HeapTupleHeaderGetNatts(reader->tuples[row]) < number)
			set_value(reader, row, attribute->column, attribute->missing, false);
}

/* Fills a column that is a constant, or whose attribute went to an earlier column. */
static void
complete_column(PageReader *reader, int column)
{
	const Expr *source = reader->sources[column];
	int first;

	if (IsA(source, Const))
	{
		for (int row = 0; row < reader->count; row++)
			set_value(reader, row, column, ((const Const *) source)->constvalue,
					  ((const Const *) source)->constisnull);
		return;
	}
	first = reader->attributes[((const Var *) source)->varattno - 1].column;
	if (first == column)
		return;
	for (int row = 0; row < reader->count; row++)
		set_value(reader, row, column, reader->values[row * reader->width + first],
				  reader->nulls[row * reader->width + first]);
}

static void
read_columns(PageReader *reader)
{
	reserve_array(reader->values, reader->value_capacity, reader->count * reader->width);
	reserve_array(reader->nulls, reader->null_capacity, reader->count * reader->width);
	for (int i = 0; i < reader->attribute_count; i++)
	{
		const StoredAttribute *attribute = &reader->attributes[i];

		if (i % BITS_PER_BYTE == 0)
			find_present(reader, i);
		read_attribute(reader, attribute, i % BITS_PER_BYTE);
		if (attribute->has_default && attribute->column != NOT_WANTED)
			fill_in_default(reader, attribute, i + 1);
	}
	for (int column = 0; column < reader->width; column++)
		complete_column(reader, column);
}

bool
page_reader_take_rest(PageReader *reader, RowBatch *rows)
{
	SeqScanState *scan = running_scan(reader->node);
	HeapScanDesc heap;

	if (scan == NULL)
		return false;
	if (scan != reader->scan)
		reader->is_readable = describe_scan(reader, scan);
	reader->scan = scan;
	if (!reader->is_readable)
		return false;

	/* Where an Append also has foreign tables, the row may have come before this scan began. */
	heap = (HeapScanDesc) scan->ss.ss_currentScanDesc;
	if (heap == NULL || !heap->rs_inited || !(heap->rs_base.rs_flags & SO_ALLOW_PAGEMODE))
		return false;

	collect_tuples(reader, scan, heap);
	read_columns(reader);
	*rows = (RowBatch){reader->values, reader->nulls, reader->width, reader->count};
	return rows->count > 0;
}
