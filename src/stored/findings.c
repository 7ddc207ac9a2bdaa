/* Reads and writes hierroll.hierarchy_finding and hierroll.measure_finding. */
#include "postgres.h"

#include "utils/builtins.h"

#include "pg/strings.h"
#include "registry/catalog.h"
#include "stored/findings.h"

#define MEASURE_COLUMNS                                                                            \
	"placed_rows, unplaced_facts, unplaced_values, unplaced_amount, example_link, is_problem"

static char *
count_to_text(int64 count)
{
	return psprintf(INT64_FORMAT, count);
}

static int64
count_from_text(const char *text)
{
	return strtoi64(text, NULL, 10);
}

static Unplaced
unplaced_from_row(char **row)
{
	Unplaced unplaced = {.placed_rows = count_from_text(row[0]),
						 .facts = count_from_text(row[1]),
						 .values = count_from_text(row[2]),
						 .example_link = row[4]};

	if (row[3] != NULL)
		unplaced.amount = DatumGetNumeric(DirectFunctionCall3(
			numeric_in, CStringGetDatum(row[3]), ObjectIdGetDatum(InvalidOid), Int32GetDatum(-1)));
	return unplaced;
}

static void
load_measures(Findings *findings, const StoredHierarchy *stored, const List *measures)
{
	List *rows = catalog_query("SELECT measure_type, " MEASURE_COLUMNS
							   " FROM hierroll.measure_finding WHERE object_id = $1::int",
							   stored->object->id_text);
	ListCell *cell;

	foreach (cell, measures)
	{
		const StoredMeasure *measure = lfirst(cell);
		MeasureFinding *finding = palloc(sizeof(MeasureFinding));
		ListCell *row;

		*finding = (MeasureFinding){measure->measure, measure->type};
		findings->measures = lappend(findings->measures, finding);
		foreach (row, rows)
			if (strcmp(*(char **) lfirst(row), measure->type) == 0)
				break;
		if (row != NULL)
			finding->unplaced = unplaced_from_row((char **) lfirst(row) + 1);
		else
			findings->uncounted = lappend_int(findings->uncounted, foreach_current_index(cell));
	}
}

const Findings *
findings_load(const StoredHierarchy *stored, const List *measures)
{
	Findings *findings = palloc0(sizeof(Findings));
	List *rows = catalog_query("SELECT nodes, broken_nodes, foreign_tables "
							   "FROM hierroll.hierarchy_finding WHERE object_id = $1::int",
							   stored->object->id_text);

	if (rows != NIL)
	{
		char **row = linitial(rows);

		*findings = (Findings){true, count_from_text(row[0]), count_from_text(row[1]),
							   strings_from_array_literal(row[2])};
	}
	load_measures(findings, stored, measures);
	return findings;
}

void
findings_save_nodes(const StoredHierarchy *stored, const Findings *findings)
{
	catalog_query(
		"INSERT INTO hierroll.hierarchy_finding (object_id, nodes, broken_nodes, foreign_tables) "
		"VALUES ($1::int, $2::int8, $3::int8, $4::text[]) ON CONFLICT (object_id) DO UPDATE "
		"SET (nodes, broken_nodes, foreign_tables) = ($2::int8, $3::int8, $4::text[])",
		stored->object->id_text, count_to_text(findings->nodes),
		count_to_text(findings->broken_nodes), strings_to_array_literal(findings->foreign_tables));
}

void
findings_save_measure(const StoredHierarchy *stored, const MeasureFinding *finding)
{
	const Unplaced *unplaced = &finding->unplaced;

#define MEASURE_VALUES "$3::int8, $4::int8, $5::int8, $6::numeric, $7, $8::bool"

	catalog_query(
		"INSERT INTO hierroll.measure_finding (object_id, measure_type, " MEASURE_COLUMNS ") "
		"VALUES ($1::int, $2, " MEASURE_VALUES ") ON CONFLICT (object_id, measure_type) DO UPDATE "
		"SET (" MEASURE_COLUMNS ") = (" MEASURE_VALUES ")",
		stored->object->id_text, finding->type, count_to_text(unplaced->placed_rows),
		count_to_text(unplaced->facts), count_to_text(unplaced->values),
		unplaced->amount ? numeric_normalize(unplaced->amount) : NULL, unplaced->example_link,
		bool_text(unplaced_is_problem(stored->shape, finding)));
}
