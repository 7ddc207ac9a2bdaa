/* Some rows of a query, side by side in memory. */
#ifndef HIERROLL_PG_ROW_BATCH_H
#define HIERROLL_PG_ROW_BATCH_H

/* Column c of row r is at r * width + c. */
typedef struct RowBatch
{
	const Datum *values;
	const bool *nulls;
	int width;
	int count;
} RowBatch;

/* It must copy what it keeps, and must not write to the database. */
typedef void (*BatchHandler)(void *state, const RowBatch *rows);

static inline const Datum *
batch_values(const RowBatch *rows, int row)
{
	return rows->values + row * rows->width;
}

static inline const bool *
batch_nulls(const RowBatch *rows, int row)
{
	return rows->nulls + row * rows->width;
}

static inline RowBatch
batch_part(const RowBatch *rows, int first, int count)
{
	return (RowBatch){batch_values(rows, first), batch_nulls(rows, first), rows->width, count};
}

#endif
