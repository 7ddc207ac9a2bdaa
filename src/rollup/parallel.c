/*
 * Folds facts in parallel workers. Each gets a copy of the link indexes, folds its share, and sends
 * its cells back.
 */
#include "postgres.h"

#include "rollup/scan.h"

typedef struct Folding
{
	const Forest *forest;
	List *readers;
} Folding;

static void
take_facts(void *state, const RowBatch *rows)
{
	fact_readers_take(((Folding *) state)->readers, rows);
}

static void
send_readers(void *state, Spool *spool)
{
	const Folding *folding = state;
	int readers = list_length(folding->readers);
	List *known_indexes = NIL;
	ListCell *cell;

	forest_send(folding->forest, spool);
	spool_write(spool, &readers, sizeof(readers));
	foreach (cell, folding->readers)
		fact_reader_send(lfirst(cell), spool, &known_indexes);
}

static void *
receive_readers(Spool *spool)
{
	Folding *folding = palloc0(sizeof(Folding));
	List *known_indexes = NIL;
	int readers;

	folding->forest = forest_receive(spool);
	spool_read(spool, &readers, sizeof(readers));
	while (readers-- > 0)
		folding->readers =
			lappend(folding->readers, fact_reader_receive(folding->forest, spool, &known_indexes));
	fact_readers_join(folding->readers);
	return folding;
}

static void
send_cells(void *state, Spool *spool)
{
	ListCell *cell;

	foreach (cell, ((Folding *) state)->readers)
		fact_reader_send_result(lfirst(cell), spool);
}

static void
merge_cells(void *state, Spool *spool)
{
	ListCell *cell;

	foreach (cell, ((Folding *) state)->readers)
		fact_reader_merge_result(lfirst(cell), spool);
}

extern PGDLLEXPORT const ScanWork hierroll_folding_work;
const ScanWork hierroll_folding_work = {
	"hierroll_folding_work", "reading facts", take_facts, send_readers,
	receive_readers,		 send_cells,	  merge_cells};

void
fact_scan_fold(const FactScan *scan, const Forest *forest)
{
	fact_scan_run(scan, forest, &hierroll_folding_work, &(Folding){forest, scan->readers});
}
