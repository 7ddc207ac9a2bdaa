/* Hashes the catalog rows of the watched tables, and finds what rules tracking out altogether. */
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
#include "utils/syscache.h"
#include "utils/typcache.h"

#include "pg/citus.h"
#include "pg/compat.h"
#include "pg/quote.h"
#include "stored/incremental/fingerprint.h"
#include "stored/incremental/logging_trigger.h"
#include "stored/incremental/trigger_ddl.h"
#include "stored/incremental/used_definitions.h"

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

/* The hashes of one watch, while its catalog rows are mixed in. */
typedef struct FingerprintBuilder
{
	Fingerprint *fingerprint;
	const Watch *watch;
	uint64 hashes[lengthof(change_reasons)];
} FingerprintBuilder;

/* The format has a %s for the table. The first reason is the one reported. */
static void
require_full_refresh(const FingerprintBuilder *builder, const char *format, Oid relid)
{
	if (builder->fingerprint->full_reason == NULL)
		builder->fingerprint->full_reason = psprintf(format, quote_relation(relid));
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
		require_full_refresh(builder, "an expression on %s uses a virtual column", relid);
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
note_lost_trigger(const FingerprintBuilder *builder, Oid relid)
{
	Fingerprint *fingerprint = builder->fingerprint;
	const Watch *watch = builder->watch;

	if (fingerprint->lost == NIL)
		fingerprint->lost_on = relid;
	fingerprint->lost = list_append_unique_ptr(fingerprint->lost, unconstify(Watch *, watch));
	fingerprint->lost_for_good |= watch->role == WATCH_STATE_TABLE ||
								  watch_is_disabled(watch, relid) ||
								  !owns_relation(watch->relid, GetUserId());
}

static void
add_trigger(FingerprintBuilder *builder, Oid relid)
{
	Fingerprint *fingerprint = builder->fingerprint;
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
		else if (is_new_in_transaction(relid) &&
				 !list_member_ptr(fingerprint->lost, builder->watch))
			require_full_refresh(builder, "partition %s was created or altered in this transaction",
								 relid);
		return;
	}
	if (relid != builder->watch->relid) /* attaching it again gives it a new trigger */
		mix(builder, ASPECT_PARTITIONS, &found->trigger, sizeof(Oid));
	fingerprint->triggers = lappend(fingerprint->triggers, found);

	row = trigger_catalog_row(found->trigger);
	mix_row_version(builder, ASPECT_TRIGGERS, row);
	if (!OidIsValid(((Form_pg_trigger) GETSTRUCT(row))->tgparentid))
		fingerprint->origins = lappend_oid(fingerprint->origins, found->trigger);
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
		require_full_refresh(builder, "%s is not an ordinary table", relid);
	else if (is_citus_table(relid))
		require_full_refresh(builder, "%s is a Citus table, whose rows can change on other servers",
							 relid);
	else if (relid != builder->watch->relid && !relation->rd_rel->relispartition)
		require_full_refresh(builder, "%s has inheritance children", builder->watch->relid);
	else if (!RelationIsPermanent(relation))
		require_full_refresh(builder, "%s is unlogged, so a crash empties it", relid);
	else if (relid == builder->watch->relid && relation->rd_rel->relrowsecurity &&
			 watch_is_on_source(builder->watch))
		require_full_refresh(builder, "%s has row-level security", relid);

	if (has_unlogged_writes(relation))
		require_full_refresh(builder, "the refresh was called by a statement that is writing to %s",
							 relid);

	if (builder->fingerprint->full_reason == NULL)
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
		require_full_refresh(builder, "an expression on %s is not immutable",
							 builder->watch->relid);
	mix(builder, ASPECT_EXPRESSIONS, tree, strlen(tree));
}

/*
 * Planning brings in the defaults of arguments and the bodies of SQL functions, and folds calls
 * away. So an expression is judged both before and after it.
 */
static void
add_expressions(FingerprintBuilder *builder)
{
	List *trees = NIL;
	List *definitions;
	ListCell *cell;

	foreach (cell, builder->watch->expressions)
	{
		const Query *query = ((SqlExpr *) lfirst(cell))->query;

		if (query->hasSubLinks)
			require_full_refresh(builder, "an expression on %s has a subquery",
								 builder->watch->relid);
		else
			trees = lappend(trees, query->targetList);
	}
	add_tree(builder, (Node *) trees);
	if (trees == NIL || builder->fingerprint->full_reason != NULL)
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

static void
add_watch(Fingerprint *fingerprint, const Watch *watch)
{
	FingerprintBuilder builder = {fingerprint, watch};
	List *relids = find_all_inheritors(watch->relid, AccessShareLock, NULL);
	ListCell *cell;

	foreach (cell, relids)
		add_relation(&builder, lfirst_oid(cell));
	add_expressions(&builder);
	if (watch->uses_more)
		require_full_refresh(&builder, "an expression on %s uses the whole row or a system column",
							 watch->relid);

	/* The log must not give the owner what the table no longer would. */
	if (pg_class_aclcheck(watch->relid, GetUserId(), ACL_SELECT) != ACLCHECK_OK)
		require_full_refresh(&builder, "the hierarchy's owner may not select all of %s",
							 watch->relid);

	for (Aspect aspect = 0; aspect < lengthof(change_reasons); aspect++)
	{
		FingerprintItem *item = palloc(sizeof(FingerprintItem));

		*item = (FingerprintItem){builder.hashes[aspect], change_reasons[aspect], watch->relid};
		fingerprint->items = lappend(fingerprint->items, item);
	}
}

static int
compare_triggers(const ListCell *a, const ListCell *b)
{
	return oid_cmp(&((WatchTrigger *) lfirst(a))->trigger, &((WatchTrigger *) lfirst(b))->trigger);
}

Fingerprint *
fingerprint_take(const List *watches)
{
	Fingerprint *fingerprint = palloc0(sizeof(Fingerprint));
	ListCell *cell;

	AcceptInvalidationMessages();
	foreach (cell, watches)
		add_watch(fingerprint, lfirst(cell));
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

const char *
fingerprint_difference(const Fingerprint *now, const uint64 *hashes, int count)
{
	ListCell *cell;

	if (count != list_length(now->items))
		return "the definition changed";
	foreach (cell, now->items)
	{
		const FingerprintItem *item = lfirst(cell);

		if (item->hash != hashes[foreach_current_index(cell)])
			return psprintf(item->reason, quote_relation(item->relid));
	}
	return NULL;
}
