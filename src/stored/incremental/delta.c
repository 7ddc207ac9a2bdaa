/*
 * The changed facts are rolled up their branch by the usual engine, the removed ones negated. That
 * gives each node, or pair of node and group, a step, which is added to its stored row.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "utils/builtins.h"
#include "utils/memutils.h"
#include "utils/numeric.h"

#include "fold/fold.h"
#include "pg/quote.h"
#include "stored/group_match.h"
#include "stored/incremental/branch.h"
#include "stored/incremental/delta.h"
#include "stored/incremental/measure_state.h"

/* A row of steps has the node, the groups, and then the values of each account. */
#define STEP_VALUES (ADDITIVE_ACCOUNTS * FACT_SETS)

/* The work on one ledger. */
typedef struct Posting
{
	const Ledger *ledger;
	const Measure *measure;
	int groups;
	const TableChanges *changes;
	Rollup *rollups[ADDITIVE_ACCOUNTS]; /* of the changes; NULL for an account that is not kept */
	TupleDesc step_type;
	Tuplestorestate *steps;
	MemoryContext row_context;
	const char *doubt;
} Posting;

/* The format has a %s for the measure. */
static void
doubt(Posting *posting, const char *format)
{
	if (posting->doubt == NULL)
		posting->doubt = MemoryContextStrdup(GetMemoryChunkContext(posting),
											 psprintf(format, posting->ledger->shown->type));
}

static bool
is_finite(Datum value)
{
	return !numeric_is_nan(DatumGetNumeric(value)) && !numeric_is_inf(DatumGetNumeric(value));
}

static bool
is_zero(Datum value)
{
	return DatumGetBool(
		DirectFunctionCall2(numeric_eq, value, NumericGetDatum(int64_to_numeric(0))));
}

static Datum
with_scale(Datum value, int scale)
{
	return NumericGetDatum(numeric_with_scale(DatumGetNumeric(value), scale));
}

static TupleDesc
step_type(const Posting *posting)
{
	TupleDesc row_type = posting->ledger->shown->table->row_type;
	TupleDesc columns = CreateTemplateTupleDesc(1 + posting->groups + STEP_VALUES);

	for (AttrNumber i = 1; i <= columns->natts; i++)
	{
		int like = i == 1					  ? SUMMARY_COLUMN_NODE_ID
				   : i <= 1 + posting->groups ? SUMMARY_COLUMN_FIRST_GROUP + i - 2
											  : SUMMARY_COLUMN_FIRST_VALUE;

		TupleDescCopyEntry(columns, i, row_type, like + 1);
		namestrcpy(&TupleDescAttr(columns, i - 1)->attname, psprintf("c%d", i - 1));
	}
	return columns;
}

/* The sum, over the changed rows, of what each adds to the account. */
static Measure *
step_measure(const Measure *account, const Shape *branch, const TableChanges *changes)
{
	MeasureSpec spec = account->spec;
	const char *value = "1";

	if (account->aggregate == AGGREGATE_SUM)
		value = account->value->sql;
	else if (account->value != NULL)
		value = psprintf("pg_catalog.num_nonnulls(%s)", account->value->sql);
	spec.facts = (RowSource){.query = psprintf("SELECT * FROM %s", changes->name)};
	spec.value = psprintf("pg_catalog.numeric_mul(%s, " CHANGE_COUNT ")", value);
	spec.aggregate = "sum";
	return measure_check(branch, &spec);
}

/* Adds the measures that it needs rolled up to the list. */
static Posting *
begin_posting(const Ledger *ledger, const Shape *branch, const Changes *changes, List **measures)
{
	Posting *posting = palloc0(sizeof(Posting));

	posting->ledger = ledger;
	posting->measure = ledger->shown->measure;
	posting->groups = list_length(posting->measure->groups);
	posting->changes = changes_of(changes, posting->measure);
	posting->step_type = step_type(posting);
	posting->row_context =
		AllocSetContextCreate(CurrentMemoryContext, "hierroll row", ALLOCSET_DEFAULT_SIZES);
	for (Account account = 0; account < ADDITIVE_ACCOUNTS; account++)
		if (ledger->accounts[account] != NULL)
			*measures = lappend(*measures, step_measure(ledger->accounts[account]->measure, branch,
														posting->changes));
	return posting;
}

