/* Chooses a lane for each amount, and puts the lanes together again for each row. */
#include "postgres.h"

#include "common/int.h"
#include "miscadmin.h"
#include "utils/builtins.h"
#include "utils/float.h"

#include "fold/exact_sums.h"

#define RUN_LENGTH 512
#define PIECE_LENGTH 8192

/* Says which cell table the updates that are being received belong to. */
typedef struct Destination
{
	Sums *sums;
	Lane lane;
	TotalsTable table;
	int places;
} Destination;

Sums *
sums_create(const Forest *forest, bool grouped, List **tables)
{
	Sums *sums = palloc0(sizeof(Sums));

	for (Lane lane = 0; lane < LANES; lane++)
		totals_init(&sums->lanes[lane], lane == LANE_WIDE ? CELL_NUMERIC_SUM : CELL_INTEGER_SUM,
					forest, grouped, tables);
	sums->digits_only = true;

	/* Under junctions, a fact is added at more nodes than its own, but at fewer than 2^31. */
	sums->max_magnitude = forest->parents != NULL ? MAX_MAGNITUDE : (int128) 1 << 125;
	return sums;
}

static inline CellTable *
linked_digits(const Sums *sums)
{
	return sums->lanes[LANE_DIGITS].tables[CELLS_LINKED];
}

static pg_noinline void
flush_queue(Sums *sums)
{
	WordQueue *queue = &sums->for_narrow;

	for (int i = 0; i < queue->count; i++)
	{
		int64 *narrow = word_queue_target(queue, i, sums->narrow);
		int64 sum;

		if (likely(!pg_add_s64_overflow(*narrow, queue->words[i], &sum)))
			*narrow = sum;
		else
			cell_table_update_integer(linked_digits(sums), 0, queue->nodes[i], queue->words[i]);
	}
	queue->count = 0;
}

static void
drain_narrow(Sums *sums)
{
	Cell *cells;

	flush_queue(sums);
	if (sums->narrow == NULL || sums->magnitude == 0)
		return;
	cells = cell_table_cells(linked_digits(sums));
	for (int32 node = 0; node < linked_digits(sums)->node_count; node++)
	{
		cells[node].integer += sums->narrow[node];
		sums->narrow[node] = 0;
	}
}

void
sums_flush(Sums *sums)
{
	drain_narrow(sums);
	if (sums->narrow != NULL)
		pfree(sums->narrow);
	sums->narrow = NULL;
}

static inline bool
fits_with_more_places(int128 magnitude, int more_places, int128 limit)
{
	uint128 product;

	return !__builtin_mul_overflow((uint128) magnitude, (uint128) place_values[more_places],
								   &product) &&
		   product < limit;
}

/* Brings the amount and the sums to the same places, if the result has room. */
static bool
make_room(Sums *sums, const Amount *amount, int32 node_count, int128 *digits)
{
	if (amount->places > sums->places)
	{
		int more = amount->places - sums->places;

		if (!fits_with_more_places(sums->magnitude, more, sums->max_magnitude))
			return false;
		drain_narrow(sums);
		totals_flush(&sums->lanes[LANE_DIGITS]);
		for (int i = 0; i < TOTALS_TABLES; i++)
			cell_table_multiply(sums->lanes[LANE_DIGITS].tables[i], place_values[more]);
		sums->magnitude *= place_values[more];
		sums->places = amount->places;
	}

	if (!fits_with_more_places(magnitude_of(amount->digits), sums->places - amount->places,
							   MAX_MAGNITUDE))
		return false;
	*digits = amount->digits * place_values[sums->places - amount->places];
	return sums_admit(sums, *digits, node_count);
}

/* Picks the amount's lane. The caller clears the cell. */
static Lane
choose_lane(Sums *sums, const Amount *amount, int32 node_count, Cell *cell)
{
	if (amount->wide == NULL && make_room(sums, amount, node_count, &cell->integer))
		return LANE_DIGITS;

	sums->digits_only = false;
	cell->integer = 1;
	if (amount->wide != NULL && numeric_is_nan(amount->wide))
		return LANE_NAN;
	if (amount->wide != NULL && numeric_is_inf(amount->wide))
		return DatumGetFloat8(DirectFunctionCall1(numeric_float8, NumericGetDatum(amount->wide))) >
					   0
				   ? LANE_PLUS_INFINITY
				   : LANE_MINUS_INFINITY;

	*cell = cell_borrowing(amount->wide ? numeric_copy(amount->wide) : amount_to_numeric(amount));
	return LANE_WIDE;
}

