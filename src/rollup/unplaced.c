/* Turns a counter's digits into one numeric, and merges the counters of several processes. */
#include "postgres.h"

#include "utils/builtins.h"

#include "pg/compat.h"
#include "rollup/unplaced.h"

/* Any amount replaces this, or leaves its own value when added to it. */
static int128
no_digits(Aggregate partial)
{
	if (partial == AGGREGATE_MIN)
		return MAX_MAGNITUDE;
	return partial == AGGREGATE_MAX ? -MAX_MAGNITUDE : 0;
}

void
unplaced_init(UnplacedCounter *counter, Aggregate aggregate)
{
	*counter = (UnplacedCounter){.partial = aggregate_info(aggregate)->partial};
	for (int places = 0; places <= MAX_PLACES; places++)
		counter->digits[places] = no_digits(counter->partial);
}

void
unplaced_add_amount(Unplaced *unplaced, Aggregate partial, Numeric number)
{
	Numeric old = unplaced->amount;

	if (old == NULL)
	{
		unplaced->amount = numeric_copy(number);
		return;
	}
	if (partial == AGGREGATE_SUM)
		unplaced->amount = numeric_add_opt_error(old, number, NULL);
	else
		unplaced->amount = numeric_copy(DatumGetNumeric(
			DirectFunctionCall2(partial == AGGREGATE_MIN ? numeric_smaller : numeric_larger,
								NumericGetDatum(old), NumericGetDatum(number))));
	pfree(old);
}

void
unplaced_settle(UnplacedCounter *counter)
{
	int128 none = no_digits(counter->partial);

	for (int places = 0; places <= MAX_PLACES; places++)
	{
		if (counter->digits[places] != none)
			unplaced_add_amount(&counter->found, counter->partial,
								numeric_from_digits(counter->digits[places], places, 4 * places));
		counter->digits[places] = none;
	}
}

void
unplaced_send(UnplacedCounter *counter, Spool *spool)
{
	const Unplaced *found = &counter->found;

	unplaced_settle(counter);
	spool_write(spool, found, sizeof(Unplaced));
	spool_write_array(spool, found->amount, found->amount ? VARSIZE(found->amount) : 0, 1);
	spool_write_string(spool, found->example_link);
	spool_write_string(spool, found->example_counterparty);
}

void
unplaced_receive(UnplacedCounter *counter, Spool *spool)
{
	Unplaced *found = &counter->found;
	Unplaced sent;
	Size size;

	spool_read(spool, &sent, sizeof(Unplaced));
	sent.amount = spool_read_array(spool, &size, 1);
	sent.example_link = spool_read_array(spool, &size, 1);
	sent.example_counterparty = spool_read_array(spool, &size, 1);

	found->facts += sent.facts;
	found->values += sent.values;
	found->placed_rows += sent.placed_rows;
	if (sent.amount != NULL)
		unplaced_add_amount(found, counter->partial, sent.amount);
	if (found->example_link == NULL || (found->lost_by_time == 0 && sent.lost_by_time > 0))
		found->example_link = sent.example_link;
	found->lost_by_time += sent.lost_by_time;
	found->unknown_counterparties += sent.unknown_counterparties;
	if (found->example_counterparty == NULL)
		found->example_counterparty = sent.example_counterparty;
}
