/* Puts the millions of short rows of a result into a tuplestore. */
#ifndef HIERROLL_PG_ROW_PACKER_H
#define HIERROLL_PG_ROW_PACKER_H

#include "access/tupdesc.h"
#include "utils/tuplestore.h"

typedef struct RowPacker RowPacker;

extern RowPacker *row_packer_create(Tuplestorestate *store, TupleDesc columns);

/* Stores the same tuple as tuplestore_putvalues would. */
extern void row_packer_put(RowPacker *packer, Datum *values, bool *nulls);

#endif