void
sums_add_slowly(Sums *sums, Lineage *lineage, const Fact *fact, const Amount *amount)
{
	Cell cell;
	Lane lane = choose_lane(sums, amount, fact->node_count, &cell);

	totals_add(&sums->lanes[lane], lineage, fact, &cell);
	if (lane == LANE_WIDE)
		cell_clear(CELL_NUMERIC_SUM, &cell);
}

void
sums_take_back(Sums *sums, int32 group, int32 node, const Amount *amount)
{
	CellTable *totals = sums->lanes[LANE_DIGITS].tables[CELLS_TOTAL];
	Cell cell;
	Cell negated;

	if (likely(amount_digits_at(amount, sums->places, &cell.integer) &&
			   sums_admit(sums, cell.integer, 1)))
	{
		cell_table_update_integer(totals, group, node, -cell.integer);
		return;
	}
	totals = sums->lanes[choose_lane(sums, amount, 1, &cell)].tables[CELLS_TOTAL];
	negated = cell_negated(totals->kind, &cell);
	cell_table_update(totals, group, node, &negated);
	cell_clear(totals->kind, &cell);
	cell_clear(totals->kind, &negated);
}

static void
need_narrow(Sums *sums)
{
	if (sums->narrow == NULL)
		sums->narrow = new_zeroed_array(int64, linked_digits(sums)->node_count);
}

static inline void
add_narrowly(Sums *sums, int32 node, int128 digits)
{
	if (unlikely(!fits_int64(digits)))
		cell_table_update_integer(linked_digits(sums), 0, node, digits);
	else if (word_queue_add(&sums->for_narrow, node, digits))
		flush_queue(sums);
}

/* Adds a fact at its first node and returns true, or else adds it in full by the general way. */
static pg_attribute_always_inline bool
add_at_first_node(Sums *sums, Lineage *lineage, const Fact *fact, const Amount *amount,
				  int32 most_nodes)
{
	int128 digits;

	if (unlikely(fact->node_count > most_nodes))
		sums_add(sums, lineage, fact, amount);
	else if (likely(amount_digits_at(amount, sums->places, &digits) &&
					sums_admit(sums, digits, fact->node_count)))
	{
		add_narrowly(sums, fact->nodes[0], digits);
		return true;
	}
	else
		sums_add_slowly(sums, lineage, fact, amount);
	return false;
}

/* The sums may have gained places since the fact was admitted, but then they had room for that. */
static inline void
add_at_second_node(Sums *sums, const Lineage *lineage, const Fact *fact, const Amount *amount)
{
	int128 digits = amount->digits * place_values[sums->places - amount->places];
	int32 meeting = lineage_meet(lineage, fact->nodes[0], fact->nodes[1]);

	add_narrowly(sums, fact->nodes[1], digits);
	if (meeting != NO_NODE)
		cell_table_update_integer(sums->lanes[LANE_DIGITS].tables[CELLS_TOTAL], 0, meeting,
								  -digits);
}

static inline const Amount *
summand(const Fact *fact, bool counting, Amount *scratch)
{
	if (!counting)
		return &fact->amount;
	*scratch = (Amount){fact->count};
	return scratch;
}

/* Facts have one node or two at random, so second nodes get a loop of their own. */
static pg_attribute_always_inline void
add_run(Sums *sums, Lineage *lineage, const Fact *facts, int count, bool counting)
{
	int32 most_nodes = lineage != NULL && lineage->junction == NULL ? 2 : 1;
	const Fact *pairs[RUN_LENGTH];
	int pair_count = 0;
	Amount scratch;

	for (const Fact *fact = facts; fact < facts + count; fact++)
	{
		pairs[pair_count] = fact;
		if (add_at_first_node(sums, lineage, fact, summand(fact, counting, &scratch), most_nodes))
			pair_count += fact->node_count - 1;
	}
	for (int i = 0; i < pair_count; i++)
		add_at_second_node(sums, lineage, pairs[i], summand(pairs[i], counting, &scratch));
}