/* Returns whether any of the values is other than zero. */
static bool
set_step_values(Posting *posting, TableRow step, Account account, const RollupRow *row)
{
	int first = 1 + posting->groups + account * FACT_SETS;
	bool moves = false;

	for (int set = 0; set < FACT_SETS; set++)
	{
		step.values[first + set] = row->values[set];
		step.nulls[first + set] = row->nulls[set];
		if (row->nulls[set])
			continue;
		if (!is_finite(row->values[set]))
			doubt(posting, "a changed value of measure \"%s\" is NaN or infinite");
		moves = moves || !is_zero(row->values[set]);
	}
	return moves;
}

/* The accounts' rollups have the same facts, so they give the same rows in the same order. */
static bool
add_next_step(Posting *posting, const Hierarchy *branch, TableRow step)
{
	const Rollup *leader = NULL;
	RollupRow key = {0};
	bool moves = false;

	for (Account account = 0; account < ADDITIVE_ACCOUNTS; account++)
	{
		RollupRow row;

		if (posting->rollups[account] == NULL)
			continue;
		if (!rollup_next(posting->rollups[account], &row))
			return false;
		if (leader != NULL && (row.node != key.node || row.group != key.group))
			elog(ERROR, "rollups of the same facts are out of step");
		leader = posting->rollups[account];
		key = row;
		moves |= set_step_values(posting, step, account, &row);
	}
	if (moves)
	{
		step.values[0] = hierarchy_id(branch, key.node);
		step.nulls[0] = false;
		if (posting->groups > 0)
			rollup_group_values(leader, key.group, step.values + 1, step.nulls + 1);
		tuplestore_putvalues(posting->steps, posting->step_type, step.values, step.nulls);
	}
	return true;
}

static void
add_steps(Posting *posting, const Hierarchy *branch)
{
	int width = posting->step_type->natts;
	TableRow step = {palloc0(width * sizeof(Datum)), memset(palloc(width), true, width)};
	MemoryContext caller = MemoryContextSwitchTo(posting->row_context);

	while (add_next_step(posting, branch, step))
	{
		CHECK_FOR_INTERRUPTS();
		MemoryContextReset(posting->row_context);
	}
	MemoryContextSwitchTo(caller);
}

/* Every sum shows the largest scale among the values, so if that changes, all rows do. */
static void
check_scale(Posting *posting, const Shape *whole)
{
	int scale = posting->ledger->scale;
	int changed = rollup_scale(posting->rollups[ACCOUNT_SUM]);

	if (changed > scale || (changed == scale && scale > 0 && posting->changes->has_removals &&
							!scale_is_in_use(whole, posting->measure, scale)))
		doubt(posting, "the number of decimals in measure \"%s\" changed");
}

/* Finds the stored row of a step. */
static char *
lookup_query(const Posting *posting, const Series *series)
{
	const List *columns = series->table->columns;
	const char *query = psprintf(
		"%s WHERE %s AND stored.measure_type OPERATOR(pg_catalog.=) %s",
		difference_select(series->table),
		quote_equality("stored.node_id", "step.c0", ((TableColumn *) linitial(columns))->type),
		quote_literal_cstr(series->type));
	List *values = NIL;

	for (int i = 1; i <= posting->groups; i++)
		values = lappend(values, psprintf("step.c%d", i));
	return group_match_query(query, list_copy_tail(columns, SUMMARY_COLUMN_FIRST_GROUP), values);
}

