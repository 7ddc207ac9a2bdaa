/* Gathers fact rows into batches, resolves their links and groups, and hands them to the fold. */
#include "postgres.h"

#include "catalog/pg_type_d.h"
#include "miscadmin.h"
#include "utils/builtins.h"
#include "utils/memutils.h"

#include "argument/keytype.h"
#include "fold/float_amount.h"
#include "fold/time_amount.h"
#include "hierarchy/link_rows.h"
#include "pg/compat.h"
#include "rollup/fact_id.h"
#include "rollup/fact_reader.h"
#include "rollup/series_rows.h"

static pg_noinline void
read_wide_amount(const FactReader *reader, Datum value, Amount *amount)
{
	MemoryContext caller = MemoryContextSwitchTo(reader->batch_context);

	*amount = reader->plan.float_type == InvalidOid
				  ? amount_from_numeric(value)
				  : amount_from_float(value, reader->plan.float_type == FLOAT4OID);
	MemoryContextSwitchTo(caller);
}

/* Open ends may be most of the values, so the last rare one is kept. */
static pg_noinline void
read_rare_time(FactReader *reader, Datum value, Amount *amount)
{
	if (reader->rare_amount.wide == NULL || reader->rare_time != value)
	{
		MemoryContext caller = MemoryContextSwitchTo(reader->batch_context);

		reader->rare_time = value;
		reader->rare_amount = amount_from_time(value, reader->plan.time_type == DATEOID);
		MemoryContextSwitchTo(caller);
	}
	*amount = reader->rare_amount;
}

static inline void
reset_batch_context(FactReader *reader)
{
	reader->rare_amount.wide = NULL;
	MemoryContextReset(reader->batch_context);
}

static inline void
read_number(const FactReader *reader, Datum value, Amount *amount)
{
	if (reader->plan.integer_length > 0)
		*amount = (Amount){(int64) integer_word(value, reader->plan.integer_length)};
	else if (reader->plan.float_type == InvalidOid
				 ? !amount_decode(value, amount)
				 : !amount_decode_float(value, reader->plan.float_type == FLOAT4OID, amount))
		read_wide_amount(reader, value, amount);
}

static inline void
read_amount(FactReader *reader, Datum value, Amount *amount)
{
	if (likely(reader->plan.time_type == InvalidOid))
		read_number(reader, value, amount);
	else if (reader->plan.time_type == DATEOID ? !amount_decode_date(value, amount)
											   : !amount_decode_timestamp(value, amount))
		read_rare_time(reader, value, amount);
}

/* Once all rows are read, the batch holds merged facts that have one node. */
static void
fold_merged_facts(FactReader *reader)
{
	fold_add(reader->fold, reader->batch, reader->count);
	reader->count = 0;
}

static inline void
hold_merged_fact(FactReader *reader, const Fact *fact)
{
	int row = reader->count++;

	reader->merged_nodes[row] = fact->nodes[0];
	reader->batch[row] = *fact;
	reader->batch[row].nodes = &reader->merged_nodes[row];
	if (reader->count == FACT_BATCH)
		fold_merged_facts(reader);
}

/* Of the buckets that a fact's rows are in, the first holds. */
static inline void
count_in_bucket(FactReader *reader, Fact *fact, int64 facts)
{
	fact->node_count = 1;
	fact->group = 0;
	bucket_total_add(&reader->buckets.totals[fact->nodes[0]],
					 (BucketTotal){facts, fact->amount.scale});
}

static inline void
read_merged_amount(FactReader *reader, Datum value, Amount *amount)
{
	if (unlikely(reader->recode_merged != NULL))
	{
		MemoryContext caller = MemoryContextSwitchTo(reader->batch_context);

		value = reader->recode_merged(value);
		MemoryContextSwitchTo(caller);
	}
	read_amount(reader, value, amount);
}

