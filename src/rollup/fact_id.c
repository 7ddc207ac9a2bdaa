/* Merges the rows of each fact_id, which the sorter gives together, and checks that they agree. */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "miscadmin.h"
#include "utils/builtins.h"

#include "argument/keytype.h"
#include "forest/nodeset.h"
#include "rollup/fact_id.h"

#define MIN_PLACEMENTS 1024

typedef struct Placement
{
	int32 group;
	int32 node; /* negative for a row whose links match none */
} Placement;

typedef struct Merger
{
	FactMerging how;
	KeyList id;	   /* of the current fact; empty between facts */
	KeyList value; /* empty if it has none */
	Placement *placements;
	Size count;
	Size capacity;
	NodeSet nodes;
	NodeSet link; /* of the fact's last row that matches no node */
	bool needs_link;
} Merger;

#define ST_SORT sort_placements
#define ST_ELEMENT_TYPE Placement
#define ST_COMPARE(a, b)                                                                           \
	((a)->group != (b)->group ? (a)->group - (b)->group                                            \
							  : ((a)->node > (b)->node) - ((a)->node < (b)->node))
#define ST_CHECK_FOR_INTERRUPTS
#define ST_SCOPE static
#define ST_DEFINE
#include "lib/sort_template.h"

static Key
current_value(const Merger *merger)
{
	return merger->value.count > 0 ? key_at(&merger->value, 0) : (Key){0};
}

static char *
value_text(const Merger *merger, Key value)
{
	return value.length > 0 ? text_to_cstring(key_to_text(merger->value.layout, value)) : "NULL";
}

static inline void
keep_value(Merger *merger, Key value)
{
	key_list_clear(&merger->value);
	if (value.length > 0)
		key_list_add(&merger->value, value);
}

static void
check_same_value(Merger *merger, const KeyedRow *row)
{
	const KeyLayout *layout = merger->value.layout;
	Key held = current_value(merger);

	if (held.length == 0 && row->value.length == 0)
		return;
	if (held.length == 0 || row->value.length == 0 || !key_equal(layout, row->value, held.words))
		ereport(
			ERROR, errcode(ERRCODE_CARDINALITY_VIOLATION),
			errmsg("the rows with fact_id \"%s\" have different values",
				   text_to_cstring(key_to_text(merger->how.ids, row->key))),
			errdetail("One has %s and another %s.", value_text(merger, held),
					  value_text(merger, row->value)),
			errhint(
				"Rows with one fact_id are one fact. If these are separate facts, give a fact_id that tells them apart."));

	/* Between 1.0 and 1.00 the scale decides, so that the order of the rows does not. */
	if (layout->parts[0].type == NUMERICOID &&
		numeric_shown_scale((Numeric) row->value.words) > numeric_shown_scale((Numeric) held.words))
		keep_value(merger, row->value);
}

static inline void
hand_out(Merger *merger, const int32 *nodes, int32 node_count, int32 group, bool is_taken_back)
{
	merger->needs_link &= node_count > 0;
	merger->how.handler(&(Fact){.nodes = nodes, .node_count = node_count, .group = group},
						is_taken_back, key_at(&merger->id, 0), current_value(merger), &merger->link,
						merger->how.argument);
}

/* With a sequence, the placements have ranks in place of their groups. */
static pg_noinline void
hand_out_groups(Merger *merger)
{
	const GroupSequence *sequence = merger->how.sequence;
	Placement *placements = merger->placements;
	NodeSet *nodes = &merger->nodes;

	for (Size i = 0; sequence != NULL && i < merger->count; i++)
		placements[i].group = sequence->rank[placements[i].group];
	sort_placements(placements, merger->count);
	for (Size first = 0, end; first < merger->count; first = end)
	{
		int32 rank = placements[first].group;
		int32 group = sequence ? sequence->by_rank[rank] : rank;

		if (first > 0 && sequence != NULL && nodes->count > 0 &&
			sequence->run[rank] == sequence->run[placements[first - 1].group])
			hand_out(merger, nodes->nodes, nodes->count, group, true);
		else
			nodes->count = 0;
		for (end = first; end < merger->count && placements[end].group == rank; end++)
			if (placements[end].node >= 0)
				nodeset_add(nodes, placements[end].node);
		nodeset_sort(nodes);
		hand_out(merger, nodes->nodes, nodes->count, group, false);
	}
}

static void
end_fact(Merger *merger)
{
	const Placement *only = merger->placements;

	if (merger->count == 1)
		hand_out(merger, &only->node, only->node >= 0, only->group, false);
	else if (merger->count > 1)
		hand_out_groups(merger);
	merger->count = 0;
	key_list_clear(&merger->id);
}

/* Repeats are dropped first, so that a fact's memory follows its nodes and not its rows. */
static pg_noinline void
make_room(Merger *merger, int32 more)
{
	Placement *placements = merger->placements;
	Size kept = 0;

	sort_placements(placements, merger->count);
	for (Size i = 0; i < merger->count; i++)
		if (kept == 0 || placements[i].group != placements[kept - 1].group ||
			placements[i].node != placements[kept - 1].node)
			placements[kept++] = placements[i];
	merger->count = kept;
	reserve_array(merger->placements, merger->capacity, 2 * kept + more);
}

static pg_noinline void
keep_link(Merger *merger, const KeyedRow *row)
{
	merger->link.count = 0;
	for (int32 i = 0; i < row->node_count; i++)
		nodeset_add(&merger->link, row->nodes[i]);
}

static void
take_row(const KeyedRow *row, bool is_only, void *argument)
{
	Merger *merger = argument;
	int32 node_count;

	if (row == NULL)
	{
		end_fact(merger);
		return;
	}

	if (is_only && row->node_count > 0 && row->nodes[0] >= 0)
	{
		merger->how.handler(
			&(Fact){.nodes = row->nodes, .node_count = row->node_count, .group = row->group}, false,
			row->key, row->value, &merger->link, merger->how.argument);
		return;
	}

	if (merger->id.count > 0)
		check_same_value(merger, row);
	else
	{
		key_list_add(&merger->id, row->key);
		keep_value(merger, row->value);
	}
	node_count = row->node_count;
	if (node_count > 0 && row->nodes[0] < 0)
	{
		if (merger->needs_link)
			keep_link(merger, row);
		node_count = 1;
	}
	if (unlikely(merger->count + node_count > merger->capacity))
		make_room(merger, node_count);
	for (int32 i = 0; i < node_count; i++)
		merger->placements[merger->count++] = (Placement){row->group, row->nodes[i]};
	if (is_only)
		end_fact(merger);
}

void
merge_fact_rows(Sorter *rows, const FactMerging *merging)
{
	Merger merger = {*merging, .needs_link = true};

	key_list_init(&merger.id, merging->keys);
	key_list_init(&merger.value, merging->values);
	reserve_array(merger.placements, merger.capacity, MIN_PLACEMENTS);
	sorter_drain(rows, "merging rows by fact_id", take_row, &merger);
}
