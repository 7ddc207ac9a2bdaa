#include "postgres.h"

#include "access/genam.h"
#include "access/htup_details.h"
#include "access/relation.h"
#include "access/xact.h"
#include "catalog/pg_inherits.h"
#include "catalog/pg_trigger.h"
#include "commands/trigger.h"
#include "common/hashfn.h"
#include "miscadmin.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/optimizer.h"
#include "utils/acl.h"
#include "utils/catcache.h"
#include "utils/fmgroids.h"
#include "utils/inval.h"
#include "utils/lsyscache.h"
#include "utils/rel.h"
#include "utils/syscache.h"
#include "utils/typcache.h"

#include "pg/quote.h"
#include "stored/incremental/fingerprint.h"
#include "stored/incremental/trigger_ddl.h"

typedef enum Aspect
{
	ASPECT_PARTITIONS,
	ASPECT_STORAGE,
	ASPECT_COLUMNS,
	ASPECT_TRIGGERS,
	ASPECT_EXPRESSIONS
} Aspect;

static const char *const meanings[] = {
	[ASPECT_PARTITIONS] = "%s was rebuilt, or its partitions changed",
	[ASPECT_STORAGE] = "%s was truncated or rewritten",
	[ASPECT_COLUMNS] = "a column of %s was altered",
	[ASPECT_TRIGGERS] = "a trigger on %s was disabled or replaced",
	[ASPECT_EXPRESSIONS] = "a function or constant in an expression on %s changed",
};

/* The examination of one watch. */
typedef struct Survey
{
	Fingerprint *fingerprint;
	const Watch *watch;
	uint64 hashes[lengthof(meanings)];
} Survey;

/* The format has a %s for the table. The first doubt is the one reported. */
static void
doubt(const Survey *survey, const char *format, Oid relid)
{
	if (survey->fingerprint->doubt == NULL)
		survey->fingerprint->doubt = psprintf(format, quote_relation(relid));
}

static void
mix(Survey *survey, Aspect aspect, const void *bytes, int length)
{
	survey->hashes[aspect] = hash_bytes_extended(bytes, length, survey->hashes[aspect]);
}

/* Two versions of a row differ in their transaction or, within one, in their place. */
static void
mix_row_version(Survey *survey, Aspect aspect, HeapTuple row)
{
	TransactionId xmin = HeapTupleHeaderGetRawXmin(row->t_data);

	mix(survey, aspect, &xmin, sizeof(xmin));
	mix(survey, aspect, &row->t_self, sizeof(row->t_self));
}

static void
survey_enum(Survey *survey, Oid type)
{
	CatCList *labels = SearchSysCacheList1(ENUMTYPOIDNAME, ObjectIdGetDatum(type));

	for (int i = 0; i < labels->n_members; i++)
		mix_row_version(survey, ASPECT_COLUMNS, &labels->members[i]->tuple);
	ReleaseSysCacheList(labels);
}

/* What can be altered in a type, and shows when one of its values is turned into text. */
static void
survey_type(Survey *survey, Oid type)
{
	check_stack_depth();
	type = getBaseType(type);
	if (type_is_enum(type))
		survey_enum(survey, type);
	else if (type_is_array(type))
		survey_type(survey, get_element_type(type));
	else if (type_is_rowtype(type))
	{
		TupleDesc fields = lookup_rowtype_tupdesc_copy(type, -1);

		for (int i = 0; i < fields->natts; i++)
			if (!TupleDescAttr(fields, i)->attisdropped)
			{
				mix(survey, ASPECT_COLUMNS, &i, sizeof(i));
				survey_type(survey, TupleDescAttr(fields, i)->atttypid);
			}
	}
}