/* Gives each step, and then its stored row in each of the accounts. */
static char *
posting_query(const Posting *posting)
{
	StringInfoData sql;

	initStringInfo(&sql);
	appendStringInfoString(&sql, "SELECT * FROM steps step");
	for (Account account = 0; account < ACCOUNTS; account++)
		if (posting->ledger->accounts[account] != NULL)
			appendStringInfo(&sql, " LEFT JOIN LATERAL (%s) account_%d ON true",
							 lookup_query(posting, posting->ledger->accounts[account]), account);
	return sql.data;
}

/* A step is NULL only for a node on a loop, where the result is too. */
static void
add_step(RollupRow *result, TableRow stored, TableRow step, int scale)
{
	for (int set = 0; set < FACT_SETS; set++)
	{
		int column = SUMMARY_COLUMN_FIRST_VALUE + set;
		Datum value = step.values[set];

		result->nulls[set] = step.nulls[set];
		if (step.nulls[set])
			continue;
		if (!stored.nulls[column])
			value = DirectFunctionCall2(numeric_add, stored.values[column], value);
		result->values[set] = with_scale(value, scale);
	}
}

/* An average has at least as many decimals as any of its own inputs. */
static Datum
average(Posting *posting, const RollupRow *results, FactSet set)
{
	Datum sum = results[ACCOUNT_SUM].values[set];
	Datum count = results[ACCOUNT_COUNT].values[set];
	Datum scales = results[ACCOUNT_SCALES].values[set];
	Datum result;

	if (posting->measure->scale != ANY_SCALE)
		return DirectFunctionCall2(numeric_div, sum, count);
	if (!is_zero(scales))
		return DirectFunctionCall2(numeric_div, with_scale(sum, largest_long_scale(scales)), count);

	result = DirectFunctionCall2(numeric_div, with_scale(sum, 0), count);
	if (is_finite(result) && numeric_shown_scale(DatumGetNumeric(result)) < SHORT_SCALE)
		doubt(posting, "an average of measure \"%s\" is so large that its decimals are in doubt");
	return result;
}

static void
derive_average(Posting *posting, RollupRow *results)
{
	const RollupRow *count = &results[ACCOUNT_COUNT];
	RollupRow *result = &results[ACCOUNT_AVERAGE];

	for (int set = 0; set < FACT_SETS; set++)
	{
		result->nulls[set] = count->nulls[set] || is_zero(count->values[set]);
		if (!result->nulls[set])
			result->values[set] = average(posting, results, set);
	}
}

static bool
has_facts(const RollupRow *facts)
{
	return !is_zero(facts->values[facts->nulls[ALL_FACTS] ? OWN_FACTS : ALL_FACTS]);
}

/* Without a result, the row is to go. */
static void
post_row(const Posting *posting, const Series *series, TableRow key, TableRow stored,
		 const RollupRow *result)
{
	Difference *table = series->table;
	bool is_stored = !stored.nulls[SUMMARY_COLUMN_NODE_ID];

	if (result == NULL)
	{
		if (is_stored)
			difference_remove(table, stored);
		return;
	}
	series_fill_row(series, key.values[0], result);
	memcpy(table->fresh.values + SUMMARY_COLUMN_FIRST_GROUP, key.values + 1,
		   posting->groups * sizeof(Datum));
	memcpy(table->fresh.nulls + SUMMARY_COLUMN_FIRST_GROUP, key.nulls + 1,
		   posting->groups * sizeof(bool));
	if (is_stored)
		difference_compare(table, stored);
	else
		difference_add(table);
}

