/*
 * A delta is what the facts concerned give now, in the hierarchy as it is, less what they gave at
 * the last refresh, in the hierarchy as it was. The one engine rolls up both, over just the nodes
 * that those facts reach. Every other fact counts for the same nodes as before, and in the same
 * way.
 */
#include "postgres.h"

#include "fold/fold.h"
#include "rollup/rollup.h"
#include "stored/incremental/changes/index_need.h"
#include "stored/incremental/measures/concerned_facts.h"
#include "stored/incremental/measures/decimals.h"
#include "stored/incremental/measures/delta_rows.h"
#include "stored/incremental/measures/delta_unplaced.h"
#include "stored/incremental/measures/extreme_delta.h"
#include "stored/incremental/measures/period_delta.h"
#include "stored/incremental/nodes/derived_nodes.h"
#include "stored/incremental/nodes/linked_shape.h"
#include "stored/incremental/nodes/stored_nodes.h"

/* A measure whose rows may change. */
typedef struct Concern
{
	MeasureDelta *delta;
	ConcernedFacts facts;
	bool has_moved_nodes;
	DeltaRollups rollups;
} Concern;

/* Returns NULL if the measure's rows stay as they are, or if it must be recalculated. */
static Concern *
find_concern(const RefreshPlan *plan, Changes *changes, const NodeDelta *nodes, MeasureDelta *delta)
{
	const Measure *measure = delta->state->shown->measure;
	ChangedLinks links =
		nodes ? changed_links_find(changes, nodes->pair, measure) : (ChangedLinks){0};
	PeriodRange new_periods = period_delta_begin(delta);
	Concern *concern;

	if (delta->reason != NULL ||
		(!links.has_moved_nodes && links.count == 0 && period_count(new_periods) == 0 &&
		 rowstore_count(changes_of(changes, WATCH_FACTS, measure->facts)->rows) == 0))
		return NULL;
	concern = palloc0(sizeof(Concern));
	*concern = (Concern){
		delta,
		concerned_facts_find(changes, plan->stored->shape, delta->finding, links, new_periods),
		links.has_moved_nodes || links.count > 0};
	delta->reason = concern->facts.obstacle;
	return delta->reason ? NULL : concern;
}

static List *
linked_rows(const List *concerns)
{
	List *linked = NIL;
	ListCell *cell;

	foreach (cell, concerns)
	{
		const Concern *concern = lfirst(cell);

		for (const Measure *side = concern->delta->state->shown->measure; side != NULL;
			 side = side->other_side)
		{
			LinkedRows *rows = palloc(sizeof(LinkedRows));

			*rows = (LinkedRows){side, concern->facts.rows, concern->facts.count};
			linked = lappend(linked, rows);
		}
	}
	return linked;
}

/* Returns a measure over that version's rows for each part of each concern, in order. */
static List *
part_measures(const Changes *changes, const List *concerns, const LinkedShape *shape,
			  Version version)
{
	List *measures = NIL;
	ListCell *cell;

	foreach (cell, concerns)
	{
		const Concern *concern = lfirst(cell);
		Series *const *parts = concern->delta->state->parts;
		Period through = version == VERSION_NOW ? concern->delta->finding->periods.through
												: concern->delta->last_periods.through;

		for (StatePart part = 0; part < ROLLED_UP_PARTS; part++)
			if (parts[part] != NULL)
				measures = lappend(
					measures,
					measure_over_rows(changes, linked_shape_measure(shape, parts[part]->measure),
									  concern->facts.versions.rows[version], through));
	}
	return measures;
}

static void
scan_version(const List *concerns, const Hierarchy *hierarchy, List *measures, Version version)
{
	List *rollups = rollups_scan(hierarchy, measures);
	int next = 0;
	ListCell *cell;

	foreach (cell, concerns)
	{
		Concern *concern = lfirst(cell);

		concern->rollups.leaders[version] = list_nth(rollups, next);
		concern->rollups.leading_measures[version] = list_nth(measures, next);
		for (StatePart part = 0; part < ROLLED_UP_PARTS; part++)
			if (concern->delta->state->parts[part] != NULL)
				concern->rollups.parts[version][part] = list_nth(rollups, next++);
	}
	Assert(next == list_length(rollups));
}

