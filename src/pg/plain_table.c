/* Recognises a plain table, and reads one. */
#include "postgres.h"

#include "access/table.h"
#include "access/tableam.h"
#include "catalog/pg_am_d.h"
#include "parser/parse_relation.h"
#include "storage/bufmgr.h"
#include "utils/acl.h"
#include "utils/rls.h"
#include "utils/snapmgr.h"

#include "pg/citus.h"
#include "pg/memory.h"
#include "pg/plain_table.h"
#include "pg/progress.h"

#define CACHE_LINE 64
#define LINE_POINTER_BYTES 256

/* Looking for a page that is not in shared buffers costs a system call. */
#define PAGES_AFTER_MISS 256

struct PlainReader
{
	Relation table;
	int count;			  /* of the wanted columns, without the ctid */
	const int *positions; /* of those in the table */
	int needed;			  /* the table's columns up to the last wanted */
	TupleTableSlot *stored;
	TupleTableSlot *row;
};

bool
table_is_plain(Relation table, AclMode rights)
{
	Oid relid = RelationGetRelid(table);

	return table->rd_rel->relkind == RELKIND_RELATION &&
		   table->rd_rel->relam == HEAP_TABLE_AM_OID && !RELATION_IS_OTHER_TEMP(table) &&
		   table->rd_rules == NULL &&
		   pg_class_aclmask(relid, GetUserId(), rights, ACLMASK_ALL) == rights &&
		   check_enable_rls(relid, InvalidOid, true) != RLS_ENABLED && !is_citus_table(relid);
}

int *
column_positions(Relation table, TupleDesc columns, int count)
{
	int *positions = palloc(count * sizeof(int));

	for (int i = 0; i < count; i++)
	{
		Form_pg_attribute column = TupleDescAttr(columns, i);

		positions[i] = attnameAttNum(table, NameStr(column->attname), false) - 1;
		if (positions[i] < 0 ||
			TupleDescAttr(RelationGetDescr(table), positions[i])->atttypid != column->atttypid)
			elog(ERROR, "table \"%s\" has no column \"%s\" of type %u",
				 RelationGetRelationName(table), NameStr(column->attname), column->atttypid);
	}
	return positions;
}

PlainReader *
plain_reader_begin(Oid relid, TupleDesc columns)
{
	Relation table = table_open(relid, AccessShareLock);
	int count = columns->natts - 1;
	PlainReader *reader;

	if (!table_is_plain(table, ACL_SELECT))
	{
		table_close(table, NoLock);
		return NULL;
	}
	reader = palloc(sizeof(PlainReader));
	*reader = (PlainReader){.table = table,
							.count = count,
							.positions = column_positions(table, columns, count),
							.stored = table_slot_create(table, NULL),
							.row = MakeSingleTupleTableSlot(columns, &TTSOpsVirtual)};
	for (int i = 0; i < count; i++)
		reader->needed = Max(reader->needed, reader->positions[i] + 1);
	reader->row->tts_values[count] = PointerGetDatum(&reader->stored->tts_tid);
	reader->row->tts_isnull[count] = false;
	ExecStoreVirtualTuple(reader->row);
	return reader;
}

static inline TupleTableSlot *
wanted_columns(const PlainReader *shared)
{
	const PlainReader reader = *shared; /* so that it stays in registers */
	const Datum *stored_values = reader.stored->tts_values;
	const bool *stored_nulls = reader.stored->tts_isnull;
	Datum *values = reader.row->tts_values;
	bool *nulls = reader.row->tts_isnull;

	slot_getsomeattrs(reader.stored, reader.needed);
	for (int i = 0; i < reader.count; i++)
	{
		values[i] = stored_values[reader.positions[i]];
		nulls[i] = stored_nulls[reader.positions[i]];
	}
	return reader.row;
}

/* Where the scan's next page is in memory. It is not pinned, so we only prefetch from it. */
typedef struct NextPage
{
	BlockNumber after;
	BlockNumber end;  /* of the table */
	int pause;		  /* the pages to pass before we look again */
	const char *page; /* NULL if it is not known */
} NextPage;

static void
find_next_page(NextPage *next, Relation table, BlockNumber block)
{
	Buffer buffer;

	next->after = block;
	next->page = NULL;
	if (block + 1 >= next->end || next->pause-- > 0)
		return;
	buffer = PrefetchBuffer(table, MAIN_FORKNUM, block + 1).recent_buffer;
	next->pause = buffer == InvalidBuffer ? PAGES_AFTER_MISS : 0;
	if (buffer == InvalidBuffer)
		return;
	next->page = BufferGetPage(buffer);
	for (int offset = 0; offset < LINE_POINTER_BYTES; offset += CACHE_LINE)
		prefetch(next->page + offset);
}

/*
 * A scan of wide rows mostly waits for memory, since each value's place depends on the one before.
 * So each row asks for the bytes at its own place in the next page.
 */
static inline void
prefetch_next_page(NextPage *next, Relation table, const BufferHeapTupleTableSlot *row)
{
	const HeapTupleData *tuple = row->base.tuple;
	Size start = (const char *) tuple->t_data - BufferGetPage(row->buffer);

	if (ItemPointerGetBlockNumber(&tuple->t_self) != next->after)
		find_next_page(next, table, ItemPointerGetBlockNumber(&tuple->t_self));
	if (next->page == NULL)
		return;
	for (Size offset = start; offset < start + tuple->t_len; offset += CACHE_LINE)
		prefetch(next->page + offset);
}

void
plain_reader_scan(PlainReader *reader, const char *phase, RowHandler handler, void *argument)
{
	TableScanDesc scan = table_beginscan(reader->table, GetActiveSnapshot(), 0, NULL);
	NextPage next = {InvalidBlockNumber, RelationGetNumberOfBlocks(reader->table)};

	for (uint64 done = 0; table_scan_getnextslot(scan, ForwardScanDirection, reader->stored);
		 done++)
	{
		progress_step(phase, done);
		prefetch_next_page(&next, reader->table, (BufferHeapTupleTableSlot *) reader->stored);
		handler(wanted_columns(reader), argument);
	}
	table_endscan(scan);
}

TupleTableSlot *
plain_reader_fetch(PlainReader *reader, ItemPointer row)
{
	if (!table_tuple_fetch_row_version(reader->table, row, GetActiveSnapshot(), reader->stored))
		elog(ERROR, "a row of table \"%s\" is no longer visible",
			 RelationGetRelationName(reader->table));
	return wanted_columns(reader);
}

void
plain_reader_end(PlainReader *reader)
{
	ExecDropSingleTupleTableSlot(reader->row);
	ExecDropSingleTupleTableSlot(reader->stored);
	table_close(reader->table, NoLock);
}
