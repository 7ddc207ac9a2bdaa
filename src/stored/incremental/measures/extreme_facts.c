/* Goes from a node's stored id to its key, from there to its link_to, and on to the facts. */
#include "postgres.h"

#include "catalog/pg_type_d.h"
#include "miscadmin.h"

#include "argument/fact_value.h"
#include "argument/key_sql.h"
#include "argument/keytype.h"
#include "fold/fold.h"
#include "hierarchy/key_walk.h"
#include "pg/quote.h"
#include "pg/strings.h"
#include "stored/incremental/changes/index_need.h"
#include "stored/incremental/measures/concerned_facts.h"
#include "stored/incremental/measures/extreme_facts.h"
#include "stored/incremental/nodes/derived_nodes.h"
#include "stored/incremental/nodes/stored_nodes.h"

typedef struct FactFinder
{
	ExtremeRows *rows;
	const Shape *shape;
	const Measure *measure;
	const RowStore *wanted;
	List *identity; /* of SqlExpr that tell facts apart */
	List *lookups;	/* that the query makes */
	KeyList probe;
} FactFinder;

static List *
numbered_columns(const char *name, int count)
{
	List *columns = NIL;

	for (int i = 0; i < count; i++)
		columns = lappend(columns, psprintf("hierroll_%s_%d", name, i));
	return columns;
}

/* `keys` has `kept` columns and then a key. This gives those, and some of each row found. */
static char *
follow_keys(FactFinder *finder, const char *keys, int kept, KeyLookup *lookup, const char *columns)
{
	const char *carried = join_strings(numbered_columns("kept", kept), ", ");
	List *parts = numbered_columns("part", list_length(lookup->key));

	finder->lookups = lappend(finder->lookups, lookup);
	return psprintf("SELECT %1$s, hierroll_found.* FROM (%2$s) hierroll_keys (%1$s, %3$s), %4$s",
					carried, keys, join_strings(parts, ", "),
					key_lookup_join(lookup, columns, parts, rowstore_count(finder->wanted)));
}

/* A query for each wanted node's id and key. Only the node table has a composite one's parts. */
static char *
node_keys_sql(const FactFinder *finder)
{
	const RefreshPlan *plan = finder->rows->plan;
	const char *ids =
		psprintf("(SELECT DISTINCT c0 FROM %s) hierroll_ids (hierroll_id)", finder->wanted->name);

	if (list_length(finder->shape->id) == 1)
		return psprintf("SELECT hierroll_id, %s FROM %s",
						shape_key_of_id_sql(finder->shape, "hierroll_id"), ids);
	return psprintf(
		"SELECT hierroll_id, stored.* FROM %s, LATERAL (%s OFFSET 0) stored", ids,
		stored_keys_sql(plan, quote_equality("node_id", "hierroll_ids.hierroll_id", TEXTOID)));
}

/* A query for a node's id, the groups, the identity and the value of each fact of the nth link. */
static char *
linked_facts_sql(FactFinder *finder, int nth)
{
	const Measure *measure = finder->measure;
	const List *link_to = list_nth(measure->link_to, nth);
	const char *value = value_as_numeric_sql(measure->value, measure->value->sql);
	const char *counted = measure->timing ? psprintf("CASE WHEN %s IS NOT NULL THEN %s END",
													 measure->timing->fact_time->sql, value)
										  : value;
	List *described = list_concat_copy(measure->groups, finder->identity);
	const char *keys = node_keys_sql(finder);

	if (!link_names_id(finder->shape, measure, nth))
	{
		KeyLookup *by_id = palloc(sizeof(KeyLookup));

		*by_id = nodes_by_id(finder->shape);
		keys = follow_keys(finder, keys, 1, by_id, collated_key_sql(link_to));
	}
	if (measure->fact_id == NIL || measure->scale != ANY_SCALE)
		return follow_keys(finder, keys, 1, facts_by_link(measure, nth),
						   psprintf("%s, %s", collated_key_sql(described), counted));

	/* A fact has as many decimals as any of its rows, wherever that is linked. */
	keys = follow_keys(finder, keys, 1, facts_by_link(measure, nth),
					   collated_key_sql(list_concat_copy(described, measure->fact_id)));
	return follow_keys(finder, keys, 1 + list_length(described),
					   facts_by_key(measure, measure->fact_id), counted);
}

static List *
fact_identity(const Measure *measure)
{
	static SqlExpr table = {.sql = "tableoid", .type = OIDOID};
	static SqlExpr row = {.sql = "ctid", .type = TIDOID};

	return measure->fact_id ? measure->fact_id : list_make2(&table, &row);
}

static void
take_fact(TupleTableSlot *slot, void *argument)
{
	FactFinder *finder = argument;
	int identity = 1 + list_length(finder->measure->groups);
	int value = slot->tts_nvalid - 1;
	ExtremeRow *row = extreme_row_find(finder->rows, slot->tts_values, slot->tts_isnull);
	OwnFact *fact;

	/* A row of another group, which was not asked for, is read again if it ever is. */
	if (row == NULL || !row->is_being_read || slot->tts_isnull[value])
		return;
	fact = palloc(sizeof(OwnFact));
	fact->value = extreme_at(slot, value);
	key_list_clear(&finder->probe);
	key_list_add_values(&finder->probe, slot->tts_values + identity, slot->tts_isnull + identity);
	keymap_intern(finder->rows->facts, &finder->probe, &fact->number);
	row->facts = lappend(row->facts, fact);
	job_check_memory_often(list_length(row->facts));
}

static int
compare_facts(const void *a, const void *b, void *rows)
{
	Numeric left = ((const OwnFact *) lfirst((const ListCell *) a))->value;
	Numeric right = ((const OwnFact *) lfirst((const ListCell *) b))->value;

	return extreme_beats(rows, right, left) - extreme_beats(rows, left, right);
}

static void
read_facts(ExtremeRows *rows, const List *unread)
{
	const Measure *measure = rows->delta->state->shown->measure;
	FactFinder finder = {rows, rows->plan->stored->shape, measure, extreme_rows_offer(rows, unread),
						 fact_identity(measure)};
	List *queries = NIL;

	for (int nth = 0; nth < list_length(measure->links); nth++)
		queries = lappend(queries, linked_facts_sql(&finder, nth));
	if (rows->facts == NULL)
	{
		rows->facts = keymap_create(layout_for_keys(finder.identity, true));
		rows->obstacle =
			links_hide_added_nodes(finder.shape, measure)
				? ADDED_NODE_IS_HIDDEN
				: large_lookups_obstacle(finder.lookups, &rows->changes->missing_indexes);
	}
	key_list_init(&finder.probe, rows->facts->keys.layout);
	extreme_rows_read(rows, join_strings(queries, " UNION ALL "), take_fact, &finder);
}

void
extreme_facts_read(ExtremeRows *rows, const List *wanted)
{
	List *unread = NIL;
	ListCell *cell;

	foreach (cell, wanted)
	{
		ExtremeRow *row = lfirst(cell);

		if (!row->has_facts)
		{
			row->has_facts = row->is_being_read = true;
			unread = lappend(unread, row);
		}
	}
	if (unread == NIL || rows->obstacle != NULL)
		return;
	read_facts(rows, unread);
	foreach (cell, unread)
	{
		ExtremeRow *row = lfirst(cell);

		row->is_being_read = false;
		if (row->facts != NIL)
			qsort_interruptible(row->facts->elements, list_length(row->facts), sizeof(ListCell),
								compare_facts, rows);
	}
}