static inline void
fold_merged_fact(FactReader *reader, const Fact *fact, Key value, const NodeSet *link)
{
	if (fact->node_count == 0)
	{
		if (reader->unplaced.found.example_link == NULL)
			reader->unplaced.found.example_link = linker_packed_text(reader->linker, link);
		unplaced_count(&reader->unplaced, fact, 1);
		if (reader->unplaced.found.facts % UNPLACED_SETTLE_AFTER == 0)
			unplaced_settle(&reader->unplaced);
	}
	else if (aggregate_info(reader->plan.aggregate)->is_distinct)
		fold_add_distinct(reader->fold, fact, value);
	else if (fact->node_count == 1 && fact->amount.wide == NULL)
		hold_merged_fact(reader, fact);
	else
		fold_add(reader->fold, fact, 1);
}

/* Gets each fact once its rows have been merged. */
static void
place_merged_fact(Fact *fact, bool is_taken_back, Key id, Key value, const NodeSet *link,
				  void *argument)
{
	FactReader *reader = argument;
	bool is_settled = false;

	fact->count = value.length > 0 || reader->plan.columns.value == NO_COLUMN;
	if (reader->plan.has_amount && value.length > 0)
		read_merged_amount(reader, key_value(reader->batch_values.layout, value), &fact->amount);
	if (reader->plan.by_bucket)
		count_in_bucket(reader, fact, 1);
	else if (reader->routing != NULL)
		is_settled = !routing_post_merged(reader->routing, fact, is_taken_back,
										  reader->batch_ids.layout, id, &reader->unplaced);
	if (reader->plan.weighted && fact->node_count > 1)
		raise_weighted_twice(psprintf("Its fact_id is \"%s\".",
									  text_to_cstring(key_to_text(reader->batch_ids.layout, id))));

	if (!is_settled)
		fold_merged_fact(reader, fact, value, link);
	if (fact->amount.wide != NULL || reader->recode_merged != NULL)
		reset_batch_context(reader);
}

static inline bool
is_settled_row(const FactReader *reader, int row)
{
	return reader->routing != NULL && reader->routing->is_settled[row];
}

/* A row without nodes is unplaced, unless it has no link either. */
static pg_attribute_always_inline void
count_row_without_nodes(FactReader *reader, int row)
{
	int64 facts = reader->batch_sizes ? reader->batch_sizes[row] : 1;

	if (is_settled_row(reader, row))
		return;
	reader->unplaced.found.placed_rows -= facts;
	if (!linker_row_has_link(reader->linker, row))
		return;
	if (unlikely(reader->unplaced.found.example_link == NULL))
		reader->unplaced.found.example_link = linker_row_text(reader->linker, row);
	unplaced_count(&reader->unplaced, &reader->batch[row], facts);
}

/*
 * The fold is faster when every fact has a node, which pays for the counting. So the batch's last
 * facts fill the gaps.
 */
static void
fold_batch(FactReader *reader)
{
	Fact *batch = reader->batch;
	int count = reader->count;

	for (Fact *fact = batch + count; fact > batch;)
		if (unlikely((--fact)->node_count == 0))
		{
			count_row_without_nodes(reader, fact - batch);
			*fact = batch[--count];
		}
	fold_add(reader->fold, batch, count);
}

static pg_noinline Key
id_in_snapshot(FactReader *reader, int row, Key id)
{
	int parts = reader->batch_ids.layout->count;
	Datum *values = MemoryContextAlloc(reader->batch_context, (parts + 1) * sizeof(Datum));
	bool *nulls = MemoryContextAllocZero(reader->batch_context, (parts + 1) * sizeof(bool));

	key_decode(reader->batch_ids.layout, id.words, values, nulls);
	values[parts] = Int32GetDatum(reader->routing->dating->snapshot_numbers[row]);
	key_list_clear(&reader->snapshot_id);
	key_list_add_values(&reader->snapshot_id, values, nulls);
	return key_at(&reader->snapshot_id, 0);
}