/* One that is of no use is finished too, since it may hold temporary files. */
static void
finish_rollups(const Concern *concern)
{
	const MeasureDelta *delta = concern->delta;

	for (Version version = 0; version < VERSIONS; version++)
		for (StatePart part = 0; part < ROLLED_UP_PARTS; part++)
		{
			Rollup *rollup = concern->rollups.parts[version][part];

			if (rollup != NULL)
				rollup_finish(rollup, delta->reason ? rollup_own_periods(rollup)
													: delta->finding->periods.rows);
		}
}

/* Whether every linked fact up to `through` counts, so that any of them can keep a scale in use. */
static bool
linked_facts_count(const Concern *concern)
{
	const Timing *timing = delta_timing(concern->delta);

	return timing == NULL ||
		   (timing->rules.over_time != OVER_LATEST &&
			concern->delta->finding->unplaced.lost_by_time == 0 &&
			rollup_unplaced(concern->rollups.leaders[VERSION_NOW]).lost_by_time == 0);
}

/* Every sum shows the largest scale among the values, so if that changes, all rows do. */
static bool
scale_changes(const Concern *concern, const LinkedShape *shape)
{
	const Measure *measure = concern->delta->state->shown->measure;
	int stored = concern->delta->scale;
	int now;

	if (measure->aggregate != AGGREGATE_SUM || measure->scale != ANY_SCALE)
		return false;
	now = rollup_scale(concern->rollups.parts[VERSION_NOW][PART_SUM]);
	if (now >= stored)
		return now > stored;
	return rollup_scale(concern->rollups.parts[VERSION_BEFORE][PART_SUM]) == stored &&
		   (!linked_facts_count(concern) ||
			!scale_is_in_use(shape->whole, linked_shape_measure(shape, measure), stored));
}

static void
finish_delta(const RefreshPlan *plan, Changes *changes, const Concern *concern,
			 const HierarchyPair *pair, const LinkedShape *shape)
{
	MeasureDelta *delta = concern->delta;

	if (!delta_fill_rows(delta, changes, pair, &concern->rollups))
		delta_give_reason(delta, "a changed value of measure \"%s\" is NaN or infinite");
	else if (scale_changes(concern, shape))
		delta_give_reason(delta, "the number of decimals in measure \"%s\" changed");
	else if (delta->state->parts[PART_EXTREME] != NULL)
		extreme_delta_settle(plan, changes, pair, delta);
	if (delta->reason == NULL && delta->needs_finding)
		delta_count_unplaced(delta, plan->stored->shape, pair, &concern->rollups);
}

/* The nodes that the facts reach, and the measures that they are read with. */
typedef struct ReachedNodes
{
	const char *obstacle;
	LinkedShape shape;
	List *measures[VERSIONS];
	const HierarchyPair *pair;
} ReachedNodes;

static ReachedNodes
reach_in_unmoved_nodes(const RefreshPlan *plan, Changes *changes, const List *concerns)
{
	ReachedNodes reach = {.shape = linked_shape_find(plan, changes, linked_rows(concerns))};

	if (reach.shape.shape == NULL)
		return (ReachedNodes){"a node is missing from the node table"};
	for (Version version = 0; version < VERSIONS; version++)
		reach.measures[version] = part_measures(changes, concerns, &reach.shape, version);
	reach.pair = hierarchy_pair_of_one(hierarchy_read(
		reach.shape.shape,
		list_concat_copy(reach.measures[VERSION_BEFORE], reach.measures[VERSION_NOW]), NIL));
	return reach;
}

