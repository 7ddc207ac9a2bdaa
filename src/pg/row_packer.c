/*
 * PostgreSQL forms a tuple in two passes, of which the first only measures it, and that costs more
 * than working out a row of a rollup. We fill a buffer in one pass, and leave the rows that outgrow
 * it, or that have a TOAST pointer, to PostgreSQL. Builds with assertions compare the two.
 */
#include "postgres.h"

#include "access/htup_details.h"

#include "pg/compat.h"
#include "pg/row_packer.h"

#define BUFFER_SIZE 2048

/* With no more columns than this, the header has one size, with a bitmap of NULLs or without. */
#define MAX_COLUMNS BITS_PER_BYTE
#define HEADER_SIZE MAXALIGN(SizeofHeapTupleHeader + BITMAPLEN(MAX_COLUMNS))

typedef struct PackedColumn
{
	int16 length;
	uint8 padding; /* its alignment, less one */
	bool by_value;
	bool may_be_short; /* it may have a one-byte header */
} PackedColumn;

struct RowPacker
{
	Tuplestorestate *store;
	TupleDesc columns;
	HeapTupleData tuple; /* its data is the buffer */
	PackedColumn packed[FLEXIBLE_ARRAY_MEMBER];
};

RowPacker *
row_packer_create(Tuplestorestate *store, TupleDesc columns)
{
	RowPacker *packer =
		palloc0(offsetof(RowPacker, packed) + columns->natts * sizeof(PackedColumn));

	packer->store = store;
	packer->columns = columns;

	/* Padding and a Datum are written before their room is checked. */
	packer->tuple.t_data = palloc0(BUFFER_SIZE + 2 * sizeof(Datum));
	HeapTupleHeaderSetNatts(packer->tuple.t_data, columns->natts);
	packer->tuple.t_data->t_hoff = HEADER_SIZE;
	for (int i = 0; i < columns->natts; i++)
	{
		Form_pg_attribute form = TupleDescAttr(columns, i);

		packer->packed[i] = (PackedColumn){form->attlen, att_align_nominal(1, form->attalign) - 1,
										   form->attbyval, form->attstorage != TYPSTORAGE_PLAIN};
	}
	return packer;
}

static inline Size
pad(char *data, Size end, const PackedColumn *column)
{
	memset(data + end, 0, MAXIMUM_ALIGNOF);
	return (end + column->padding) & ~(Size) column->padding;
}

/* Returns where the value ends, which is past BUFFER_SIZE if it could not be written. */
static inline Size
append_value(char *data, Size end, const PackedColumn *column, Datum value)
{
	const char *bytes = DatumGetPointer(value);
	Size size = column->length;

	if (column->by_value)
	{
		end = pad(data, end, column);
		store_att_byval(data + end, value, size);
		return end + size;
	}
	if (column->length > 0)
		end = pad(data, end, column);
	else if (column->length != -1 || VARATT_IS_EXTERNAL(bytes))
		return BUFFER_SIZE + 1;
	else if (column->may_be_short && VARATT_CAN_MAKE_SHORT(bytes))
	{
		SET_VARSIZE_SHORT(data + end, VARATT_CONVERTED_SHORT_SIZE(bytes));
		end += VARHDRSZ_SHORT;
		size = VARSIZE(bytes) - VARHDRSZ;
		bytes = VARDATA(bytes);
	}
	else
	{
		size = VARSIZE_ANY(bytes);
		if (!VARATT_IS_SHORT(bytes))
			end = pad(data, end, column);
	}
	if (end + size <= BUFFER_SIZE)
		memcpy(data + end, bytes, size);
	return end + size;
}

static bool
pack_row(RowPacker *packer, const Datum *values, const bool *nulls)
{
	HeapTupleHeader header = packer->tuple.t_data;
	int count = packer->columns->natts;
	uint16 flags = 0;
	uint8 present = 0;
	Size end = HEADER_SIZE;

	for (int i = 0; i < count; i++)
	{
		if (nulls[i])
		{
			flags |= HEAP_HASNULL;
			continue;
		}
		end = append_value((char *) header, end, &packer->packed[i], values[i]);
		if (end > BUFFER_SIZE)
			return false;
		flags |= packer->packed[i].length < 0 ? HEAP_HASVARWIDTH : 0;
		present |= 1 << i;
	}
	header->t_infomask = flags;
	header->t_bits[0] = flags & HEAP_HASNULL ? present : 0;
	packer->tuple.t_len = end;
	return true;
}

#ifdef USE_ASSERT_CHECKING
static bool
is_as_formed(const RowPacker *packer, Datum *values, bool *nulls)
{
	HeapTuple formed = heap_form_tuple(packer->columns, values, nulls);
	Size start = offsetof(HeapTupleHeaderData, t_hoff);

	return formed->t_len == packer->tuple.t_len &&
		   (formed->t_data->t_infomask & ~HEAP_XACT_MASK) == packer->tuple.t_data->t_infomask &&
		   memcmp((char *) formed->t_data + start, (char *) packer->tuple.t_data + start,
				  formed->t_len - start) == 0;
}
#endif

void
row_packer_put(RowPacker *packer, Datum *values, bool *nulls)
{
	if (packer->columns->natts > MAX_COLUMNS || !pack_row(packer, values, nulls))
	{
		tuplestore_putvalues(packer->store, packer->columns, values, nulls);
		return;
	}
	Assert(is_as_formed(packer, values, nulls));
	tuplestore_puttuple(packer->store, &packer->tuple);
}