static void
post_step(TupleTableSlot *slot, void *argument)
{
	Posting *posting = argument;
	Series *const *accounts = posting->ledger->accounts;
	MemoryContext caller = MemoryContextSwitchTo(posting->row_context);
	int column = posting->step_type->natts;
	TableRow stored[ACCOUNTS] = {0};
	RollupRow results[ACCOUNTS] = {0};
	bool stays;

	for (Account account = 0; account < ACCOUNTS; account++)
	{
		if (accounts[account] == NULL)
			continue;
		stored[account] = table_row_at(slot, column);
		column += accounts[account]->table->row_type->natts;
		if (posting->groups == 0 && stored[account].nulls[SUMMARY_COLUMN_NODE_ID])
			doubt(posting, "a stored row of measure \"%s\" is missing");
		if (account == ACCOUNT_AVERAGE)
			derive_average(posting, results);
		else
			add_step(&results[account], stored[account],
					 table_row_at(slot, 1 + posting->groups + account * FACT_SETS),
					 account == ACCOUNT_SUM ? posting->ledger->scale : 0);
	}

	stays = accounts[ACCOUNT_FACTS] == NULL || has_facts(&results[ACCOUNT_FACTS]);
	for (Account account = 0; account < ACCOUNTS; account++)
		if (accounts[account] != NULL)
			post_row(posting, accounts[account], table_row_at(slot, 0), stored[account],
					 stays ? &results[account] : NULL);
	MemoryContextSwitchTo(caller);
	MemoryContextReset(posting->row_context);
}

/* Takes its rollups off the front of the list. */
static const char *
post(Posting *posting, const Shape *whole, const Hierarchy *branch, List **rollups)
{
	QueryInputs inputs = {0};

	posting->steps = tuplestore_begin_heap(false, false, row_buffer_size());
	for (Account account = 0; account < ADDITIVE_ACCOUNTS; account++)
		if (posting->ledger->accounts[account] != NULL)
		{
			posting->rollups[account] = linitial(*rollups);
			*rollups = list_delete_first(*rollups);
		}
	add_steps(posting, branch);
	if (posting->measure->aggregate == AGGREGATE_SUM && posting->measure->scale == ANY_SCALE)
		check_scale(posting, whole);
	query_add_rows(&inputs, "steps", posting->step_type, posting->steps);
	if (posting->doubt == NULL)
		query_read(posting_query(posting), &inputs, "applying changes", post_step, posting);
	tuplestore_end(posting->steps);
	return posting->doubt;
}

static const char *
post_all(const List *ledgers, const Shape *whole, const Shape *branch, const Changes *changes,
		 int64 *nodes)
{
	List *postings = NIL;
	List *measures = NIL;
	List *rollups;
	const Hierarchy *hierarchy;
	const char *reason = NULL;
	ListCell *cell;

	foreach (cell, ledgers)
		postings = lappend(postings, begin_posting(lfirst(cell), branch, changes, &measures));
	hierarchy = hierarchy_read(branch, measures, NIL);
	*nodes = hierarchy->forest->count;
	rollups = rollup_measures(hierarchy, measures);
	for (int i = 0; i < list_length(postings) && reason == NULL; i++)
		reason = post(list_nth(postings, i), whole, hierarchy, &rollups);
	return reason;
}

const char *
increment_compare(const Contents *contents, const List *ledgers, const Changes *changes,
				  int64 *nodes)
{
	List *changed = NIL;
	List *measures = NIL;
	const char *reason = "a node is missing from the node table";
	SavedRole saved;
	Branch branch;
	ListCell *cell;

	foreach (cell, ledgers)
	{
		const Series *shown = ((Ledger *) lfirst(cell))->shown;

		if (changes_of(changes, shown->measure) == NULL)
			continue;
		if (!measure_is_additive(shown->measure))
			return psprintf("a fact cannot be taken out of measure \"%s\", which uses %s",
							shown->type,
							shown->measure->fact_id ? "fact_id" : shown->measure->spec.aggregate);
		changed = lappend(changed, lfirst(cell));
		measures = lappend(measures, shown->measure);
	}
	*nodes = 0;
	if (changed == NIL)
		return NULL;

	saved = branch_set_planner();
	branch = branch_find(contents, changes, measures);
	if (branch.shape != NULL)
		reason = post_all(changed, contents->stored->shape, branch.shape, changes, nodes);
	branch_end(branch);
	role_restore(saved);
	return reason;
}
