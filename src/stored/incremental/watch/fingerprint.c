/* Hashes the catalog rows of the watched tables, and finds what rules tracking out. */
#include "postgres.h"

#include "access/htup_details.h"
#include "access/relation.h"
#include "access/xact.h"
#include "catalog/pg_inherits.h"
#include "catalog/pg_trigger.h"
#include "catalog/pg_type_d.h"
#include "commands/trigger.h"
#include "common/hashfn.h"
#include "miscadmin.h"
#include "optimizer/optimizer.h"
#include "utils/acl.h"
#include "utils/builtins.h"
#include "utils/catcache.h"
#include "utils/fmgroids.h"
#include "utils/inval.h"
#include "utils/lsyscache.h"
#include "utils/rel.h"
#include "utils/rls.h"
#include "utils/syscache.h"
#include "utils/typcache.h"

#include "pg/citus.h"
#include "pg/compat.h"
#include "pg/memory.h"
#include "pg/quote.h"
#include "stored/incremental/log/baseline.h"
#include "stored/incremental/watch/fingerprint.h"
#include "stored/incremental/watch/logging_trigger.h"
#include "stored/incremental/watch/trigger_ddl.h"
#include "stored/incremental/watch/used_definitions.h"
#include "stored/sources.h"

/* Each watch has a hash for each of these, so that a refresh can say what changed. */
typedef enum Aspect
{
	ASPECT_PARTITIONS,
	ASPECT_STORAGE,
	ASPECT_COLUMNS,
	ASPECT_TRIGGERS,
	ASPECT_EXPRESSIONS
} Aspect;

static const char *const change_reasons[] = {
	[ASPECT_PARTITIONS] = "%s was rebuilt, or its partitions changed",
	[ASPECT_STORAGE] = "%s was truncated or rewritten",
	[ASPECT_COLUMNS] = "a column of %s was altered",
	[ASPECT_TRIGGERS] = "a trigger on %s was disabled or replaced",
	[ASPECT_EXPRESSIONS] = "a function or constant in an expression on %s changed",
};

/* What is found about one watch, or one measure's expressions, while catalog rows are mixed in. */
typedef struct FingerprintBuilder
{
	const Watch *watch; /* NULL for a measure */
	Oid relid;
	uint64 hashes[lengthof(change_reasons)];
	const char *obstacle;
	List *triggers;
	List *origins;
	Oid lost_on;		/* the first table or partition that lacks an intact trigger */
	bool lost_for_good; /* a refresh may not put them all back */
} FingerprintBuilder;

/* The format has a %s for the table. The first obstacle is the one reported. */
static void
note_obstacle(FingerprintBuilder *builder, const char *format, Oid relid)
{
	if (builder->obstacle == NULL)
		builder->obstacle = psprintf(format, quote_relation(relid));
}

static void
mix(FingerprintBuilder *builder, Aspect aspect, const void *bytes, int length)
{
	builder->hashes[aspect] = hash_bytes_extended(bytes, length, builder->hashes[aspect]);
}

/* Two versions of a row differ in their transaction or, within one, in their place. */
static void
mix_row_version(FingerprintBuilder *builder, Aspect aspect, HeapTuple row)
{
	TransactionId xmin = HeapTupleHeaderGetRawXmin(row->t_data);

	mix(builder, aspect, &xmin, sizeof(xmin));
	mix(builder, aspect, &row->t_self, sizeof(row->t_self));
}

static void
add_enum(FingerprintBuilder *builder, Aspect aspect, Oid type)
{
	CatCList *labels = SearchSysCacheList1(ENUMTYPOIDNAME, ObjectIdGetDatum(type));

	for (int i = 0; i < labels->n_members; i++)
		mix_row_version(builder, aspect, &labels->members[i]->tuple);
	ReleaseSysCacheList(labels);
}

/* Mixes in the parts of a type that can be altered, and that show in the text of its values. */
static void
add_type(FingerprintBuilder *builder, Aspect aspect, Oid type)
{
	check_stack_depth();
	type = getBaseType(type);
	if (type_is_enum(type))
		add_enum(builder, aspect, type);
	else if (type_is_array(type))
		add_type(builder, aspect, get_element_type(type));
	else if (type_is_rowtype(type))
	{
		TupleDesc fields = lookup_rowtype_tupdesc_copy(type, -1);

		for (int i = 0; i < fields->natts; i++)
			if (!TupleDescAttr(fields, i)->attisdropped)
			{
				mix(builder, aspect, &i, sizeof(i));
				add_type(builder, aspect, TupleDescAttr(fields, i)->atttypid);
			}
	}
}

