/* Reads and writes hierroll.hierarchy_finding and hierroll.measure_finding. */
#include "postgres.h"

#include "utils/builtins.h"

#include "pg/strings.h"
#include "registry/catalog.h"
#include "stored/findings.h"

#define MEASURE_COLUMNS                                                                            \
	"placed_rows, unplaced_facts, unplaced_values, unplaced_amount, example_link, "                \
	"lost_by_time, unknown_counterparties, periods, sum_scale, is_problem"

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
						 .example_link = row[4],
						 .lost_by_time = count_from_text(row[5]),
						 .unknown_counterparties = count_from_text(row[6])};

	if (row[3] != NULL)
		unplaced.amount = DatumGetNumeric(DirectFunctionCall3(
			numeric_in, CStringGetDatum(row[3]), ObjectIdGetDatum(InvalidOid), Int32GetDatum(-1)));
	return unplaced;
}

static char *
periods_to_text(const PeriodFinding *found)
{
	return psprintf("{%d,%d," INT64_FORMAT "," INT64_FORMAT ",%d,%d,%d}",
					found->facts.periods.first, found->facts.periods.last,
					found->facts.rows_in_first, found->facts.rows_in_last, found->through,
					found->rows.first, found->rows.last);
}

static PeriodFinding
periods_from_text(const char *text)
{
	List *texts = strings_from_array_literal(text);
	int64 numbers[7] = {0};

	for (int i = 0; i < Min(list_length(texts), lengthof(numbers)); i++)
		numbers[i] = count_from_text(list_nth(texts, i));
	return (PeriodFinding){
		{{numbers[0], numbers[1]}, numbers[2], numbers[3]}, numbers[4], {numbers[5], numbers[6]}};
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
		if (row == NULL)
		{
			finding->periods.through = AFTER_ALL_PERIODS;
			finding->periods.rows = NO_PERIOD_RANGE;
			findings->uncounted = lappend_int(findings->uncounted, foreach_current_index(cell));
			continue;
		}
		finding->unplaced = unplaced_from_row((char **) lfirst(row) + 1);
		finding->periods = periods_from_text(((char **) lfirst(row))[8]);
		finding->sum_scale = pg_strtoint32(((char **) lfirst(row))[9]);
	}
}

const Findings *
findings_load(const StoredHierarchy *stored, const List *measures)
{
	Findings *findings = palloc0(sizeof(Findings));
	List *rows = catalog_query("SELECT nodes, broken_nodes, foreign_tables, next_change "
							   "FROM hierroll.hierarchy_finding WHERE object_id = $1::int",
							   stored->object->id_text);

	if (rows != NIL)
	{
		char **row = linitial(rows);

		*findings = (Findings){true, count_from_text(row[0]), count_from_text(row[1]),
							   strings_from_array_literal(row[2]), count_from_text(row[3])};
	}
	load_measures(findings, stored, measures);
	return findings;
}

#define NODE_VALUES "$2::int8, $3::int8, $4::text[], $5::int8"

void
findings_save_nodes(const StoredHierarchy *stored, const Findings *findings)
{
	catalog_query(
		"INSERT INTO hierroll.hierarchy_finding VALUES ($1::int, " NODE_VALUES
		") ON CONFLICT (object_id) "
		"DO UPDATE SET (nodes, broken_nodes, foreign_tables, next_change) = (" NODE_VALUES ")",
		stored->object->id_text, count_to_text(findings->nodes),
		count_to_text(findings->broken_nodes), strings_to_array_literal(findings->foreign_tables),
		count_to_text(findings->next_change));
}

void
findings_save_measure(const StoredHierarchy *stored, const MeasureFinding *finding)
{
	const Unplaced *unplaced = &finding->unplaced;

#define MEASURE_VALUES                                                                             \
	"$3::int8, $4::int8, $5::int8, $6::numeric, $7, $8::int8, $9::int8, $10::int8[], "             \
	"$11::int, $12::bool"

	catalog_query(
		"INSERT INTO hierroll.measure_finding (object_id, measure_type, " MEASURE_COLUMNS ") "
		"VALUES ($1::int, $2, " MEASURE_VALUES ") ON CONFLICT (object_id, measure_type) DO UPDATE "
		"SET (" MEASURE_COLUMNS ") = (" MEASURE_VALUES ")",
		stored->object->id_text, finding->type, count_to_text(unplaced->placed_rows),
		count_to_text(unplaced->facts), count_to_text(unplaced->values),
		unplaced->amount ? numeric_normalize(unplaced->amount) : NULL, unplaced->example_link,
		count_to_text(unplaced->lost_by_time), count_to_text(unplaced->unknown_counterparties),
		periods_to_text(&finding->periods), count_to_text(finding->sum_scale),
		bool_text(unplaced_is_problem(stored->shape, finding)));
}