static ReachedNodes
reach_in_region(const RefreshPlan *plan, Changes *changes, const List *concerns, Region region)
{
	const Shape *defined = plan->stored->shape;
	ReachedNodes reach = {.shape = {defined, defined, defined}};

	region = region_with_linked_nodes(plan, changes, region, linked_rows(concerns));
	if (region.obstacle != NULL)
		return (ReachedNodes){region.obstacle};
	for (Version version = 0; version < VERSIONS; version++)
		reach.measures[version] = part_measures(changes, concerns, &reach.shape, version);
	reach.pair = hierarchy_pair_read(region.shapes, reach.measures, NIL);
	return reach.pair ? reach : (ReachedNodes){NODES_ARE_REFUSED};
}

static List *
concerned_measures(const List *concerns)
{
	List *measures = NIL;
	ListCell *cell;

	foreach (cell, concerns)
		measures = lappend(measures, ((Concern *) lfirst(cell))->delta->state->shown->measure);
	return measures;
}

/* A fact that has one node, and is concerned just because that has moved, stays in the region. */
static bool
may_link_outside_region(const Shape *shape, const Changes *changes, const List *concerns)
{
	ListCell *cell;

	foreach (cell, concerns)
	{
		const Concern *concern = lfirst(cell);
		const Measure *measure = concern->delta->state->shown->measure;

		if (concern->facts.count > 0 &&
			(!facts_have_one_node(shape, measure) ||
			 aggregate_info(measure->aggregate)->is_distinct ||
			 rowstore_count(changes_of(changes, WATCH_FACTS, measure->facts)->rows) > 0))
			return true;
	}
	return false;
}

/*
 * Facts may be linked outside the region too. Taking those nodes from the node table saves a lookup
 * in the source for each of their ancestors.
 */
static ReachedNodes
reach_with_moves(const RefreshPlan *plan, Changes *changes, const List *concerns,
				 const NodeDelta *nodes)
{
	const Shape *defined = plan->stored->shape;
	ReachedNodes reach = {.shape = {defined, defined, defined}};
	const Shape *shapes[VERSIONS];
	LinkedShape stand_in;

	if (!may_link_outside_region(defined, changes, concerns) || nodes->region.keys == NULL ||
		has_derived_nodes(defined) || plan->last_findings->broken_nodes > 0 ||
		nodes->added_broken_nodes != 0 ||
		!node_table_suffices(defined, concerned_measures(concerns)))
		return reach_in_region(plan, changes, concerns, nodes->region);

	/* The stand-in's whole is out of date, so only the rollups may use it. */
	stand_in = linked_shape_with_region(plan, changes, linked_rows(concerns), nodes->pair, shapes);
	for (Version version = 0; version < VERSIONS; version++)
		reach.measures[version] = part_measures(changes, concerns, &stand_in, version);
	reach.pair = hierarchy_pair_read(shapes, reach.measures, NIL);
	return reach.pair ? reach : (ReachedNodes){NODES_ARE_REFUSED};
}

/* Where the node table cannot tell which nodes are needed, a region saves reading them all. */
static ReachedNodes
reach_without_moves(const RefreshPlan *plan, Changes *changes, const List *concerns,
					const NodeDelta *nodes)
{
	if (!node_table_knows_ancestors(plan->stored->shape, concerned_measures(concerns)))
	{
		Region region = nodes ? nodes->region : region_find(plan, changes, REGION_PLAIN);
		ReachedNodes reach = {region.obstacle};

		if (reach.obstacle == NULL)
			reach = reach_in_region(plan, changes, concerns, region);
		if (reach.obstacle == NULL)
			return reach;
	}
	return reach_in_unmoved_nodes(plan, changes, concerns);
}

