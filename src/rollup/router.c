/* Turns the steps of a climb into postings, and finds where two climbs meet. */
#include "postgres.h"

#include "miscadmin.h"

#include "fold/amount_math.h"
#include "rollup/router.h"

Router *
router_create(const Forest *forest, const Timeline *timeline, const Datum *weights,
			  MemoryContext scratch)
{
	Router *router = palloc0(sizeof(Router));

	*router = (Router){timeline ? timeline->pieces : forest, timeline,
					   timeline ? timeline->weights : weights, .context = CurrentMemoryContext,
					   .scratch = scratch};
	if (timeline != NULL)
	{
		router->climb = climb_create(timeline);
		router->other_climb = climb_create(timeline);
	}
	nodeset_init(&router->anchors);
	nodeset_init(&router->other_anchors);
	reserve_array(router->postings, router->posting_capacity, 1);
	reserve_array(router->arriving, router->arriving_capacity, 1);
	return router;
}

void
raise_weighted_twice(const char *detail)
{
	ereport(
		ERROR, errcode(ERRCODE_CARDINALITY_VIOLATION),
		errmsg("a weighted fact is linked to several nodes"), errdetail_internal("%s", detail),
		errhint(
			"With a weight every route counts, so each fact needs one node. Use one link, or drop the weight."));
}

static const Lineage *
need_lineage(Router *router)
{
	if (router->lineage == NULL)
	{
		MemoryContext caller = MemoryContextSwitchTo(router->context);

		router->lineage = lineage_create(router->forest);
		MemoryContextSwitchTo(caller);
	}
	return router->lineage;
}

static inline int32
meet(Router *router, int32 a, int32 b)
{
	return a == b ? a : lineage_meet(need_lineage(router), Min(a, b), Max(a, b));
}

/* Keeps the anchors that exist. Returns whether they are all of one node. */
static inline bool
keep_existing(const Router *router, const Fact *fact, Moment moment, NodeSet *kept)
{
	const Timeline *timeline = router->timeline;
	bool is_one = true;

	kept->count = 0;
	for (int32 i = 0; i < fact->node_count; i++)
		if (timeline == NULL || anchor_exists(timeline, &timeline->anchors[fact->nodes[i]], moment))
		{
			nodeset_add(kept, fact->nodes[i]);
			is_one &= router_place(router, fact->nodes[i]) == router_place(router, kept->nodes[0]);
		}
	if (is_one)
		kept->count = Min(kept->count, 1);
	return is_one;
}

/* What arrives of an amount at a place above, or at the top of its piece for NO_NODE. */
static Amount
weighted_up_to(const Router *router, Amount amount, int32 from, int32 to)
{
	const Forest *forest = router->forest;

	for (; router->weights != NULL && from != to && forest->parent[from] != NO_NODE;
		 from = forest->parent[from])
	{
		CHECK_FOR_INTERRUPTS();
		amount = amount_times(&amount, router->weights[forest->edge[from]]);
	}
	return amount;
}

/* Every route counts, so what arrives at a mover is added up before it goes on. */
static void
weigh_postings(Router *router)
{
	const Climb *climb = router->climb;
	MemoryContext caller = MemoryContextSwitchTo(router->scratch);
	Amount *arriving;

	reserve_array(router->arriving, router->arriving_capacity, climb->arrival_count);
	arriving = memset(router->arriving, 0, climb->arrival_count * sizeof(Amount));
	arriving[0] =
		weighted_up_to(router, router->postings[0].amount, router->postings[0].place, NO_NODE);
	for (int32 i = 0; i < climb->step_count; i++)
	{
		const ClimbStep *step = &climb->steps[i];
		Posting *posting = &router->postings[1 + i];
		Amount at_top;

		posting->amount = amount_times(&arriving[step->from], step->exit->weight);
		if (step->to < 0)
			continue;
		at_top = weighted_up_to(router, posting->amount, posting->place, NO_NODE);
		arriving[step->to] = amount_plus(&arriving[step->to], &at_top);
	}
	MemoryContextSwitchTo(caller);
}

static inline void
list_postings(Router *router, const Fact *fact, Moment moment)
{
	const NodeSet *anchors = &router->anchors;
	Climb *climb = router->climb;
	int32 steps = 0;

	router->status = NODE_OK;
	if (climb != NULL)
	{
		climb_from(climb, anchors->nodes, anchors->count, moment);
		router->status = climb->status;
		steps = climb->step_count;
	}
	router->own_count = anchors->count;
	router->posting_count = anchors->count + steps;
	reserve_array(router->postings, router->posting_capacity, router->posting_count);
	for (Size i = 0; i < anchors->count; i++)
		router->postings[i] = (Posting){fact->amount, router_place(router, anchors->nodes[i])};
	for (int32 i = 0; i < steps; i++)
		router->postings[anchors->count + i] = (Posting){fact->amount, climb->steps[i].exit->entry};
	if (steps > 0 && router->weights != NULL)
		weigh_postings(router);
}

