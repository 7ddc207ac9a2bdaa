/* Adds a run to the ring of its object. */
#include "postgres.h"

#include "catalog/pg_type_d.h"
#include "utils/builtins.h"
#include "utils/timestamp.h"

#include "registry/catalog.h"
#include "registry/run_log.h"

#define RUNS_KEPT 1000

Run
run_begin(void)
{
	return (Run){.started_at = GetCurrentTimestamp(),
				 .nodes = -1,
				 .facts = -1,
				 .unplaced_facts = -1,
				 .broken_nodes = -1};
}

void
run_log_add(const StoredObject *object, const Run *run)
{
	QueryInputs inputs = {0};

	query_add_param(&inputs, INT4OID, Int32GetDatum(object->id), false);
	query_add_param(&inputs, INT4OID, Int32GetDatum(RUNS_KEPT), false);
	query_add_param(&inputs, TIMESTAMPTZOID, TimestampTzGetDatum(run->started_at), false);
	query_add_param(&inputs, TEXTOID,
					CStringGetTextDatum(run->incremental ? "incremental" : "full"), false);
	query_add_param(&inputs, TEXTOID, run->reason ? CStringGetTextDatum(run->reason) : 0,
					run->reason == NULL);
	query_add_param(&inputs, INT8OID, Int64GetDatum(run->rows_written), false);
	query_add_param(&inputs, INT8OID, Int64GetDatum(run->nodes), run->nodes < 0);
	query_add_param(&inputs, INT8OID, Int64GetDatum(run->facts), run->facts < 0);
	query_add_param(&inputs, INT8OID, Int64GetDatum(run->unplaced_facts), run->unplaced_facts < 0);
	query_add_param(&inputs, INT8OID, Int64GetDatum(run->broken_nodes), run->broken_nodes < 0);
	catalog_write(
		"WITH counted AS "
		"(UPDATE hierroll.object_state SET runs = runs + 1 WHERE object_id = $1 RETURNING runs) "
		"INSERT INTO hierroll.run_log "
		"(object_id, slot, run, started_at, duration, mode, reason, rows_written, nodes, facts, unplaced_facts, broken_nodes) "
		"SELECT $1, runs % $2, runs, $3, clock_timestamp() - $3, $4, $5, $6, $7, $8, $9, $10 FROM counted "
		"ON CONFLICT (object_id, slot) DO UPDATE "
		"SET (run, started_at, duration, mode, reason, rows_written, nodes, facts, unplaced_facts, broken_nodes) = "
		"(excluded.run, $3, excluded.duration, $4, $5, $6, $7, $8, $9, $10)",
		&inputs, NULL, NULL);
}