static void
add_column(FingerprintBuilder *builder, Oid relid, const char *name)
{
	HeapTuple row = SearchSysCacheAttName(relid, name);
	Form_pg_attribute column = (Form_pg_attribute) GETSTRUCT(row);

	mix_row_version(builder, ASPECT_COLUMNS, row);
	add_type(builder, ASPECT_COLUMNS, column->atttypid);
	if (column->attgenerated != '\0' && column->attgenerated != ATTRIBUTE_GENERATED_STORED)
		note_obstacle(builder, "an expression on %s uses a virtual column", relid);
	ReleaseSysCache(row);
}

static bool
is_new_in_transaction(Oid relid)
{
	HeapTuple row = SearchSysCache1(RELOID, ObjectIdGetDatum(relid));
	bool is_new = TransactionIdIsCurrentTransactionId(HeapTupleHeaderGetRawXmin(row->t_data));

	ReleaseSysCache(row);
	return is_new;
}

/*
 * A refresh does not undo a DISABLE TRIGGER. Nor does it write to a table that merely has the name
 * and the columns of a state table.
 */
static void
note_lost_trigger(FingerprintBuilder *builder, Oid relid)
{
	const Watch *watch = builder->watch;

	if (!OidIsValid(builder->lost_on))
		builder->lost_on = relid;
	builder->lost_for_good |= watch->role == WATCH_STATE_TABLE || watch_is_disabled(watch, relid) ||
							  !owns_relation(watch->relid, GetUserId());
}

static void
add_trigger(FingerprintBuilder *builder, Oid relid)
{
	WatchTrigger *found = palloc(sizeof(WatchTrigger));
	HeapTuple row;

	*found = (WatchTrigger){watch_find_trigger(builder->watch, relid), builder->watch};
	if (!OidIsValid(found->trigger))
	{
		/*
		 * A partition added later lacks the TRUNCATE trigger. Its storage gives a truncation away,
		 * unless that storage is new in the same transaction, and so is emptied in place. Where the
		 * table's own trigger is lost, every partition will get one along with it.
		 */
		if (builder->watch->role != WATCH_TRUNCATE || relid == builder->watch->relid)
			note_lost_trigger(builder, relid);
		else if (is_new_in_transaction(relid) && !OidIsValid(builder->lost_on))
			note_obstacle(builder, "partition %s was created or altered in this transaction",
						  relid);
		return;
	}
	if (relid != builder->watch->relid) /* attaching it again gives it a new trigger */
		mix(builder, ASPECT_PARTITIONS, &found->trigger, sizeof(Oid));
	builder->triggers = lappend(builder->triggers, found);

	row = trigger_catalog_row(found->trigger);
	mix_row_version(builder, ASPECT_TRIGGERS, row);
	if (!OidIsValid(((Form_pg_trigger) GETSTRUCT(row))->tgparentid))
		builder->origins = lappend_oid(builder->origins, found->trigger);
}

/*
 * Rows whose triggers are still queued would be read now and logged later. That takes a statement
 * in progress: one that has the table open, or one whose foreign keys cascaded to it and whose
 * triggers are now firing. Otherwise only deferred triggers, which are not ours, can be queued.
 */
static bool
has_unlogged_writes(Relation relation)
{
	return (relation->rd_refcnt > 1 || DatumGetInt32(OidFunctionCall0(F_PG_TRIGGER_DEPTH)) > 0) &&
		   AfterTriggerPendingOnRel(RelationGetRelid(relation));
}

static void
add_relation(FingerprintBuilder *builder, Oid relid)
{
	Relation relation = relation_open(relid, NoLock);
	ListCell *cell;

	if (!relation_can_be_watched(relation))
		note_obstacle(builder, "%s is not an ordinary table", relid);
	else if (is_citus_table(relid))
		note_obstacle(builder, "%s is a Citus table, whose rows can change on other servers",
					  relid);
	else if (relid != builder->watch->relid && !relation->rd_rel->relispartition)
		note_obstacle(builder, "%s has inheritance children", builder->watch->relid);
	else if (!RelationIsPermanent(relation))
		note_obstacle(builder, "%s is unlogged, so a crash empties it", relid);
	else if (relid == builder->relid && watch_is_on_source(builder->watch) &&
			 check_enable_rls(relid, InvalidOid, true) == RLS_ENABLED)
		note_obstacle(builder, "row-level security on %s applies to the hierarchy's owner", relid);

	if (has_unlogged_writes(relation))
		note_obstacle(builder, "the refresh was called by a statement that is writing to %s",
					  relid);

	if (builder->obstacle == NULL)
	{
		mix(builder, ASPECT_PARTITIONS, &relid, sizeof(relid));
		mix(builder, ASPECT_STORAGE, &relation->rd_rel->relfilenode, sizeof(Oid));
		foreach (cell, builder->watch->columns)
			add_column(builder, relid, lfirst(cell));
		add_trigger(builder, relid);
	}
	relation_close(relation, NoLock);
}

