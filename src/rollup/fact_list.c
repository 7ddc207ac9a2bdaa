/*
 * Links each batch of rows at once, while their columns can still be read. A worker keeps the rows
 * that are wanted, and its leader hands them on when the scan is over.
 */
#include "postgres.h"

#include "catalog/pg_type_d.h"
#include "executor/tuptable.h"
#include "miscadmin.h"
#include "utils/memutils.h"

#include "argument/local_copy.h"
#include "hierarchy/link_rows.h"
#include "rollup/fact_list.h"
#include "rollup/scan.h"

/* A kept row has these after the request's columns. */
enum
{
	KEPT_BUCKET,
	KEPT_NODE,
	KEPT_EXTRA_COLUMNS
};

/* It holds no pointers, because a parallel worker gets a copy. */
typedef struct ListPlan
{
	int width; /* of the request's columns, which the links follow */
	int buckets;
	int32 preferred_node;
} ListPlan;

typedef struct FactList
{
	ListPlan plan;
	Oid *types; /* of the request's columns */
	Linker *linker;
	BucketRule rule;
	Routing *routing; /* NULL unless the facts have times or counterparties */
	MemoryContext scratch;
	ListedFactHandler handler;
	void *argument;
	Fact batch[FACT_BATCH];

	/* Only a worker has these. */
	RowStore *kept;
	Datum *values;
	bool *nulls;
} FactList;

static int32
node_to_show(const FactList *list, const Fact *fact)
{
	for (int32 i = 1; i < fact->node_count; i++)
		if (fact->nodes[i] == list->plan.preferred_node)
			return fact->nodes[i];
	return fact->node_count > 0 ? fact->nodes[0] : NO_NODE;
}

/* Returns false if the fact whose way the router has does not count for the preferred node. */
static bool
follow_to_preferred_node(const FactList *list, ListedFact *listed)
{
	Router *router = list->routing->router;
	int32 place = router_place(router, list->plan.preferred_node);
	MemoryContext caller = MemoryContextSwitchTo(list->scratch);

	listed->factor = router_amount_at(router, place);
	MemoryContextSwitchTo(caller);
	listed->node = NO_NODE;
	for (int32 i = 0; i < router->own_count; i++)
		if (router->postings[i].place == place)
			listed->node = list->plan.preferred_node;
	return listed->factor != NULL;
}

static void
list_routed_rows(FactList *list, const RowBatch *rows, int count)
{
	Routing *routing = list->routing;
	LinkedBatch batch = {list->linker, list->batch, NULL, count};
	bool follows = routing->router != NULL && list->plan.preferred_node != NO_NODE;

	for (int row = 0; row < count; row++)
	{
		routing_take_row(routing, row, batch_values(rows, row), batch_nulls(rows, row));
		list->batch[row].group = 0;
	}
	routing_resolve(routing, batch, true);
	for (int row = 0; row < count; row++)
	{
		ListedFact listed = {batch_values(rows, row), batch_nulls(rows, row),
							 .node = node_to_show(list, &list->batch[row])};
		bool has_way;

		if (routing->is_settled[row])
			continue;
		listed.bucket = routing_judge(routing, &list->rule, batch, row, &has_way);
		if ((list->plan.buckets & BUCKET_BIT(listed.bucket)) &&
			(!follows || (has_way && follow_to_preferred_node(list, &listed))))
			list->handler(&listed, list->argument);
	}
	MemoryContextReset(list->scratch);
}

static void
take_rows(void *state, const RowBatch *rows)
{
	FactList *list = state;

	for (int start = 0, count; start < rows->count; start += count)
	{
		RowBatch rest = batch_part(rows, start, rows->count - start);

		count = linker_add_rows(list->linker, 0, &rest);
		linker_resolve(list->linker, list->batch, count);
		if (list->routing != NULL)
		{
			list_routed_rows(list, &rest, count);
			continue;
		}
		for (int row = 0; row < count; row++)
		{
			const Fact *fact = &list->batch[row];
			Bucket bucket = bucket_of(&list->rule, list->linker, row, fact);

			if (list->plan.buckets & BUCKET_BIT(bucket))
				list->handler(&(ListedFact){batch_values(&rest, row), batch_nulls(&rest, row),
											bucket, node_to_show(list, fact)},
							  list->argument);
		}
	}
}

static TupleDesc
kept_columns(const FactList *list)
{
	int width = list->plan.width;
	TupleDesc columns = CreateTemplateTupleDesc(width + KEPT_EXTRA_COLUMNS);

	for (int i = 0; i < columns->natts; i++)
		TupleDescInitEntry(columns, i + 1, NULL, i < width ? list->types[i] : INT4OID, -1, 0);
	return columns;
}

