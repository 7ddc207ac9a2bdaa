/* Adds up facts by their group and links, and carries each sum through its periods. */
#include "postgres.h"

#include "catalog/pg_type_d.h"
#include "miscadmin.h"
#include "utils/builtins.h"
#include "utils/memutils.h"

#include "fold/amount_math.h"
#include "pg/compat.h"
#include "rollup/balances.h"

/* The sum of the facts with one group and one set of links. */
typedef struct Balance
{
	Amount amount;
	int64 count;
	int64 rows;
} Balance;

/* A balance while it is posted. Those of one series and set of links come together, by period. */
typedef struct Carried
{
	uint64 series_and_links;
	PeriodRange periods;
	int32 balance;
} Carried;

struct Balances
{
	const Hierarchy *hierarchy;
	const Dating *dating;
	const PeriodGroups *groups;
	Router *router;

	/*
	 * A set of links is its one anchor, or else -1 less its number here. Its key lists how many
	 * anchors the fact has, then those, and then the counterparty's.
	 */
	KeyMap *link_sets;
	KeyList link_set;
	NodeSet packed;

	KeyMap *numbers; /* by group and set of links */
	KeyList batch;
	Balance *list;
	Size capacity;

	NodeSet last_way; /* for a tally: the places of the period before */
	Fold *fold;
	int waiting;
	Fact facts[FACT_BATCH];
	int32 nodes[FACT_BATCH];
};

#define ST_SORT sort_carried
#define ST_ELEMENT_TYPE Carried
#define ST_COMPARE(a, b)                                                                           \
	((a)->series_and_links != (b)->series_and_links                                                \
		 ? ((a)->series_and_links < (b)->series_and_links ? -1 : 1)                                \
		 : (a)->periods.first - (b)->periods.first)
#define ST_CHECK_FOR_INTERRUPTS
#define ST_SCOPE static
#define ST_DEFINE
#include "lib/sort_template.h"

Balances *
balances_create(const Hierarchy *hierarchy, const Dating *dating, const PeriodGroups *groups,
				Router *router)
{
	Balances *balances = palloc0(sizeof(Balances));
	KeyPart *bytes = palloc(sizeof(KeyPart));

	*bytes = (KeyPart){BYTEAOID, .length = -1};
	balances->hierarchy = hierarchy;
	balances->dating = dating;
	balances->groups = groups;
	balances->router = router;
	balances->link_sets = keymap_create(key_layout_create(bytes, 1, false));
	key_list_init(&balances->link_set, balances->link_sets->keys.layout);
	nodeset_init(&balances->packed);
	nodeset_init(&balances->last_way);
	balances->numbers = keymap_create(&word_layout);
	key_list_init(&balances->batch, &word_layout);
	reserve_array(balances->list, balances->capacity, 1);
	return balances;
}

static pg_noinline int32
number_link_set(Balances *balances, const Fact *fact, const Fact *other)
{
	NodeSet *packed = &balances->packed;
	bool is_null = false;
	Datum bytes;
	int32 number;

	packed->count = VARHDRSZ / sizeof(int32);
	nodeset_add(packed, fact->node_count);
	for (int32 i = 0; i < fact->node_count; i++)
		nodeset_add(packed, fact->nodes[i]);
	for (int32 i = 0; other != NULL && i < other->node_count; i++)
		nodeset_add(packed, other->nodes[i]);
	SET_VARSIZE(packed->nodes, packed->count * sizeof(int32));
	bytes = PointerGetDatum(packed->nodes);

	key_list_clear(&balances->link_set);
	key_list_add_values(&balances->link_set, &bytes, &is_null);
	keymap_intern(balances->link_sets, &balances->link_set, &number);
	return -1 - number;
}

/* The nodes point to the number, or into its key. */
static void
read_link_set(const Balances *balances, const int32 *number, Fact *fact, Fact *other)
{
	const bytea *packed;
	const int32 *numbers;

	*other = (Fact){0};
	fact->nodes = number;
	fact->node_count = 1;
	if (*number >= 0)
		return;
	packed = (bytea *) DatumGetPointer(key_list_value(&balances->link_sets->keys, -1 - *number));
	numbers = (const int32 *) VARDATA(packed);
	fact->node_count = numbers[0];
	fact->nodes = numbers + 1;
	other->nodes = fact->nodes + fact->node_count;
	other->node_count = (VARSIZE(packed) - VARHDRSZ) / sizeof(int32) - 1 - fact->node_count;
}

