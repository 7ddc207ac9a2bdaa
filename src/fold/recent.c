/* A direct-mapped cache of facts, in which a fact joins the last one with its nodes and group. */
#include "postgres.h"

#include "fold/recent.h"
#include "forest/keys.h"

#define ENTRIES 8192
#define MAX_NODES 8

typedef struct Entry
{
	Fact fact; /* unused while it has no nodes */
	int32 nodes[MAX_NODES];
} Entry;

struct RecentSets
{
	Aggregate aggregate;
	FactHandler handler;
	void *argument;
	Entry entries[ENTRIES];
};

RecentSets *
recent_create(Aggregate aggregate, FactHandler handler, void *argument)
{
	RecentSets *recent = palloc0(sizeof(RecentSets));

	recent->aggregate = aggregate;
	recent->handler = handler;
	recent->argument = argument;
	return recent;
}

/* Merges the fact into a held one that has its nodes, group and scale, or returns false. */
static bool
absorb(Aggregate aggregate, Fact *into, const Fact *fact)
{
	Amount *held = &into->amount;
	const Amount *added = &fact->amount;

	if (into->node_count != fact->node_count || into->group != fact->group ||
		memcmp(into->nodes, fact->nodes, fact->node_count * sizeof(int32)) != 0 ||
		held->places != added->places || held->scale != added->scale ||
		magnitude_of(held->digits) >= MAX_MAGNITUDE)
		return false;

	if (aggregate == AGGREGATE_MIN)
		held->digits = Min(held->digits, added->digits);
	else if (aggregate == AGGREGATE_MAX)
		held->digits = Max(held->digits, added->digits);
	else
		held->digits += added->digits;
	into->count += fact->count;
	return true;
}

static void
evict(RecentSets *recent, Entry *entry)
{
	if (entry->fact.node_count > 0)
		recent->handler(&entry->fact, recent->argument);
	entry->fact.node_count = 0;
}

void
recent_add(RecentSets *recent, const Fact *fact)
{
	uint64 state;
	Entry *entry;

	if (fact->node_count > MAX_NODES || fact->count == 0 || fact->amount.wide != NULL)
	{
		recent->handler(fact, recent->argument);
		return;
	}

	state = hash_step(fact->amount.places, (uint64) fact->group << 32);
	for (int32 i = 0; i < fact->node_count; i++)
		state = hash_step(state, fact->nodes[i]);
	entry = &recent->entries[hash_finish(state) % ENTRIES];
	if (absorb(recent->aggregate, &entry->fact, fact))
		return;

	evict(recent, entry);
	entry->fact = *fact;
	entry->fact.nodes = memcpy(entry->nodes, fact->nodes, fact->node_count * sizeof(int32));
}

void
recent_flush(RecentSets *recent)
{
	for (int i = 0; i < ENTRIES; i++)
		evict(recent, &recent->entries[i]);
}