/*
 * Adds facts for as long as each has one node, and digits that fit an int64 at the sums' places,
 * as nearly all have under one link. Returns how many it has added.
 */
static pg_attribute_always_inline int
add_usual(Sums *sums, const Fact *facts, int count, bool counting)
{
	int places = sums->places;
	uint128 magnitude = 0;
	Amount scratch;
	int added = 0;

	if (sums->max_magnitude - sums->magnitude <= (int128) count << 63)
		return 0;
	for (const Fact *fact = facts; added < count; added++, fact++)
	{
		const Amount *amount = summand(fact, counting, &scratch);
		int64 digits = amount->digits;

		if (fact->node_count != 1 || amount->wide != NULL || digits != amount->digits)
			break;
		if (unlikely(amount->places != places) &&
			((uint32) (places - amount->places) > INT64_PLACES ||
			 pg_mul_s64_overflow(digits, place_values[places - amount->places], &digits)))
			break;
		magnitude += digits < 0 ? -(uint64) digits : (uint64) digits;
		if (word_queue_add(&sums->for_narrow, fact->nodes[0], digits))
			flush_queue(sums);
	}
	sums->magnitude += magnitude;
	return added;
}

static pg_attribute_always_inline void
add_facts(Sums *sums, Lineage *lineage, const Fact *facts, int count, bool counting)
{
	if (linked_digits(sums)->grouped)
	{
		Amount scratch;

		for (const Fact *fact = facts; fact < facts + count; fact++)
			sums_add(sums, lineage, fact, summand(fact, counting, &scratch));
		return;
	}
	need_narrow(sums);
	for (int first = add_usual(sums, facts, count, counting); first < count; first += RUN_LENGTH)
		add_run(sums, lineage, facts + first, Min(RUN_LENGTH, count - first), counting);
}

void
sums_add_amounts(Sums *sums, Lineage *lineage, const Fact *facts, int count)
{
	add_facts(sums, lineage, facts, count, false);
}

void
sums_add_counts(Sums *sums, Lineage *lineage, const Fact *facts, int count)
{
	add_facts(sums, lineage, facts, count, true);
}

void
sums_sweep(Sums *sums, Lineage *lineage, const Slice *slice)
{
	Assert(sums->narrow == NULL);
	for (Lane lane = 0; lane < LANES; lane++)
		totals_sweep(&sums->lanes[lane], lineage, slice);
}

static inline void
lane_integers(const Totals *lane, int32 node, int128 *values)
{
	values[OWN_FACTS] = cell_table_cell(lane->tables[CELLS_LINKED], node)->integer +
						cell_table_cell(lane->tables[CELLS_OWN], node)->integer;
	values[ALL_FACTS] = cell_table_cell(lane->tables[CELLS_TOTAL], node)->integer;
	values[CHILD_FACTS] = values[ALL_FACTS] - values[OWN_FACTS];
}

void
sums_integers(const Sums *sums, int32 node, int128 *values)
{
	lane_integers(&sums->lanes[LANE_DIGITS], node, values);
}

static void
add_wide_lane(const Totals *lane, int32 node, int scale, Numeric *values)
{
	for (TotalsTable table = 0; table < TOTALS_TABLES; table++)
	{
		Numeric part = cell_to_numeric(cell_table_cell(lane->tables[table], node));
		FactSet set = table == CELLS_TOTAL ? ALL_FACTS : OWN_FACTS;

		if (part != NULL)
			values[set] = numeric_add_opt_error(values[set], part, NULL);
	}
	values[CHILD_FACTS] = numeric_sub_opt_error(values[ALL_FACTS], values[OWN_FACTS], NULL);

	/* A received part may be shown with more zeros than any fact had. */
	for (FactSet set = 0; set < FACT_SETS; set++)
		if (numeric_shown_scale(values[set]) > scale)
			values[set] = numeric_with_scale(values[set], scale);
}

