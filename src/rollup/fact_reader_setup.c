/* Makes a fact reader: from a measure, or in a worker from what the leader sent. */
#include "postgres.h"

#include "catalog/pg_type_d.h"
#include "utils/lsyscache.h"
#include "utils/memutils.h"

#include "argument/fact_value.h"
#include "argument/keytype.h"
#include "pg/compat.h"
#include "rollup/fact_reader.h"

static FactReader *
allocate_reader(const FactPlan *plan)
{
	FactReader *reader = palloc0(sizeof(FactReader));

	reader->plan = *plan;
	reader->batch_context =
		AllocSetContextCreate(CurrentMemoryContext, "hierroll batch", ALLOCSET_DEFAULT_SIZES);
	return reader;
}

/* The reader has its routing by now. */
static void
set_up_reader(FactReader *reader, const Forest *forest, Linker *linker, const KeyLayout *groups,
			  const KeyLayout *values, const KeyLayout *ids)
{
	const FactPlan *plan = &reader->plan;
	const Routing *routing = reader->routing;
	bool is_grouped = groups != NULL || (routing != NULL && routing->groups != NULL);

	reader->linker = linker;
	linker_place(linker, plan->columns.links);
	reader->is_plain = plan->has_amount && plan->time_type == InvalidOid &&
					   plan->columns.counts == NO_COLUMN && plan->columns.fact_id == NO_COLUMN &&
					   groups == NULL;
	if (routing != NULL && routing->router != NULL)
		forest = routing->router->forest;
	reader->fold = fold_create(plan->by_bucket ? bucket_forest() : forest, plan->aggregate,
							   is_grouped && !plan->by_bucket, plan->scale, values);
	unplaced_init(&reader->unplaced, plan->aggregate);
	if (plan->columns.counts != NO_COLUMN)
		reader->batch_sizes = new_array(int64, FACT_BATCH);
	if (groups != NULL)
	{
		reader->groups = keymap_create(groups);
		key_list_init(&reader->batch_groups, groups);
	}
	if (values != NULL)
		key_list_init(&reader->batch_values, values);
	reader->sorter = fold_sorter(reader->fold);
	if (ids != NULL)
	{
		key_list_init(&reader->batch_ids, ids);
		reader->lone_values = plan->by_bucket ? reader->sorter : NULL;
		reader->sorter = reader->by_fact_id =
			sorter_create(reader->snapshot_id.layout ? reader->snapshot_id.layout : ids, false);
	}
}

SqlExpr *
scanned_value(const Measure *measure)
{
	/* The rows of one fact_id must agree as numerics. */
	return measure->float_value && measure->fact_id == NIL ? measure->float_value : measure->value;
}

FactReader *
fact_reader_create(const Hierarchy *hierarchy, const Measure *measure, FactColumns columns)
{
	FactPlan plan = {columns,
					 measure->aggregate,
					 measure->scale,
					 0,
					 aggregate_info(measure->aggregate)->is_numeric,
					 measure->weight != NULL};
	bool keeps_values = measure->value != NULL && (measure->fact_id != NIL ||
												   aggregate_info(measure->aggregate)->is_distinct);
	FactReader *reader;

	plan.by_bucket = measure->by_bucket;
	if (plan.has_amount && columns.counts == NO_COLUMN &&
		is_integer_type(getBaseType(measure->value->type)))
		plan.integer_length = get_typlen(measure->value->type);
	if (plan.has_amount && columns.counts == NO_COLUMN && is_time(measure->value))
		plan.time_type = getBaseType(measure->value->type);
	if (columns.counts == NO_COLUMN && scanned_value(measure) != measure->value)
		plan.float_type = getBaseType(measure->float_value->type);
	plan.is_routed = measure_needs_routing(measure);
	reader = allocate_reader(&plan);
	if (plan.is_routed)
		reader->routing =
			routing_create(hierarchy, measure, columns.routing, reader->batch_context);
	if (measure->fact_id != NIL && measure->timing != NULL &&
		measure->timing->rules.over_time == OVER_LATEST)
		key_list_init(&reader->snapshot_id, layout_for_keys(lappend(list_copy(measure->fact_id),
																	&(SqlExpr){.type = INT4OID}),
															false));
	set_up_reader(reader, hierarchy->forest,
				  linker_copy(hierarchy_attachment(hierarchy, measure)->linker),
				  measure->group_by ? layout_for_keys(measure->group_by, true) : NULL,
				  keeps_values ? layout_for_keys(list_make1(measure->value), false) : NULL,
				  measure->fact_id ? layout_for_keys(measure->fact_id, false) : NULL);
	if (plan.by_bucket)
		reader->buckets.rule = bucket_rule_create(hierarchy->forest);
	reader->recode_merged = measure->spec.recode_merged;
	return reader;
}

void
fact_readers_join(const List *readers)
{
	for (int i = 0; i < list_length(readers); i++)
	{
		FactReader *reader = list_nth(readers, i);
		const FactColumns *at = &reader->plan.columns;
		FactReader *lead = linitial(readers);

		for (int next = 1; lead->plan.columns.link_set != at->link_set; next++)
			lead = list_nth(readers, next);
		if (at->link_set == 0 || lead == reader)
			continue;
		reader->lead = lead;
		reader->linker = lead->linker;
		reader->has_leads_amounts =
			reader->is_plain && lead->is_plain && at->value == lead->plan.columns.value;
		lead->followers = lappend(lead->followers, reader);
	}
}

void
fact_reader_send(const FactReader *reader, Spool *spool, List **known_indexes)
{
	Assert(reader->count == 0 && reader->rows == 0);
	spool_write(spool, &reader->plan, sizeof(FactPlan));
	if (reader->routing != NULL)
		routing_send(reader->routing, spool, known_indexes);
	linker_send(reader->linker, spool, known_indexes);
	layout_send(reader->batch_groups.layout, spool);
	layout_send(reader->batch_values.layout, spool);
	layout_send(reader->batch_ids.layout, spool);
	if (reader->sorter != NULL)
		sorter_send_setup(reader->sorter, spool);
	if (reader->lone_values != NULL)
		sorter_send_setup(reader->lone_values, spool);
	bucket_rule_send(&reader->buckets.rule, spool);
}

FactReader *
fact_reader_receive(const Forest *forest, Spool *spool, List **known_indexes)
{
	FactPlan plan;
	Linker *linker;
	const KeyLayout *groups;
	const KeyLayout *values;
	FactReader *reader;

	spool_read(spool, &plan, sizeof(FactPlan));
	reader = allocate_reader(&plan);
	if (plan.is_routed)
		reader->routing = routing_receive(forest, spool, known_indexes, reader->batch_context);
	linker = linker_receive(spool, known_indexes);
	groups = layout_receive(spool);
	values = layout_receive(spool);
	set_up_reader(reader, forest, linker, groups, values, layout_receive(spool));
	if (reader->sorter != NULL)
		sorter_receive_setup(reader->sorter, spool);
	if (reader->lone_values != NULL)
		sorter_receive_setup(reader->lone_values, spool);
	reader->buckets.rule = bucket_rule_receive(spool);
	return reader;
}
