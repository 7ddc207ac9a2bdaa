/*
 * Has the rewriter attach the policies to a SELECT of the table, and moves them to a SELECT of one
 * made-up row with the same columns.
 */
#include "postgres.h"

#include "access/sysattr.h"
#include "access/table.h"
#include "catalog/pg_type_d.h"
#include "nodes/makefuncs.h"
#include "optimizer/optimizer.h"
#include "rewrite/rewriteHandler.h"
#include "tcop/tcopprot.h"
#include "utils/builtins.h"
#include "utils/rel.h"
#include "utils/rls.h"
#include "utils/ruleutils.h"

#include "pg/bulk_query.h"
#include "pg/quote.h"
#include "pg/row_policies.h"
#include "pg/strings.h"

static bool
has_column(const Bitmapset *columns, AttrNumber number)
{
	return bms_is_member(number - FirstLowInvalidHeapAttributeNumber, columns) ||
		   bms_is_member(InvalidAttrNumber - FirstLowInvalidHeapAttributeNumber, columns);
}

static List *
used_columns(Relation table, List *conditions)
{
	TupleDesc columns = RelationGetDescr(table);
	Bitmapset *used = NULL;
	List *names = NIL;
	ListCell *cell;

	/* Unlike pull_varattnos, this looks into subqueries. */
	foreach (cell, pull_vars_of_level((Node *) conditions, 0))
	{
		AttrNumber number = lfirst_node(Var, cell)->varattno;

		if (number < 0)
			ereport(ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
					errmsg("cannot apply a policy of table \"%s\" to a row that is not stored",
						   RelationGetRelationName(table)),
					errdetail("The policy uses a system column."),
					errhint("Write the policy without it."));
		used = bms_add_member(used, number - FirstLowInvalidHeapAttributeNumber);
	}
	for (int i = 0; i < columns->natts; i++)
		if (has_column(used, i + 1) && TupleDescAttr(columns, i)->attgenerated)
			pull_varattnos(build_column_default(table, i + 1), 1, &used);
	for (int i = 0; i < columns->natts; i++)
	{
		Form_pg_attribute column = TupleDescAttr(columns, i);

		if (has_column(used, i + 1) && !column->attisdropped && !column->attgenerated)
			names = lappend(names, pstrdup(NameStr(column->attname)));
	}
	return names;
}

const RowPolicies *
row_policies_find(Oid relid)
{
	RowPolicies *policies;
	const Query *query;
	Relation table;

	if (check_enable_rls(relid, InvalidOid, false) != RLS_ENABLED)
		return NULL;
	query = linitial_node(
		Query,
		QueryRewrite(query_analyze(psprintf("SELECT FROM ONLY %s", quote_relation(relid)), NULL)));
	policies = palloc(sizeof(RowPolicies));
	*policies = (RowPolicies){relid, linitial_node(RangeTblEntry, query->rtable)->securityQuals};
	table = table_open(relid, NoLock);
	policies->columns = used_columns(table, policies->conditions);
	table_close(table, NoLock);
	return policies;
}

/* A query with all the table's columns in their places, dropped ones too. */
static char *
made_up_row(const RowPolicies *policies, const NullableDatum *values, QueryInputs *inputs)
{
	Relation table = table_open(policies->relid, NoLock);
	List *names = deparse_context_for(RelationGetRelationName(table), policies->relid);
	List *given = NIL;
	List *all = NIL;

	for (int i = 0; i < RelationGetNumberOfAttributes(table); i++)
	{
		Form_pg_attribute column = TupleDescAttr(RelationGetDescr(table), i);
		int place = find_string(policies->columns, NameStr(column->attname));
		NullableDatum value = place >= 0 ? values[place] : (NullableDatum){.isnull = true};
		const char *name = quote_identifier(NameStr(column->attname));
		Oid type = column->attisdropped ? INT4OID : column->atttypid;

		given = lappend(given, psprintf("$%d%s AS %s",
										query_add_param(inputs, type, value.value, value.isnull),
										quote_collate_clause(column->attcollation), name));
		all = lappend(
			all, column->attgenerated && !column->attisdropped
					 ? deparse_expression(build_column_default(table, i + 1), names, false, false)
					 : pstrdup(name));
	}
	table_close(table, NoLock);
	return psprintf("SELECT %s FROM (SELECT %s) given", join_strings(all, ", "),
					join_strings(given, ", "));
}

static void
note_row(void *is_shown, const RowBatch *rows)
{
	*(bool *) is_shown = true;
}

bool
row_policies_show(const RowPolicies *policies, const NullableDatum *values)
{
	QueryInputs inputs = {0};
	const char *sql =
		psprintf("SELECT true FROM (%s) made_up", made_up_row(policies, values, &inputs));
	Query *query = query_analyze(sql, &inputs);
	bool is_shown = false;

	query->jointree->quals = (Node *) make_ands_explicit(copyObjectImpl(policies->conditions));
	query->hasSubLinks = true;

	/* The planner is not told the values, or it might evaluate what a CASE would pass over. */
	bulk_query_run(&(BulkQuery){sql, &inputs, pg_plan_query(query, sql, 0, NULL)},
				   "applying policies", list_make1_oid(BOOLOID), note_row, &is_shown);
	return is_shown;
}
