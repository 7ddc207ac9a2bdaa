/* Numbers the pairs of series and period, and puts them in order. */
#include "postgres.h"

#include "miscadmin.h"

#include "hierarchy/links.h"
#include "rollup/period_groups.h"

#define ST_SORT sort_by_words
#define ST_ELEMENT_TYPE int32
#define ST_COMPARE_ARG_TYPE const uint64
#define ST_COMPARE(a, b, words) (((words)[*(a)] > (words)[*(b)]) - ((words)[*(a)] < (words)[*(b)]))
#define ST_CHECK_FOR_INTERRUPTS
#define ST_SCOPE static
#define ST_DEFINE
#include "lib/sort_template.h"

int32 *
order_of_words(const uint64 *words, Size count)
{
	int32 *order = new_array(int32, count);

	for (Size i = 0; i < count; i++)
		order[i] = i;
	sort_by_words(order, count, words);
	return order;
}

PeriodGroups *
period_groups_create(void)
{
	PeriodGroups *groups = palloc(sizeof(PeriodGroups));

	groups->pairs = keymap_create(&word_layout);
	key_list_init(&groups->batch, &word_layout);
	reserve_array(groups->batch.entries, groups->batch.capacity, FACT_BATCH);
	return groups;
}

void
period_groups_assign(PeriodGroups *groups, Fact *facts, const Period *periods, int count)
{
	int32 numbers[FACT_BATCH];

	for (int row = 0; row < count; row++)
		groups->batch.entries[row] = pair_word(facts[row].group, periods[row]);
	groups->batch.count = count;
	keymap_intern(groups->pairs, &groups->batch, numbers);
	for (int row = 0; row < count; row++)
		facts[row].group = numbers[row];
}

int32 *
period_groups_merge(PeriodGroups *groups, Spool *spool, const int32 *series)
{
	KeyList pairs = key_list_receive(&word_layout, spool);
	int32 *ours = new_array(int32, pairs.count);

	for (Size i = 0; series != NULL && i < pairs.count; i++)
		pairs.entries[i] =
			pair_word(series[pair_first(pairs.entries[i])], pair_second(pairs.entries[i]));
	keymap_intern(groups->pairs, &pairs, ours);
	return ours;
}

Period
last_period_covering(const TimeRules *rules, Period period)
{
	Assert(rules->over_time != OVER_LATEST);
	if (rules->over_time == OVER_PERIOD || period == BEFORE_ALL_PERIODS)
		return period;
	return rules->over_time == OVER_RUNNING ? AFTER_ALL_PERIODS
											: period_last_of_year(rules->calendar, period);
}

GroupSequence *
period_groups_sequence(const PeriodGroups *groups, const TimeRules *rules)
{
	int32 count = period_group_count(groups);
	GroupSequence *sequence = palloc(sizeof(GroupSequence));
	uint64 reach = 0;

	*sequence = (GroupSequence){order_of_words(groups->pairs->keys.entries, count),
								new_array(int32, count), new_array(int32, count)};
	for (int32 rank = 0, run = 0; rank < count; rank++)
	{
		uint64 pair = period_group_pair(groups, sequence->by_rank[rank]);

		CHECK_FOR_INTERRUPTS();
		if (pair > reach)
		{
			reach = pair_word(pair_first(pair), last_period_covering(rules, pair_second(pair)));
			run++;
		}
		sequence->rank[sequence->by_rank[rank]] = rank;
		sequence->run[rank] = run;
	}
	return sequence;
}
