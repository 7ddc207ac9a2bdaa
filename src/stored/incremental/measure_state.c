#include "postgres.h"

#include "catalog/namespace.h"
#include "commands/defrem.h"
#include "nodes/makefuncs.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"

#include "fold/fold.h"
#include "pg/ddl.h"
#include "pg/quote.h"
#include "pg/strings.h"
#include "registry/created_relation.h"
#include "stored/incremental/measure_state.h"

#define COUNT_DIGITS 12

bool
measure_is_additive(const Measure *measure)
{
	return measure->fact_id == NIL &&
		   (measure->aggregate == AGGREGATE_SUM || measure->aggregate == AGGREGATE_COUNT ||
			measure->aggregate == AGGREGATE_AVG);
}

List *
tallied_tables(const Contents *contents)
{
	List *tables = NIL;
	ListCell *cell;

	foreach (cell, contents->series)
	{
		const Series *series = lfirst(cell);
		const Measure *measure = series->measure;

		if (measure_is_additive(measure) &&
			(measure->aggregate == AGGREGATE_AVG || measure->groups != NIL))
			tables = list_append_unique_ptr(tables, series->table);
	}
	return tables;
}

static char *
schema_of(Oid relid)
{
	return get_namespace_name(get_rel_namespace(relid));
}

char *
tally_name(const Difference *table)
{
	return makeObjectName(get_rel_name(table->relid), NULL, "tally");
}

Oid
tally_find(const Difference *table)
{
	Oid relid = RangeVarGetRelid(makeRangeVar(schema_of(table->relid), tally_name(table), -1),
								 AccessShareLock, true);
	const List *present = OidIsValid(relid) ? relation_columns(relid) : NIL;
	ListCell *cell;

	if (list_length(present) != list_length(table->columns))
		return InvalidOid;
	foreach (cell, table->columns)
		if (!columns_alike(lfirst(cell),
						   column_named(present, ((TableColumn *) lfirst(cell))->name)))
			return InvalidOid;
	return relid;
}

Oid
tally_create(const StoredObject *object, const Difference *table)
{
	const char *schema = schema_of(table->relid);
	const char *name = quote_qualified_identifier(schema, tally_name(table));
	List *columns = NIL;
	List *key = NIL;
	ListCell *cell;

	if (OidIsValid(created_relation_find(object, schema, tally_name(table))))
		created_relation_drop(object, schema, tally_name(table));
	foreach (cell, table->columns)
	{
		int position = foreach_current_index(cell);

		columns = lappend(columns, pstrdup(quote_identifier(((TableColumn *) lfirst(cell))->name)));
		if (position <= SUMMARY_COLUMN_TYPE || position >= SUMMARY_COLUMN_FIRST_GROUP)
			key = lappend(key, llast(columns));
	}
	run_ddl("CREATE TABLE %s AS SELECT %s FROM ONLY %s WITH NO DATA", name,
			join_strings(columns, ", "), quote_relation(table->relid));
	run_ddl("CREATE INDEX ON %s (%s)", name, join_strings(key, ", "));
	run_ddl("ALTER TABLE %s REPLICA IDENTITY FULL", name);
	run_ddl("COMMENT ON TABLE %s IS 'running sums and counts for incremental refresh'", name);
	created_relation_add(object, schema, tally_name(table));
	return tally_find(table);
}

void
tally_drop(const StoredObject *object, Oid relid)
{
	created_relation_drop(object, schema_of(relid), get_rel_name(relid));
}

/*
 * An average has at least as many decimals as any of its inputs. A maximum cannot be undone, but a
 * count for each scale can, and one long number holds them all, in COUNT_DIGITS digits each.
 * Division shows no more than NUMERIC_MAX_DISPLAY_SCALE decimals.
 */
static char *
scale_counter(const SqlExpr *value)
{
	return psprintf(
		"CASE WHEN pg_catalog.scale(%1$s) OPERATOR(pg_catalog.>) %2$d "
		"THEN pg_catalog.textcat('1e', pg_catalog.int4mul(%3$d, pg_catalog.int4mi("
		"least(pg_catalog.scale(%1$s), %4$d), %5$d))::pg_catalog.text)::pg_catalog.numeric END",
		value->sql, SHORT_SCALE, COUNT_DIGITS, NUMERIC_MAX_DISPLAY_SCALE, SHORT_SCALE + 1);
}

int
largest_long_scale(Datum scales)
{
	int digits = strlen(DatumGetCString(DirectFunctionCall1(numeric_out, scales)));

	return SHORT_SCALE + 1 + (digits - 1) / COUNT_DIGITS;
}

static void
open_account(Contents *contents, Ledger *ledger, Account account)
{
	static const char *const names[ADDITIVE_ACCOUNTS] = {"sum", "count", "scales", "facts"};
	const Series *shown = ledger->shown;
	MeasureSpec spec = shown->measure->spec;

	spec.aggregate = account == ACCOUNT_SUM || account == ACCOUNT_SCALES ? "sum" : "count";
	if (account == ACCOUNT_SCALES)
		spec.value = scale_counter(shown->measure->value);
	if (account == ACCOUNT_FACTS)
		spec.value = spec.weight = NULL;
	ledger->accounts[account] = series_create(
		measure_check(contents->stored->shape, &spec),
		contents_measure_table(contents, tally_find(shown->table), shown->table->columns),
		psprintf("%s of %s", names[account], shown->type), NULL);
	contents->series = lappend(contents->series, ledger->accounts[account]);
}

static Ledger *
open_ledger(Contents *contents, Series *shown)
{
	const Measure *measure = shown->measure;
	Ledger *ledger = palloc0(sizeof(Ledger));

	ledger->shown = shown;
	if (!measure_is_additive(measure))
		return ledger;
	if (measure->aggregate == AGGREGATE_AVG)
	{
		ledger->accounts[ACCOUNT_AVERAGE] = shown;
		open_account(contents, ledger, ACCOUNT_SUM);
		open_account(contents, ledger, ACCOUNT_COUNT);
		if (measure->scale == ANY_SCALE)
			open_account(contents, ledger, ACCOUNT_SCALES);
	}
	else
		ledger->accounts[measure->aggregate == AGGREGATE_SUM ? ACCOUNT_SUM : ACCOUNT_COUNT] = shown;
	if (measure->groups != NIL)
		open_account(contents, ledger, ACCOUNT_FACTS);
	return ledger;
}

List *
ledgers_open(Contents *contents)
{
	List *ledgers = NIL;

	for (int i = 0; i < list_length(contents->measures); i++)
		ledgers = lappend(ledgers, open_ledger(contents, list_nth(contents->series, i)));
	return ledgers;
}