static void
add_tree(FingerprintBuilder *builder, Node *expression)
{
	const char *tree = nodeToString(expression);

	if (contain_mutable_functions(expression))
		note_obstacle(builder, "an expression on %s is not immutable", builder->relid);
	mix(builder, ASPECT_EXPRESSIONS, tree, strlen(tree));
}

/*
 * Planning brings in the defaults of arguments and the bodies of SQL functions, and folds calls
 * away. So an expression is judged both before and after it.
 */
static void
add_expressions(FingerprintBuilder *builder, const List *expressions)
{
	List *trees = NIL;
	List *definitions;
	ListCell *cell;

	foreach (cell, expressions)
	{
		const Query *query = ((SqlExpr *) lfirst(cell))->query;

		if (query->hasSubLinks)
			note_obstacle(builder, "an expression on %s has a subquery", builder->relid);
		else
			trees = lappend(trees, query->targetList);
	}
	add_tree(builder, (Node *) trees);
	if (expressions_use_more_than_columns(expressions))
		note_obstacle(builder, "an expression on %s uses the whole row or a system column",
					  builder->relid);
	if (trees == NIL || builder->obstacle != NULL)
		return;
	add_tree(builder, (Node *) expression_planner((Expr *) copyObjectImpl(trees)));

	definitions = used_definitions(trees);
	foreach (cell, definitions)
	{
		const UsedDefinition *used = lfirst(cell);

		mix_row_version(builder, ASPECT_EXPRESSIONS, used->row);
		if (used->catalog == TypeRelationId)
			add_type(builder, ASPECT_EXPRESSIONS, used->oid);
	}
}

static FingerprintItem *
new_item(FingerprintItem item)
{
	return memcpy(palloc(sizeof(item)), &item, sizeof(item));
}

/* Returns the measure's two items, or else NIL and sets its obstacle. */
static List *
measure_items(Fingerprint *fingerprint, const StoredMeasure *stored, int place)
{
	uint64 key = baseline_measure_key(stored->type);
	FingerprintBuilder builder = {.relid = stored->measure->facts->relid,
								  .hashes[ASPECT_EXPRESSIONS] = key};

	add_expressions(&builder, fact_expressions(stored->measure));
	fingerprint->obstacles[place] = builder.obstacle;
	if (builder.obstacle != NULL)
		return NIL;
	return list_make2(
		new_item((FingerprintItem){key, NOT_TRACKED_SINCE, builder.relid, NULL, place}),
		new_item((FingerprintItem){builder.hashes[ASPECT_EXPRESSIONS],
								   change_reasons[ASPECT_EXPRESSIONS], builder.relid, NULL,
								   place}));
}

static FingerprintBuilder
examine_watch(const Watch *watch)
{
	FingerprintBuilder builder = {watch, watch->relid};
	List *relids = find_all_inheritors(watch->relid, AccessShareLock, NULL);
	ListCell *cell;

	for (Aspect aspect = 0; aspect < lengthof(change_reasons); aspect++)
		mix(&builder, aspect, (Oid[]){aspect, watch->role, watch->relid, watch->holds_nodes},
			4 * sizeof(Oid));
	foreach (cell, relids)
		add_relation(&builder, lfirst_oid(cell));
	add_expressions(&builder, watch->node_expressions);

	/* The log must not give the owner what the table no longer would. */
	if (pg_class_aclcheck(watch->relid, GetUserId(), ACL_SELECT) != ACLCHECK_OK)
		note_obstacle(&builder, "the hierarchy's owner may not select all of %s", watch->relid);
	return builder;
}

static void
rule_out(Fingerprint *fingerprint, const Watch *watch, const char *obstacle)
{
	ListCell *cell;

	if (!watch_is_only_on_facts(watch))
		fingerprint->full_reason = obstacle;
	foreach (cell, watch->measures)
		if (fingerprint->obstacles[lfirst_int(cell)] == NULL)
			fingerprint->obstacles[lfirst_int(cell)] = obstacle;
}