static void
keep_for_leader(const ListedFact *fact, void *state)
{
	FactList *list = state;
	int width = list->plan.width;

	memcpy(list->values, fact->values, width * sizeof(Datum));
	memcpy(list->nulls, fact->nulls, width * sizeof(bool));
	list->values[width + KEPT_BUCKET] = Int32GetDatum(fact->bucket);
	list->values[width + KEPT_NODE] = Int32GetDatum(fact->node);
	rowstore_add(list->kept, list->values, list->nulls);
}

static void
send_list(void *state, Spool *spool)
{
	const FactList *list = state;
	List *known_indexes = NIL;

	spool_write(spool, &list->plan, sizeof(ListPlan));
	spool_write_array(spool, list->types, list->plan.width, sizeof(Oid));
	linker_send(list->linker, spool, &known_indexes);
	bucket_rule_send(&list->rule, spool);
}

static void *
receive_list(Spool *spool)
{
	FactList *list = palloc0(sizeof(FactList));
	List *known_indexes = NIL;

	spool_read(spool, &list->plan, sizeof(ListPlan));
	list->types = spool_read_array(spool, NULL, sizeof(Oid));
	list->linker = linker_receive(spool, &known_indexes);
	linker_place(list->linker, list->plan.width);
	list->rule = bucket_rule_receive(spool);
	list->handler = keep_for_leader;
	list->argument = list;
	list->kept = rowstore_create(NULL, kept_columns(list), 1);
	list->values = palloc(list->kept->columns->natts * sizeof(Datum));
	list->nulls = palloc0(list->kept->columns->natts * sizeof(bool));
	return list;
}

/* An empty row ends them. */
static void
send_rows(void *state, Spool *spool)
{
	FactList *list = state;
	TupleTableSlot *row;

	rowstore_rewind(list->kept);
	while ((row = rowstore_next(list->kept)) != NULL)
	{
		MinimalTuple tuple = ExecFetchSlotMinimalTuple(row, NULL);

		spool_write_array(spool, tuple, tuple->t_len, 1);
	}
	spool_write_array(spool, NULL, 0, 1);
	rowstore_end(list->kept);
}

static void
merge_rows(void *state, Spool *spool)
{
	const FactList *list = state;
	TupleTableSlot *row = MakeSingleTupleTableSlot(kept_columns(list), &TTSOpsMinimalTuple);
	const Datum *extra = row->tts_values + list->plan.width;
	MinimalTuple tuple;

	while ((tuple = spool_read_array(spool, NULL, 1)) != NULL)
	{
		CHECK_FOR_INTERRUPTS();
		slot_getallattrs(ExecStoreMinimalTuple(tuple, row, true));
		list->handler(&(ListedFact){row->tts_values, row->tts_isnull,
									DatumGetInt32(extra[KEPT_BUCKET]),
									DatumGetInt32(extra[KEPT_NODE])},
					  list->argument);
	}
	ExecDropSingleTupleTableSlot(row);
}

extern PGDLLEXPORT const ScanWork hierroll_listing_work;
const ScanWork hierroll_listing_work = {"hierroll_listing_work",
										"reading facts",
										take_rows,
										send_list,
										receive_list,
										send_rows,
										merge_rows};

void
list_facts(const Hierarchy *hierarchy, const Measure *measure, const FactRequest *request,
		   ListedFactHandler handler, void *argument)
{
	FactList *list = palloc0(sizeof(FactList));
	Scope facts = *measure->facts;
	FactScan scan = {.select = list_concat_copy(request->columns, measure_link_parts(measure)),
					 .where = ""};
	LocalCopy copy;

	list->plan =
		(ListPlan){list_length(request->columns), request->buckets, request->preferred_node};
	list->types = palloc(list->plan.width * sizeof(Oid));
	for (int i = 0; i < list->plan.width; i++)
		list->types[i] = ((SqlExpr *) list_nth(request->columns, i))->type;
	list->linker = linker_copy(hierarchy_attachment(hierarchy, measure)->linker);
	linker_place(list->linker, list->plan.width);
	list->rule = bucket_rule_create(hierarchy->forest);
	list->handler = handler;
	list->argument = argument;
	if (measure_needs_routing(measure))
	{
		list->scratch =
			AllocSetContextCreate(CurrentMemoryContext, "hierroll batch", ALLOCSET_DEFAULT_SIZES);
		list->routing = routing_create(hierarchy, measure, routing_select(measure, &scan.select),
									   list->scratch);
		scan.is_local = true;
	}

	if (measure->fact_filter != NULL || request->condition[0] != '\0')
		scan.where =
			psprintf(" WHERE %s%s", measure->fact_filter ? measure->fact_filter->sql : "true",
					 request->condition);
	facts.inputs = request->inputs;
	copy = local_copy_begin(&facts, expression_list_sql(scan.select), scan.where);
	scan.facts = copy.scope;
	fact_scan_run(&scan, hierarchy->forest, &hierroll_listing_work, list);
	local_copy_end(copy);
}