static void
apply_special_lanes(const Sums *sums, int32 node, Numeric *values)
{
	int128 nans[FACT_SETS];
	int128 plus[FACT_SETS];
	int128 minus[FACT_SETS];

	lane_integers(&sums->lanes[LANE_NAN], node, nans);
	lane_integers(&sums->lanes[LANE_PLUS_INFINITY], node, plus);
	lane_integers(&sums->lanes[LANE_MINUS_INFINITY], node, minus);
	for (FactSet set = 0; set < FACT_SETS; set++)
	{
		double special = plus[set] > 0 ? get_float8_infinity() : -get_float8_infinity();

		if (nans[set] > 0 || (plus[set] > 0 && minus[set] > 0))
			special = get_float8_nan();
		if (nans[set] > 0 || plus[set] > 0 || minus[set] > 0)
			values[set] =
				DatumGetNumeric(DirectFunctionCall1(float8_numeric, Float8GetDatum(special)));
	}
}

void
sums_values(const Sums *sums, int32 node, int scale, Numeric *values)
{
	int128 digits[FACT_SETS];

	sums_integers(sums, node, digits);
	values[OWN_FACTS] = numeric_from_digits(digits[OWN_FACTS], sums->places, scale);
	values[CHILD_FACTS] = numeric_from_digits(digits[CHILD_FACTS], sums->places, scale);
	values[ALL_FACTS] = digits[CHILD_FACTS] == 0
							? values[OWN_FACTS]
							: numeric_from_digits(digits[ALL_FACTS], sums->places, scale);
	if (sums->digits_only)
		return;
	add_wide_lane(&sums->lanes[LANE_WIDE], node, scale, values);
	apply_special_lanes(sums, node, values);
}

void
sums_send(Sums *sums, Spool *spool)
{
	flush_queue(sums);
	spool_write(spool, &sums->places, sizeof(sums->places));
	spool_write_array(spool, sums->narrow, sums->narrow ? linked_digits(sums)->node_count : 0,
					  sizeof(int64));
	for (Lane lane = 0; lane < LANES; lane++)
	{
		totals_flush(&sums->lanes[lane]);
		for (TotalsTable table = 0; table < TOTALS_TABLES; table++)
			cell_table_send(sums->lanes[lane].tables[table], spool);
	}
}

static void
receive_update(const CellUpdate *update, void *argument)
{
	const Destination *to = argument;
	Lane lane = to->lane;
	Cell cell = update->value;

	/* The sender's digits may have other places than ours, and may not fit. */
	if (to->lane != LANE_DIGITS)
		to->sums->digits_only = false;
	else if (to->places != to->sums->places || !sums_admit(to->sums, cell.integer, 1))
		lane = choose_lane(to->sums, &(Amount){cell.integer, NULL, to->places, to->places * 4}, 1,
						   &cell);

	cell_table_update(to->sums->lanes[lane].tables[to->table], update->group, update->node, &cell);
	if (lane != to->lane)
		cell_clear(CELL_NUMERIC_SUM, &cell);
}

/* The sums come in pieces, since a copy of them all would cost more to allocate than to add. */
static void
receive_narrow(Sums *sums, Spool *spool, int places)
{
	int64 *piece = new_array(int64, Min(PIECE_LENGTH, linked_digits(sums)->node_count));
	Size count;

	spool_read(spool, &count, sizeof(count));
	if (count > 0)
		need_narrow(sums);
	for (int32 node = 0; node < count; node++)
	{
		int64 digits;
		int64 sum;

		if (node % PIECE_LENGTH == 0)
			spool_read(spool, piece, Min(PIECE_LENGTH, count - node) * sizeof(int64));
		digits = piece[node % PIECE_LENGTH];
		if (places == sums->places && !pg_add_s64_overflow(sums->narrow[node], digits, &sum) &&
			sums_admit(sums, digits, 1))
			sums->narrow[node] = sum;
		else
			add_at_first_node(sums, NULL, &(Fact){.nodes = &(int32){node}, .node_count = 1},
							  &(Amount){digits, NULL, places, places * 4}, 1);
	}
	pfree(piece);
}

void
sums_receive(Sums *sums, Spool *spool, const int32 *groups)
{
	Destination to = {sums};

	spool_read(spool, &to.places, sizeof(to.places));
	receive_narrow(sums, spool, to.places);
	for (to.lane = 0; to.lane < LANES; to.lane++)
		for (to.table = 0; to.table < TOTALS_TABLES; to.table++)
			cell_table_receive(sums->lanes[to.lane].tables[to.table]->kind, spool, groups,
							   receive_update, &to);
}