static void
survey_column(Survey *survey, Oid relid, const char *name)
{
	HeapTuple row = SearchSysCacheAttName(relid, name);
	Form_pg_attribute column = (Form_pg_attribute) GETSTRUCT(row);

	mix_row_version(survey, ASPECT_COLUMNS, row);
	survey_type(survey, column->atttypid);
	if (column->attgenerated != '\0' && column->attgenerated != ATTRIBUTE_GENERATED_STORED)
		doubt(survey, "an expression on %s uses a virtual column", relid);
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

static void
survey_trigger(Survey *survey, Relation relation)
{
	Oid relid = RelationGetRelid(relation);
	WatchTrigger *found = palloc(sizeof(WatchTrigger));
	Relation catalog;
	ScanKeyData key;
	SysScanDesc scan;
	HeapTuple row;

	*found = (WatchTrigger){watch_find_trigger(survey->watch, relation), survey->watch};
	if (!OidIsValid(found->trigger))
	{
		/*
		 * A partition added later lacks the TRUNCATE trigger. Its storage gives a truncation away,
		 * unless that storage is new in the same transaction, and so is emptied in place.
		 */
		if (survey->watch->role != WATCH_TRUNCATE || relid == survey->watch->relid)
			doubt(survey, "a trigger on %s is missing or not always enabled: call track_changes",
				  relid);
		else if (is_new_in_transaction(relid))
			doubt(survey, "partition %s was created or altered in this transaction", relid);
		return;
	}
	if (relid != survey->watch->relid) /* attaching it again gives it a new trigger */
		mix(survey, ASPECT_PARTITIONS, &found->trigger, sizeof(Oid));
	survey->fingerprint->triggers = lappend(survey->fingerprint->triggers, found);

	ScanKeyInit(&key, Anum_pg_trigger_oid, BTEqualStrategyNumber, F_OIDEQ,
				ObjectIdGetDatum(found->trigger));
	catalog = relation_open(TriggerRelationId, AccessShareLock);
	scan = systable_beginscan(catalog, TriggerOidIndexId, true, NULL, 1, &key);
	row = systable_getnext(scan);
	if (row != NULL)
		mix_row_version(survey, ASPECT_TRIGGERS, row);
	systable_endscan(scan);
	relation_close(catalog, AccessShareLock);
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
survey_relation(Survey *survey, Oid relid)
{
	Relation relation = relation_open(relid, NoLock);
	ListCell *cell;

	if (!relation_can_be_watched(relation))
		doubt(survey, "%s is not an ordinary table", relid);
	else if (relid != survey->watch->relid && !relation->rd_rel->relispartition)
		doubt(survey, "%s has inheritance children", survey->watch->relid);
	else if (!RelationIsPermanent(relation))
		doubt(survey, "%s is unlogged, so a crash empties it", relid);
	else if (relid == survey->watch->relid && relation->rd_rel->relrowsecurity &&
			 watch_is_on_source(survey->watch))
		doubt(survey, "%s has row-level security", relid);

	if (has_unlogged_writes(relation))
		doubt(survey, "the refresh was called by a statement that is writing to %s", relid);

	if (survey->fingerprint->doubt == NULL)
	{
		mix(survey, ASPECT_PARTITIONS, &relid, sizeof(relid));
		mix(survey, ASPECT_STORAGE, &relation->rd_rel->relfilenode, sizeof(Oid));
		foreach (cell, survey->watch->columns)
			survey_column(survey, relid, lfirst(cell));
		survey_trigger(survey, relation);
	}
	relation_close(relation, NoLock);
}

static bool
survey_function(Oid function, void *survey)
{
	HeapTuple row = SearchSysCache1(PROCOID, ObjectIdGetDatum(function));

	if (!HeapTupleIsValid(row))
		elog(ERROR, "cache lookup failed for function %u", function);
	mix_row_version(survey, ASPECT_EXPRESSIONS, row);
	ReleaseSysCache(row);
	return false;
}

static bool
survey_functions(Node *node, void *survey)
{
	if (node == NULL)
		return false;
	check_functions_in_node(node, survey_function, survey);
	return expression_tree_walker(node, survey_functions, survey);
}

static void
survey_expression(Survey *survey, const Query *query)
{
	const char *tree = nodeToString(query->targetList);

	if (query->hasSubLinks)
		doubt(survey, "an expression on %s has a subquery", survey->watch->relid);
	else if (contain_mutable_functions((Node *) query->targetList))
		doubt(survey, "an expression on %s is not immutable", survey->watch->relid);
	mix(survey, ASPECT_EXPRESSIONS, tree, strlen(tree));
	survey_functions((Node *) query->targetList, survey);
}

static void
survey_watch(Fingerprint *fingerprint, const Watch *watch)
{
	Survey survey = {fingerprint, watch};
	List *relids = find_all_inheritors(watch->relid, AccessShareLock, NULL);
	ListCell *cell;

	foreach (cell, relids)
		survey_relation(&survey, lfirst_oid(cell));
	foreach (cell, watch->expressions)
		survey_expression(&survey, ((SqlExpr *) lfirst(cell))->query);
	if (watch->uses_more)
		doubt(&survey, "an expression on %s uses the whole row or a system column", watch->relid);

	/* The log must not give the owner what the table no longer would. */
	if (pg_class_aclcheck(watch->relid, GetUserId(), ACL_SELECT) != ACLCHECK_OK)
		doubt(&survey, "the hierarchy's owner may not select all of %s", watch->relid);

	for (Aspect aspect = 0; aspect < lengthof(meanings); aspect++)
	{
		Mark *mark = palloc(sizeof(Mark));

		*mark = (Mark){survey.hashes[aspect], meanings[aspect], watch->relid};
		fingerprint->marks = lappend(fingerprint->marks, mark);
	}
}

Fingerprint *
fingerprint_take(const List *watches)
{
	Fingerprint *fingerprint = palloc0(sizeof(Fingerprint));
	ListCell *cell;

	AcceptInvalidationMessages();
	foreach (cell, watches)
		survey_watch(fingerprint, lfirst(cell));
	return fingerprint;
}

const char *
fingerprint_difference(const Fingerprint *now, const uint64 *hashes, int count)
{
	ListCell *cell;

	if (count != list_length(now->marks))
		return "the definition changed";
	foreach (cell, now->marks)
	{
		const Mark *mark = lfirst(cell);

		if (mark->hash != hashes[foreach_current_index(cell)])
			return psprintf(mark->meaning, quote_relation(mark->relid));
	}
	return NULL;
}