/* Whether the fact is unplaced shows only when its rows are merged, so the link goes along. */
static void
sort_by_fact_id(FactReader *reader, int row, Key id, Key value)
{
	const Fact *fact = &reader->batch[row];
	KeyedRow keyed = {id, value, fact->nodes, fact->node_count, fact->group};

	if (is_settled_row(reader, row))
		return;
	if (reader->snapshot_id.layout != NULL)
		keyed.key = id_in_snapshot(reader, row, id);
	if (fact->node_count == 0)
	{
		reader->unplaced.found.placed_rows--;
		if (linker_row_has_link(reader->linker, row))
		{
			linker_pack_link(reader->linker, row, &reader->packed_link);
			keyed.nodes = reader->packed_link.nodes;
			keyed.node_count = reader->packed_link.count;
		}
	}
	sorter_add(reader->by_fact_id, &keyed);
}

/* A row without a fact_id is a fact by itself, where it is not an error. */
static void
add_lone_row_to_bucket(FactReader *reader, Fact *fact, Key value)
{
	if (reader->plan.has_amount && value.length > 0)
		read_amount(reader, key_value(reader->batch_values.layout, value), &fact->amount);
	count_in_bucket(reader, fact, 1);
	if (reader->lone_values != NULL)
		fold_add_distinct(reader->fold, fact, value);
	else
		fold_add(reader->fold, fact, 1);
}

static void
sort_batch(FactReader *reader)
{
	Size values = 0;
	Size ids = 0;

	for (int row = 0; row < reader->count; row++)
	{
		Fact *fact = &reader->batch[row];
		Key value = {0};

		if (reader->batch_values.layout != NULL && fact->count > 0)
			value = key_at(&reader->batch_values, values++);

		if (reader->has_id[row])
			sort_by_fact_id(reader, row, key_at(&reader->batch_ids, ids++), value);
		else if (fact->node_count == 0)
		{
			/* With a fact_id, amounts are decoded only when a fact is whole, as this one is. */
			if (reader->plan.has_amount && value.length > 0)
				read_amount(reader, key_value(reader->batch_values.layout, value), &fact->amount);
			count_row_without_nodes(reader, row);
		}
		else if (reader->by_fact_id == NULL)
			fold_add_distinct(reader->fold, fact, value);
		else if (reader->plan.by_bucket && (fact->count == 0 || !bucket_has_nodes(fact->nodes[0])))
			add_lone_row_to_bucket(reader, fact, value);
		else if (fact->count > 0)
			ereport(ERROR, errcode(ERRCODE_NULL_VALUE_NOT_ALLOWED),
					errmsg("invalid argument \"fact_id\": a fact's id is null"),
					errdetail("The row is linked to %s.", linker_row_text(reader->linker, row)),
					errhint("Give those rows an id, or leave them out with fact_filter."));
	}
	key_list_clear(&reader->batch_values);
	key_list_clear(&reader->batch_ids);
}

static void
check_one_node_each(const FactReader *reader)
{
	for (int row = 0; row < reader->count; row++)
		if (reader->batch[row].node_count > 1)
			raise_weighted_twice(
				psprintf("Its links are %s.", linker_row_text(reader->linker, row)));
}

/* With a fact_id, the facts are counted when their rows have been merged. */
static void
put_batch_in_buckets(FactReader *reader, LinkedBatch batch)
{
	BucketCounter *buckets = &reader->buckets;

	for (int row = 0; row < batch.count; row++)
	{
		Fact *fact = &batch.facts[row];

		if (is_settled_row(reader, row))
			continue;
		buckets->batch[row] =
			reader->routing ? routing_judge(reader->routing, &buckets->rule, batch, row, &(bool){0})
							: bucket_of(&buckets->rule, batch.linker, row, fact);
		fact->nodes = &buckets->batch[row];
		fact->node_count = 1;
		if (reader->by_fact_id == NULL)
			count_in_bucket(reader, fact, linked_rows(batch, row));
	}
}