static inline void
add_amount(Amount *sum, const Amount *amount)
{
	Numeric replaced = sum->wide;

	*sum = amount_plus(sum, amount);
	if (unlikely(replaced != NULL))
		pfree(replaced);
	else if (unlikely(sum->wide != NULL))
		job_check_memory(CurrentMemoryContext, 0);
}

void
balances_add(Balances *balances, const Fact *facts, const Fact *others, const int64 *sizes,
			 int count)
{
	int32 known = balances->numbers->keys.count;
	int32 numbers[FACT_BATCH];
	int32 *number = numbers;

	key_list_clear(&balances->batch);
	for (int row = 0; row < count; row++)
	{
		const Fact *other = others && others[row].node_count > 0 ? &others[row] : NULL;

		if (facts[row].node_count > 0)
			key_list_add_word(
				&balances->batch,
				pair_word(facts[row].group, facts[row].node_count == 1 && other == NULL
												? facts[row].nodes[0]
												: number_link_set(balances, &facts[row], other)));
	}
	keymap_intern(balances->numbers, &balances->batch, numbers);
	reserve_array(balances->list, balances->capacity, balances->numbers->keys.count);
	memset(balances->list + known, 0, (balances->numbers->keys.count - known) * sizeof(Balance));
	for (Size i = 0; i < balances->batch.count; i++)
		prefetch(&balances->list[numbers[i]]);

	for (int row = 0; row < count; row++)
		if (facts[row].node_count > 0)
		{
			Balance *balance = &balances->list[*number++];

			add_amount(&balance->amount, &facts[row].amount);
			balance->count += facts[row].count;
			balance->rows += sizes ? sizes[row] : 1;
		}
}

static const FactSnapshot *
snapshot_of(const Balances *balances, int32 balance)
{
	int32 group = pair_first(balances->numbers->keys.entries[balance]);

	return &balances->dating->snapshots
				->list[pair_second(period_group_pair(balances->groups, group))];
}

static Carried *
list_carried(const Balances *balances)
{
	const KeyList *keys = &balances->numbers->keys;
	Carried *carried = new_array(Carried, keys->count);

	for (Size i = 0; i < keys->count; i++)
	{
		uint64 group = period_group_pair(balances->groups, pair_first(keys->entries[i]));
		Period period = pair_second(group);

		CHECK_FOR_INTERRUPTS();
		carried[i] = (Carried){
			pair_word(pair_first(group), pair_second(keys->entries[i])),
			balances->dating->snapshots
				? snapshot_of(balances, i)->periods
				: (PeriodRange){period,
								last_period_covering(&balances->dating->plan.rules, period)},
			i};
	}
	sort_carried(carried, keys->count);
	return carried;
}

static void
fold_waiting_facts(Balances *balances)
{
	fold_add(balances->fold, balances->facts, balances->waiting);
	balances->waiting = 0;
	if (balances->router != NULL)
		MemoryContextReset(balances->router->scratch);
}

/* What befell a balance in any of its periods. */
typedef struct Losses
{
	bool has_no_place;
	bool lacks_counterparty;
} Losses;

/*
 * A tally must not change when balances are carried into a further period on the same way. So it
 * counts a fact in its own period, and then whenever its way changes.
 */
static void
count_for_tally(Balances *balances, Fact *fact, int64 new_facts)
{
	NodeSet *last = &balances->last_way;

	if (last->count == fact->node_count &&
		memcmp(last->nodes, fact->nodes, last->count * sizeof(int32)) == 0)
		fact->count = new_facts;
	last->count = 0;
	for (int32 i = 0; i < fact->node_count; i++)
		nodeset_add(last, fact->nodes[i]);
}

