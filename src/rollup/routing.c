/* Puts dating, the router and the balances together, and accounts for the facts that they lose. */
#include "postgres.h"

#include "utils/builtins.h"

#include "argument/keytype.h"
#include "fold/amount_math.h"
#include "rollup/routing.h"

/*
 * Whether a fact has a place shows only when its rows are merged. So these two go along with its
 * nodes, and are higher than any of them.
 */
#define MARK_WITHOUT_PLACE (PG_INT32_MAX - 1)
#define MARK_REACHES_ROOT PG_INT32_MAX

List *
routing_time_parts(const Measure *measure)
{
	return measure->timing ? list_make1(measure->timing->fact_time) : NIL;
}

List *
routing_latest_per_parts(const Measure *measure)
{
	return measure->timing ? measure->timing->latest_per : NIL;
}

List *
routing_counterparty_parts(const Measure *measure)
{
	return measure->other_side ? measure_link_parts(measure->other_side) : NIL;
}

static int
select_parts(List **select, const List *parts)
{
	*select = list_concat(*select, parts);
	return parts ? list_length(*select) - list_length(parts) : NO_COLUMN;
}

RoutingColumns
routing_select(const Measure *measure, List **select)
{
	RoutingColumns columns;

	columns.time = select_parts(select, routing_time_parts(measure));
	columns.latest_per = select_parts(select, routing_latest_per_parts(measure));
	columns.counterparty = select_parts(select, routing_counterparty_parts(measure));
	return columns;
}

static bool
carries_balances(const TimeRules *rules)
{
	return rules->over_time == OVER_LATEST ||
		   (accumulates(rules) && rules->as_of == AS_OF_PERIOD_END);
}

Routing *
routing_create(const Hierarchy *hierarchy, const Measure *measure, RoutingColumns columns,
			   MemoryContext scratch)
{
	const Attachment *attachment = hierarchy_attachment(hierarchy, measure);
	Routing *routing = palloc0(sizeof(Routing));

	if (measure->other_side != NULL)
	{
		routing->other_linker = linker_copy(attachment->other_linker);
		linker_place(routing->other_linker, routing->other_column = columns.counterparty);
	}
	if (attachment->timeline != NULL || measure->other_side != NULL)
		routing->router =
			router_create(hierarchy->forest, attachment->timeline, attachment->weights, scratch);
	if (measure->timing == NULL)
		return routing;

	routing->dating = dating_create(measure, columns.time, columns.latest_per);
	routing->judged_until = measure->timing->judged_until;
	if (has_periods(measure->timing))
		routing->groups = period_groups_create();
	if (carries_balances(&measure->timing->rules))
		routing->balances =
			balances_create(hierarchy, routing->dating, routing->groups, routing->router);
	return routing;
}

/* A tally has one group for all periods, and so has a fact in a bucket if it counts in them all. */
static void
assign_groups(Routing *routing, LinkedBatch batch, bool by_bucket)
{
	static const Period all[FACT_BATCH] = {0};
	const Dating *dating = routing->dating;
	const TimeRules *rules = &dating->plan.rules;
	const Period *periods = dating->snapshots ? dating->snapshot_numbers : dating->periods;

	if (by_bucket ? accumulates(rules) : rules->is_tally && routing->balances == NULL)
		periods = all;
	if (routing->groups != NULL)
		period_groups_assign(routing->groups, batch.facts, periods, batch.count);
}

int64
routing_resolve(Routing *routing, LinkedBatch batch, bool by_bucket)
{
	Dating *dating = routing->dating;
	int64 left_out;

	memset(routing->is_settled, 0, batch.count);
	if (routing->other_linker != NULL)
		linker_resolve(routing->other_linker, routing->others, batch.count);
	if (dating == NULL)
		return 0;
	left_out = dating_resolve(dating, batch.linker, batch.facts, batch.sizes, batch.count);
	for (int row = 0; left_out > 0 && row < batch.count; row++)
		if (dating->is_left_out[row])
		{
			routing->is_settled[row] = true;
			batch.facts[row].node_count = 0;
		}
	assign_groups(routing, batch, by_bucket);
	return left_out;
}

static pg_noinline void
count_lost_row(LinkedBatch batch, int row, const char *cause, UnplacedCounter *unplaced)
{
	if (unplaced->found.lost_by_time == 0)
		unplaced->found.example_link =
			psprintf("%s, %s", linker_row_text(batch.linker, row), cause);
	unplaced_count_lost(unplaced, &batch.facts[row], linked_rows(batch, row));
}

/* The row is linked to a node, but counts for none. */
static void
lose_row(Routing *routing, LinkedBatch batch, int row, bool are_merged_later, const char *cause,
		 UnplacedCounter *unplaced)
{
	static const int32 mark = MARK_WITHOUT_PLACE;

	if (!are_merged_later)
		count_lost_row(batch, row, cause, unplaced);
	routing->is_settled[row] = !are_merged_later;
	batch.facts[row].nodes = &mark;
	batch.facts[row].node_count = are_merged_later;
}