/* The batch's facts have their nodes by now. */
static void
use_batch(FactReader *reader)
{
	Routing *routing = reader->routing;
	LinkedBatch batch = {reader->linker, reader->batch, reader->batch_sizes, reader->count};

	reader->rows += reader->count;
	if (reader->groups != NULL)
	{
		int32 groups[FACT_BATCH];

		keymap_intern(reader->groups, &reader->batch_groups, groups);
		key_list_clear(&reader->batch_groups);
		for (int row = 0; row < reader->count; row++)
			reader->batch[row].group = groups[row];
	}
	else if (routing != NULL || reader->has_leads_amounts)
	{
		/* The facts still have the periods of the batch before, ours or the lead's. */
		for (int row = 0; row < reader->count; row++)
			reader->batch[row].group = 0;
	}

	if (routing != NULL)
		reader->rows -= routing_resolve(routing, batch, reader->plan.by_bucket);
	if (reader->plan.weighted && (routing == NULL || !routing_climbs_history(routing)))
		check_one_node_each(reader);
	if (reader->plan.by_bucket)
		put_batch_in_buckets(reader, batch);
	else if (routing != NULL)
		routing_post(routing, batch, reader->by_fact_id != NULL, reader->fold, &reader->unplaced);
	if (reader->sorter == NULL)
		fold_batch(reader);
	else
		sort_batch(reader);
	if (++reader->batches % (UNPLACED_SETTLE_AFTER / FACT_BATCH) == 0)
		unplaced_settle(&reader->unplaced);
	reader->count = 0;
	reset_batch_context(reader);
}

static void
follow_batch(FactReader *reader, const FactReader *lead)
{
	reader->count = lead->count;
	if (reader->has_leads_amounts)
		memcpy(reader->batch, lead->batch, lead->count * sizeof(Fact));
	else
		for (int row = 0; row < lead->count; row++)
		{
			reader->batch[row].nodes = lead->batch[row].nodes;
			reader->batch[row].node_count = lead->batch[row].node_count;
		}
	use_batch(reader);
}

/* The lead comes last, because using its batch reorders the facts and frees their wide amounts. */
static pg_noinline void
flush_batch(FactReader *reader)
{
	FactReader *lead = reader->lead ? reader->lead : reader;
	ListCell *cell;

	if (lead->count == 0)
		return;
	linker_resolve(lead->linker, lead->batch, lead->count);
	foreach (cell, lead->followers)
		follow_batch(lfirst(cell), lead);
	use_batch(lead);
}

/* Adds all but a row's links. It is compiled twice, so that a plain reader skips most tests. */
static pg_attribute_always_inline void
take_values(FactReader *reader, int row, const Datum *values, const bool *nulls, bool plain)
{
	const FactColumns *at = &reader->plan.columns;
	Fact *fact = &reader->batch[row];
	bool has_value = (!plain && at->value == NO_COLUMN) || !nulls[at->value];
	bool is_group = !plain && at->counts != NO_COLUMN;

	fact->count = is_group ? DatumGetInt64(values[at->counts]) : has_value;
	if (is_group)
	{
		reader->batch_sizes[row] = DatumGetInt64(values[at->counts + 1]);
		reader->rows += reader->batch_sizes[row] - 1;
	}
	if (plain && has_value)
		read_number(reader, values[at->value], &fact->amount);
	else if (!plain && reader->plan.has_amount && at->fact_id == NO_COLUMN && has_value)
		read_amount(reader, values[at->value], &fact->amount);
	else
		fact->amount = (Amount){0};

	if (!plain && at->groups != NO_COLUMN)
		key_list_add_values(&reader->batch_groups, values + at->groups, nulls + at->groups);
	if (!plain && reader->batch_values.layout != NULL)
		key_list_add_values(&reader->batch_values, values + at->value, nulls + at->value);
	if (!plain && at->fact_id != NO_COLUMN)
		reader->has_id[row] =
			key_list_add_values(&reader->batch_ids, values + at->fact_id, nulls + at->fact_id);
}

/* Fills the batch from `first` on. It is compiled for one row, and for any number. */
static pg_attribute_always_inline void
take_part(FactReader *reader, int first, const RowBatch *rows, int start, int count)
{
	const Datum *values = batch_values(rows, start);
	const bool *nulls = batch_nulls(rows, start);
	Size width = rows->width;

	if (!reader->is_plain)
		for (int row = first; row < first + count; row++, values += width, nulls += width)
			take_values(reader, row, values, nulls, false);
	else if (!reader->has_leads_amounts)
		for (int row = first; row < first + count; row++, values += width, nulls += width)
			take_values(reader, row, values, nulls, true);
	for (int i = 0; reader->routing != NULL && i < count; i++)
		routing_take_row(reader->routing, first + i, batch_values(rows, start + i),
						 batch_nulls(rows, start + i));
}