/* On a tree, two ways up that share a piece share all later ones, so this starts at the top. */
static void
find_meeting(Router *router, Moment moment)
{
	int32 start = router_place(router, router->other_anchors.nodes[0]);
	Climb *other = router->other_climb;
	int32 theirs = 0;

	if (other != NULL)
	{
		climb_from(other, router->other_anchors.nodes, 1, moment);
		theirs = other->step_count;
	}
	for (int32 ours = router->posting_count - 1; ours >= 0 && theirs >= 0; ours--, theirs--)
	{
		int32 meeting =
			meet(router, router->postings[ours].place,
				 theirs > 0 ? router_place(router, other->steps[theirs - 1].exit->parent) : start);

		if (meeting == NO_NODE)
			break;
		router->meeting = meeting;
		router->last_counted = ours;
	}
}

bool
router_find(Router *router, const Fact *fact, const Fact *other, Moment moment)
{
	bool is_one = keep_existing(router, fact, moment, &router->anchors);

	router->meeting = NO_NODE;
	router->lacks_counterparty = false;
	if (router->anchors.count == 0)
		return false;
	if (!is_one && router->weights != NULL)
		raise_weighted_twice(psprintf("It has %zu.", router->anchors.count));
	list_postings(router, fact, moment);
	router->last_counted = router->posting_count - 1;
	if (other == NULL || other->node_count == 0)
		return true;

	if (!keep_existing(router, other, moment, &router->other_anchors) || !is_one)
		ereport(ERROR, errcode(ERRCODE_CARDINALITY_VIOLATION),
				errmsg("a side of a fact with a counterparty matches several nodes"),
				errhint("Give a link_to that no two nodes share."));
	router->lacks_counterparty = router->other_anchors.count == 0;
	if (!router->lacks_counterparty)
		find_meeting(router, moment);
	return true;
}

static void
take_back(Router *router, Fact fact, const Posting *posting, Fold *fold)
{
	fact.amount = posting->amount;
	if (router->weights != NULL)
	{
		MemoryContext caller = MemoryContextSwitchTo(router->scratch);

		if (!amount_is_finite(&fact.amount))
			ereport(ERROR, errcode(ERRCODE_NUMERIC_VALUE_OUT_OF_RANGE),
					errmsg("a weighted fact that is NaN or infinite cannot be eliminated"),
					errhint("Correct its value, or leave it out with fact_filter."));
		fact.amount = weighted_up_to(router, fact.amount, posting->place, router->meeting);
		MemoryContextSwitchTo(caller);
	}
	fold_take_back(fold, &fact, router->meeting, router->weights != NULL);
}

/* Where a fact is left out it is still posted, as nothing, since it gives its group a row. */
static void
post_one_by_one(Router *router, Fact *fact, Fold *fold)
{
	for (int32 i = router->posting_count; i-- > 0;)
	{
		const Posting *posting = &router->postings[i];
		Fact posted = {posting->amount, fact->count, &posting->place, 1, fact->group};

		if (i > router->last_counted || posting->place == router->meeting)
			posted = (Fact){{.scale = fact->amount.scale}, 0, &posting->place, 1, fact->group};
		else if (i == router->last_counted && router->meeting != NO_NODE)
			take_back(router, posted, posting, fold);
		if (i > 0)
			fold_add(fold, &posted, 1);
		else
			*fact = posted;
	}
}

void
router_post(Router *router, Fact *fact, int32 mark, Fold *fold)
{
	const int32 *anchor = fact->nodes;
	int32 *places;
	int32 count = router->posting_count;

	router->scale = Max(router->scale, fact->amount.scale);
	if (router->weights != NULL || router->meeting != NO_NODE)
	{
		Assert(mark == NO_NODE && router->own_count == 1);
		post_one_by_one(router, fact, fold);
		fact->nodes =
			router->timeline ? &router->timeline->anchors[router->anchors.nodes[0]].place : anchor;
		return;
	}
	if (router->timeline == NULL)
		return;

	places = MemoryContextAlloc(router->scratch, (count + 1) * sizeof(int32));
	for (int32 i = 0; i < count; i++)
		places[i] = router->postings[i].place;
	count = sort_nodes(places, count);
	places[count] = mark;
	fact->nodes = places;
	fact->node_count = count + (mark != NO_NODE);
}

Numeric
router_amount_at(Router *router, int32 place)
{
	Amount sum = {0};
	bool counts = false;

	for (int32 i = 0; i <= router->last_counted; i++)
	{
		const Posting *posting = &router->postings[i];
		Amount arriving;

		if (meet(router, place, posting->place) != place ||
			(router->meeting != NO_NODE && meet(router, place, router->meeting) == place))
			continue;
		if (router->weights == NULL)
			return amount_to_numeric(&posting->amount);
		arriving = weighted_up_to(router, posting->amount, posting->place, place);
		sum = amount_plus(&sum, &arriving);
		counts = true;
	}
	return counts ? amount_to_numeric(&sum) : NULL;
}