static ReachedNodes
scan_concerns(const RefreshPlan *plan, Changes *changes, Deltas *deltas, const List *concerns)
{
	bool has_moved_nodes = false;
	ReachedNodes reach;
	ListCell *cell;

	foreach (cell, concerns)
		has_moved_nodes |= ((Concern *) lfirst(cell))->has_moved_nodes;
	reach = has_moved_nodes ? reach_with_moves(plan, changes, concerns, deltas->nodes)
							: reach_without_moves(plan, changes, concerns, deltas->nodes);
	if (reach.obstacle != NULL)
	{
		foreach (cell, concerns)
			((Concern *) lfirst(cell))->delta->reason = reach.obstacle;
		return reach;
	}

	deltas->nodes_read = reach.pair->versions[VERSION_NOW]->forest->count;
	for (Version version = 0; version < VERSIONS; version++)
		scan_version(concerns, reach.pair->versions[version], reach.measures[version], version);
	foreach (cell, concerns)
	{
		const Concern *concern = lfirst(cell);

		period_delta_take_facts(concern->delta,
								rollup_fact_span(concern->rollups.leaders[VERSION_BEFORE]),
								rollup_fact_span(concern->rollups.leaders[VERSION_NOW]));
	}
	return reach;
}

Deltas *
deltas_create(const RefreshPlan *plan, const List *states, const int32 *scales)
{
	Deltas *deltas = palloc0(sizeof(Deltas));

	for (int i = 0; i < list_length(states); i++)
	{
		const MeasureState *state = list_nth(states, i);
		MeasureDelta *delta = palloc(sizeof(MeasureDelta));
		MeasureFinding *finding = palloc(sizeof(MeasureFinding));

		*finding = *(MeasureFinding *) list_nth(plan->last_findings->measures, i);
		*delta = (MeasureDelta){state,	   list_length(state->shown->measure->groups),
								scales[i], finding,
								true,	   finding->periods};
		deltas->measures = lappend(deltas->measures, delta);
	}
	return deltas;
}

static void
compute_measures(const RefreshPlan *plan, Changes *changes, Deltas *deltas)
{
	List *concerns = NIL;
	ReachedNodes reach = {0};
	ListCell *cell;

	foreach (cell, deltas->measures)
	{
		MeasureDelta *delta = lfirst(cell);
		Concern *concern = delta->reason ? NULL : find_concern(plan, changes, deltas->nodes, delta);

		if (concern != NULL)
			concerns = lappend(concerns, concern);
	}
	if (concerns != NIL)
		reach = scan_concerns(plan, changes, deltas, concerns);
	period_deltas_settle(plan, deltas);
	foreach (cell, concerns)
	{
		const Concern *concern = lfirst(cell);

		finish_rollups(concern);
		if (concern->delta->reason == NULL)
			finish_delta(plan, changes, concern, reach.pair, &reach.shape);
	}
}

static const char *
copy_if_given(const char *text)
{
	return text ? pstrdup(text) : NULL;
}

static void
copy_texts_and_amounts(Deltas *deltas)
{
	ListCell *cell;

	deltas->full_reason = copy_if_given(deltas->full_reason);
	foreach (cell, deltas->measures)
	{
		MeasureDelta *delta = lfirst(cell);
		Unplaced *unplaced = &delta->finding->unplaced;

		delta->reason = copy_if_given(delta->reason);
		unplaced->example_link = copy_if_given(unplaced->example_link);
		unplaced->example_counterparty = copy_if_given(unplaced->example_counterparty);
		if (unplaced->amount != NULL)
			unplaced->amount = numeric_copy(unplaced->amount);
	}
}

void
deltas_compute(const RefreshPlan *plan, Changes *changes, Deltas *deltas)
{
	MemoryContext caller = MemoryContextSwitchTo(changes->context);
	GucScope settings = lookups_set_planner();

	deltas->nodes = node_delta_compute(plan, changes);
	if (deltas->nodes != NULL && deltas->nodes->full_reason != NULL)
		deltas->full_reason = deltas->nodes->full_reason;
	else
	{
		if (deltas->nodes != NULL)
			deltas->nodes_read = deltas->nodes->pair->versions[VERSION_NOW]->forest->count;
		compute_measures(plan, changes, deltas);
	}
	guc_scope_end(settings);
	MemoryContextSwitchTo(caller);
	copy_texts_and_amounts(deltas);
}