static pg_noinline void
count_unknown_counterparty(const Routing *routing, LinkedBatch batch, int row,
						   UnplacedCounter *unplaced)
{
	if (unplaced->found.example_counterparty == NULL)
		unplaced->found.example_counterparty = linker_row_text(routing->other_linker, row);
	unplaced->found.unknown_counterparties += linked_rows(batch, row);
}

static inline Moment
moment_of_row(const Routing *routing, int row, Period period)
{
	return routing->router->timeline
			   ? dating_moment(routing->dating, routing->dating->times[row], period)
			   : 0;
}

static inline const Fact *
counterparty_of(const Routing *routing, int row)
{
	return routing->other_linker && routing->others[row].node_count > 0 ? &routing->others[row]
																		: NULL;
}

/* Most facts have one node, which exists, with nothing above it that has ever moved. */
static inline bool
post_directly(Router *router, Fact *fact, Moment moment)
{
	const Anchor *anchor;

	if (router->timeline == NULL)
		return router->weights == NULL || fact->node_count == 1;
	anchor = &router->timeline->anchors[fact->nodes[0]];
	if (fact->node_count > 1 || anchor->mover != FIXED_ROOT ||
		!anchor_exists(router->timeline, anchor, moment))
		return false;
	fact->nodes = &anchor->place;
	return true;
}

static inline void
route_row(Routing *routing, LinkedBatch batch, int row, bool are_merged_later, Fold *fold,
		  UnplacedCounter *unplaced)
{
	Router *router = routing->router;
	Fact *fact = &batch.facts[row];
	const Fact *other = counterparty_of(routing, row);
	Moment moment =
		moment_of_row(routing, row, routing->groups ? routing->dating->periods[row] : 0);

	if (other == NULL && !are_merged_later && post_directly(router, fact, moment))
		router->scale = Max(router->scale, fact->amount.scale);
	else if (!router_find(router, fact, other, moment))
		lose_row(routing, batch, row, are_merged_later, NO_PLACE_AT_TIME, unplaced);
	else
	{
		if (router->status != NODE_OK && !are_merged_later)
			count_lost_row(batch, row, NO_PLACE_AT_TIME, unplaced);
		if (router->lacks_counterparty)
			count_unknown_counterparty(routing, batch, row, unplaced);
		router_post(router, fact,
					are_merged_later && router->status == NODE_OK ? MARK_REACHES_ROOT : NO_NODE,
					fold);
	}
}

static void
prefetch_routes(const Routing *routing, LinkedBatch batch)
{
	const Router *router = routing->router;

	for (int row = 0; row < batch.count; row++)
	{
		const Fact *other = counterparty_of(routing, row);

		if (batch.facts[row].node_count == 0)
			continue;
		if (router->timeline != NULL)
			prefetch(&router->timeline->anchors[batch.facts[row].nodes[0]]);
		else if (other != NULL && router->lineage != NULL)
		{
			lineage_prefetch(router->lineage, batch.facts[row].nodes[0]);
			lineage_prefetch(router->lineage, other->nodes[0]);
		}
	}
}

void
routing_post(Routing *routing, LinkedBatch batch, bool are_merged_later, Fold *fold,
			 UnplacedCounter *unplaced)
{
	bool routes_now = routing->router != NULL && routing->balances == NULL;

	if (routes_now)
		prefetch_routes(routing, batch);
	for (int row = 0; row < batch.count; row++)
	{
		if (batch.facts[row].node_count == 0)
			continue;
		if (routing->dating != NULL && unlikely(!routing->dating->has_time[row]))
		{
			lose_row(routing, batch, row, are_merged_later, "and has no time", unplaced);
			continue;
		}
		if (routing->other_linker != NULL && routing->others[row].node_count == 0 &&
			unlikely(linker_row_has_link(routing->other_linker, row)))
			count_unknown_counterparty(routing, batch, row, unplaced);
		if (routes_now)
			route_row(routing, batch, row, are_merged_later, fold, unplaced);
	}
	if (routing->balances == NULL || are_merged_later)
		return;

	balances_add(routing->balances, batch.facts, routing->other_linker ? routing->others : NULL,
				 batch.sizes, batch.count);
	for (int row = 0; row < batch.count; row++)
	{
		routing->is_settled[row] |= batch.facts[row].node_count > 0;
		batch.facts[row].node_count = 0;
	}
}