static pg_noinline void
take_for_followers(const FactReader *lead, const RowBatch *rows, int start, int count)
{
	ListCell *cell;

	foreach (cell, lead->followers)
		take_part(lfirst(cell), lead->count, rows, start, count);
}

/* Adds rows whose links the linker has got. */
static pg_attribute_always_inline void
take_linked(FactReader *lead, const RowBatch *rows, int start, int count)
{
	take_part(lead, lead->count, rows, start, count);
	if (lead->followers != NIL)
		take_for_followers(lead, rows, start, count);
	lead->count += count;
	if (lead->count == lead->linker->batch_size)
		flush_batch(lead);
}

static pg_noinline void
take_together(FactReader *lead, const RowBatch *rows)
{
	for (int start = 0, count; start < rows->count; start += count)
	{
		RowBatch rest = batch_part(rows, start, rows->count - start);

		count = linker_add_rows(lead->linker, lead->count, &rest);
		take_linked(lead, rows, start, count);
	}
}

static inline void
take_singly(FactReader *lead, const RowBatch *rows)
{
	int filter = lead->plan.columns.filter;

	for (int row = 0; row < rows->count; row++)
	{
		const Datum *values = batch_values(rows, row);
		const bool *nulls = batch_nulls(rows, row);

		if (filter != NO_COLUMN && (nulls[filter] || !DatumGetBool(values[filter])))
			continue;
		linker_add_row(lead->linker, lead->count, values, nulls);
		take_linked(lead, rows, row, 1);
	}
}

void
fact_readers_take(void *readers, const RowBatch *rows)
{
	ListCell *cell;

	foreach (cell, (List *) readers)
	{
		FactReader *reader = lfirst(cell);

		if (reader->lead != NULL)
			continue;
		if (rows->count > 1 && reader->plan.columns.filter == NO_COLUMN)
			take_together(reader, rows);
		else
			take_singly(reader, rows);
	}
}

void
read_facts(const BulkQuery *query, const List *types, List *readers)
{
	bulk_query_run(query, "reading facts", types, fact_readers_take, readers);
}

void
fact_reader_end_scan(FactReader *reader)
{
	flush_batch(reader);
}

static void
merge_sorted_rows(FactReader *reader)
{
	const Routing *routing = reader->routing;
	const KeyLayout *ids = reader->batch_ids.layout;
	FactMerging merging = {reader->snapshot_id.layout ? reader->snapshot_id.layout : ids,
						   ids,
						   reader->batch_values.layout,
						   NULL,
						   place_merged_fact,
						   reader};

	if (routing != NULL && routing->groups != NULL && !reader->plan.by_bucket &&
		accumulates(&routing->dating->plan.rules))
		merging.sequence = period_groups_sequence(routing->groups, &routing->dating->plan.rules);
	merge_fact_rows(reader->by_fact_id, &merging);
	fold_merged_facts(reader);
}

void
fact_reader_finish(FactReader *reader, const Datum *weights, PeriodRange range)
{
	const Routing *routing = reader->plan.by_bucket ? NULL : reader->routing;

	Assert(reader->count == 0);
	if (reader->by_fact_id != NULL)
		merge_sorted_rows(reader);
	if (routing != NULL && routing->groups != NULL)
	{
		dating_check_range(routing->dating, range);
		check_group_count(fact_reader_series_count(reader), range);
	}
	if (routing != NULL && routing->balances != NULL)
		balances_post(routing->balances, range, reader->fold, &reader->unplaced);
	if (routing != NULL && routing->router != NULL)
		weights = routing->router->weights;
	unplaced_settle(&reader->unplaced);
	reader->unplaced.found.placed_rows += reader->rows;
	fold_finish(reader->fold, fact_reader_series_count(reader),
				reader->plan.by_bucket ? NULL : weights);
}