#define LOST_TRIGGER "a trigger on %s is missing or not always enabled"

/* Returns the item for a trigger that a refresh may put back, or else NULL. */
static FingerprintItem *
add_lost_trigger(Fingerprint *fingerprint, const FingerprintBuilder *builder)
{
	const char *damage = psprintf(LOST_TRIGGER, quote_relation(builder->lost_on));

	if (fingerprint->damage == NULL)
		fingerprint->damage = damage;
	if (builder->lost_for_good)
	{
		if (fingerprint->full_reason == NULL)
			rule_out(fingerprint, builder->watch, psprintf("%s: call track_changes", damage));
		return NULL;
	}
	fingerprint->lost = lappend(fingerprint->lost, unconstify(Watch *, builder->watch));
	return new_item((FingerprintItem){0, LOST_TRIGGER, builder->lost_on, builder->watch,
									  .is_lost_trigger = true});
}

static void
add_watch(Fingerprint *fingerprint, const FingerprintBuilder *builder)
{
	fingerprint->triggers = list_concat(fingerprint->triggers, builder->triggers);
	fingerprint->origins = list_concat(fingerprint->origins, builder->origins);
	for (Aspect aspect = 0; aspect < lengthof(change_reasons); aspect++)
		fingerprint->items =
			lappend(fingerprint->items,
					new_item((FingerprintItem){builder->hashes[aspect], change_reasons[aspect],
											   builder->relid, builder->watch}));
}

/* Returns the items for lost triggers. It stops at an obstacle that concerns everything. */
static List *
add_watches(Fingerprint *fingerprint, const List *watches)
{
	List *lost_items = NIL;
	ListCell *cell;

	foreach (cell, watches)
	{
		const Watch *watch = lfirst(cell);
		FingerprintBuilder builder;

		if (!watch_is_needed(watch, fingerprint->obstacles))
			continue;
		builder = examine_watch(watch);
		if (builder.obstacle != NULL)
		{
			rule_out(fingerprint, watch, builder.obstacle);
			if (watch_is_only_on_facts(watch))
				continue;
			fingerprint->damage = NULL;
			break;
		}
		if (OidIsValid(builder.lost_on))
		{
			FingerprintItem *item = add_lost_trigger(fingerprint, &builder);

			if (item == NULL)
				continue;
			lost_items = lappend(lost_items, item);
		}
		add_watch(fingerprint, &builder);
	}
	return lost_items;
}

static int
compare_triggers(const ListCell *a, const ListCell *b)
{
	return oid_cmp(&((WatchTrigger *) lfirst(a))->trigger, &((WatchTrigger *) lfirst(b))->trigger);
}

Fingerprint *
fingerprint_take(const RefreshPlan *plan, const List *watches)
{
	Fingerprint *fingerprint = palloc0(sizeof(Fingerprint));
	List *of_measures = NIL;
	List *first_items;
	ListCell *cell;

	AcceptInvalidationMessages();
	fingerprint->obstacles = new_zeroed_array(const char *, list_length(plan->measures));
	foreach (cell, plan->measures)
		of_measures = lappend(
			of_measures, measure_items(fingerprint, lfirst(cell), foreach_current_index(cell)));
	first_items = add_watches(fingerprint, watches);

	/* The items are in the order of their reasons, the plainest first. */
	fingerprint->follows_all = fingerprint->full_reason == NULL;
	foreach (cell, of_measures)
		if (fingerprint->obstacles[foreach_current_index(cell)] == NULL)
		{
			first_items = lappend(first_items, linitial(lfirst(cell)));
			fingerprint->items = lappend(fingerprint->items, lsecond(lfirst(cell)));
		}
		else
			fingerprint->follows_all = false;
	fingerprint->items = list_concat(first_items, fingerprint->items);
	list_sort(fingerprint->triggers, compare_triggers);
	list_sort(fingerprint->origins, list_oid_cmp);
	list_deduplicate_oid(fingerprint->origins);
	return fingerprint;
}

const Watch *
fingerprint_find_watch(const Fingerprint *fingerprint, Oid trigger)
{
	const List *triggers = fingerprint->triggers;
	ListCell key = {.ptr_value = &(WatchTrigger){trigger}};
	const ListCell *found;

	if (triggers == NIL)
		return NULL;
	found = bsearch(&key, triggers->elements, triggers->length, sizeof(ListCell),
					(int (*)(const void *, const void *)) compare_triggers);
	return found ? ((WatchTrigger *) lfirst(found))->watch : NULL;
}