bool
routing_post_merged(Routing *routing, Fact *fact, bool is_taken_back, const KeyLayout *ids, Key id,
					UnplacedCounter *unplaced)
{
	int64 facts = is_taken_back ? -1 : 1;
	bool must_reach_root = routing->router != NULL && routing->balances == NULL;

	if (fact->node_count == 0)
		return true;
	must_reach_root &= fact->nodes[fact->node_count - 1] != MARK_REACHES_ROOT;
	while (fact->node_count > 0 && fact->nodes[fact->node_count - 1] >= MARK_WITHOUT_PLACE)
		fact->node_count--;

	/* What was NaN or infinite stays so in the larger set that takes this one's place. */
	if (is_taken_back)
		*fact =
			(Fact){amount_is_finite(&fact->amount) ? amount_negated(&fact->amount) : (Amount){0},
				   -fact->count, fact->nodes, fact->node_count, fact->group};
	else if (fact->node_count == 0 || must_reach_root)
	{
		if (unplaced->found.lost_by_time == 0)
			unplaced->found.example_link =
				psprintf("a node without a place at its time, and has the fact_id \"%s\"",
						 text_to_cstring(key_to_text(ids, id)));
		unplaced_count_lost(unplaced, fact, 1);
	}
	if (routing->balances != NULL)
		balances_add(routing->balances, fact, NULL, &facts, 1);
	return routing->balances == NULL && fact->node_count > 0;
}

static Bucket
judge_at(Routing *routing, const BucketRule *rule, LinkedBatch batch, int row, Period period,
		 bool *has_way)
{
	Router *router = routing->router;
	Fact unit = batch.facts[row];
	Bucket bucket;

	unit.amount = (Amount){1};
	*has_way = router_find(router, &unit, counterparty_of(routing, row),
						   moment_of_row(routing, row, period));
	if (!*has_way)
		return BUCKET_UNKNOWN_RECORD;
	bucket = router->timeline ? bucket_of_status(router->status)
							  : bucket_of(rule, batch.linker, row, &unit);
	return bucket == BUCKET_PLACED && router->meeting != NO_NODE ? BUCKET_ELIMINATED : bucket;
}

/* A balance that is lost in any of its periods is lost, as it is for a rollup. */
Bucket
routing_judge(Routing *routing, const BucketRule *rule, LinkedBatch batch, int row, bool *has_way)
{
	const Dating *dating = routing->dating;
	const Fact *fact = &batch.facts[row];
	PeriodRange periods = {0};
	Bucket bucket;

	*has_way = false;
	if (dating != NULL && !dating->has_time[row] && fact->node_count > 0)
		return BUCKET_NO_TIME;
	if (fact->node_count == 0 || routing->router == NULL)
		return bucket_of(rule, batch.linker, row, fact);

	if (routing->groups != NULL)
		periods = dating_covering(dating, row);
	bucket = judge_at(routing, rule, batch, row, periods.first, has_way);
	if (dating == NULL || dating->plan.rules.as_of != AS_OF_PERIOD_END)
		return bucket;
	for (Period period = periods.first + 1;
		 period <= Min(periods.last, routing->judged_until) && bucket <= BUCKET_ELIMINATED;
		 period++)
		bucket = judge_at(routing, rule, batch, row, period, has_way);
	return bucket;
}

bool
routing_can_be_shared(const Routing *routing)
{
	return routing->balances == NULL &&
		   (routing->router == NULL || routing->router->weights == NULL);
}

typedef struct RoutingParts
{
	bool has_dating;
	bool has_timeline;
	bool has_counterparty;
	int other_column;
	Period judged_until;
} RoutingParts;

void
routing_send(const Routing *routing, Spool *spool, List **known_indexes)
{
	const Timeline *timeline = routing->router ? routing->router->timeline : NULL;
	RoutingParts parts;

	Assert(routing_can_be_shared(routing));
	parts = (RoutingParts){routing->dating != NULL, timeline != NULL, routing->other_linker != NULL,
						   routing->other_column, routing->judged_until};
	spool_write(spool, &parts, sizeof(parts));
	if (parts.has_dating)
		dating_send(routing->dating, spool);
	if (parts.has_timeline)
		timeline_send(timeline, spool);
	if (parts.has_counterparty)
		linker_send(routing->other_linker, spool, known_indexes);
}

Routing *
routing_receive(const Forest *forest, Spool *spool, List **known_indexes, MemoryContext scratch)
{
	Routing *routing = palloc0(sizeof(Routing));
	const Timeline *timeline = NULL;
	RoutingParts parts;

	spool_read(spool, &parts, sizeof(parts));
	routing->judged_until = parts.judged_until;
	if (parts.has_dating)
		routing->dating = dating_receive(spool);
	if (parts.has_dating && routing->dating->plan.rules.calendar.unit != NO_PERIODS)
		routing->groups = period_groups_create();
	if (parts.has_timeline)
		timeline = timeline_receive(spool);
	if (parts.has_counterparty)
	{
		routing->other_linker = linker_receive(spool, known_indexes);
		linker_place(routing->other_linker, parts.other_column);
	}
	if (parts.has_timeline || parts.has_counterparty)
		routing->router = router_create(forest, timeline, NULL, scratch);
	return routing;
}

void
routing_send_result(const Routing *routing, Spool *spool)
{
	if (routing->groups == NULL)
		return;
	dating_send_span(routing->dating, spool);
	key_list_send(&routing->groups->pairs->keys, spool);
}

const int32 *
routing_merge_result(Routing *routing, Spool *spool, const int32 *series)
{
	if (routing->groups == NULL)
		return series;
	dating_merge_span(routing->dating, spool);
	return period_groups_merge(routing->groups, spool, series);
}