/* The sum's wide amount must last until the waiting facts are folded. */
static Losses
post_sum(Balances *balances, const Carried *carried, const Balance *sum, PeriodRange periods,
		 PeriodRange range)
{
	Router *router = balances->router;
	Moment time = balances->dating->snapshots ? snapshot_of(balances, carried->balance)->time : 0;
	int32 first_group = pair_first(carried->series_and_links) * period_count(range);
	Losses losses = {0};

	for (Period period = periods.first; period <= Min(periods.last, range.last); period++)
	{
		Fact *fact = &balances->facts[balances->waiting];
		Fact other;

		CHECK_FOR_INTERRUPTS();
		*fact = (Fact){sum->amount, sum->count, .group = first_group + period - range.first};
		balances->nodes[balances->waiting] = pair_second(carried->series_and_links);
		read_link_set(balances, &balances->nodes[balances->waiting], fact, &other);
		if (router != NULL &&
			!router_find(router, fact, &other, dating_moment(balances->dating, time, period)))
		{
			losses.has_no_place = true;
			balances->last_way.count = 0;
			continue;
		}
		if (router != NULL)
		{
			losses.has_no_place |= router->status != NODE_OK;
			losses.lacks_counterparty |= router->lacks_counterparty;
			router_post(router, fact, NO_NODE, balances->fold);
		}
		if (balances->dating->plan.rules.is_tally)
		{
			fact->group = pair_first(carried->series_and_links);
			count_for_tally(balances, fact,
							period == periods.first ? balances->list[carried->balance].count : 0);
		}
		if (++balances->waiting == FACT_BATCH)
			fold_waiting_facts(balances);
	}
	return losses;
}

static char *
quoted_node(const Balances *balances, int32 anchor)
{
	const Hierarchy *hierarchy = balances->hierarchy;
	int32 node = balances->router->timeline->node_at[router_place(balances->router, anchor)];

	return psprintf("\"%s\"", ids_text(hierarchy->ids, hierarchy->forest->read_as[node]));
}

static void
count_losses(const Balances *balances, const Carried *carried, Losses losses,
			 UnplacedCounter *unplaced)
{
	const Balance *balance = &balances->list[carried->balance];
	int32 links = pair_second(carried->series_and_links);
	Fact fact = {balance->amount, balance->count};
	Fact other;

	read_link_set(balances, &links, &fact, &other);
	if (losses.has_no_place)
	{
		if (unplaced->found.lost_by_time == 0)
			unplaced->found.example_link =
				psprintf("%s, " NO_PLACE_AT_TIME, quoted_node(balances, fact.nodes[0]));
		unplaced_count_lost(unplaced, &fact, balance->rows);
	}
	if (losses.lacks_counterparty)
	{
		if (unplaced->found.example_counterparty == NULL)
			unplaced->found.example_counterparty = quoted_node(balances, other.nodes[0]);
		unplaced->found.unknown_counterparties += balance->rows;
	}
}

/* Balances that all count until one period are posted as one sum, which grows with each of them. */
static void
post_run(Balances *balances, const Carried *first, const Carried *end, PeriodRange range,
		 UnplacedCounter *unplaced)
{
	const Carried *without_place = first;
	const Carried *without_counterparty = first;
	Balance sum = {0};

	balances->last_way.count = 0;
	for (const Carried *carried = first; carried < end; carried++)
	{
		PeriodRange periods = carried->periods;
		Losses losses;

		add_amount(&sum.amount, &balances->list[carried->balance].amount);
		sum.count += balances->list[carried->balance].count;
		if (carried + 1 < end)
			periods.last = carried[1].periods.first - 1;
		losses = post_sum(balances, carried, &sum, periods, range);
		if (sum.amount.wide != NULL)
			fold_waiting_facts(balances);

		for (; losses.has_no_place && without_place <= carried; without_place++)
			count_losses(balances, without_place, (Losses){.has_no_place = true}, unplaced);
		for (; losses.lacks_counterparty && without_counterparty <= carried; without_counterparty++)
			count_losses(balances, without_counterparty, (Losses){.lacks_counterparty = true},
						 unplaced);
	}
	if (sum.amount.wide != NULL)
		pfree(sum.amount.wide);
}

void
balances_post(Balances *balances, PeriodRange range, Fold *fold, UnplacedCounter *unplaced)
{
	Carried *carried = list_carried(balances);
	const Carried *end = carried + balances->numbers->keys.count;

	balances->fold = fold;
	for (const Carried *first = carried, *next; first < end; first = next)
	{
		for (next = first + 1; next < end && balances->dating->snapshots == NULL; next++)
			if (next->series_and_links != first->series_and_links ||
				next->periods.last != first->periods.last)
				break;
		post_run(balances, first, next, range, unplaced);
	}
	fold_waiting_facts(balances);
	pfree(carried);
}
