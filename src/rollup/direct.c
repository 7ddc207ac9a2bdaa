/*
 * Reads a table's rows as they are stored. The executor projects any select list but "*" into a
 * new row, which takes a tenth of a plain rollup's time.
 */
#include "postgres.h"

#include "access/table.h"
#include "miscadmin.h"
#include "parser/parse_coerce.h"
#include "utils/lsyscache.h"
#include "utils/rel.h"

#include "pg/compat.h"
#include "rollup/scan.h"

/* Otherwise "*" would need more rights than the columns do, or be projected after all. */
static bool
star_is_free(Oid relid)
{
	Relation table;
	bool is_free = true;

	if (get_rel_relkind(relid) != RELKIND_RELATION ||
		pg_class_aclcheck(relid, GetUserId(), ACL_SELECT) != ACLCHECK_OK)
		return false;
	table = table_open(relid, AccessShareLock);
	for (int i = 0; i < RelationGetNumberOfAttributes(table); i++)
	{
		Form_pg_attribute column = TupleDescAttr(RelationGetDescr(table), i);

		is_free &= !column->attisdropped && !column->atthasmissing && column->attgenerated == '\0';
	}
	table_close(table, NoLock);
	return is_free;
}

/* Returns the types of the table's columns up to the last needed, or NIL if any is computed. */
static List *
find_stored_columns(const List *select, int *stored_at)
{
	List *types = NIL;
	ListCell *cell;

	foreach (cell, select)
	{
		const SqlExpr *expr = lfirst(cell);
		const Var *column = (const Var *) expression_tree(expr);

		if (!IsA(column, Var) || column->varattno <= 0 ||
			!IsBinaryCoercible(column->vartype, expr->type))
			return NIL;
		stored_at[foreach_current_index(cell)] = column->varattno - 1;
		while (list_length(types) < column->varattno)
			types = lappend_oid(types, InvalidOid);
		lfirst_oid(list_nth_cell(types, column->varattno - 1)) = getBaseType(column->vartype);
	}
	return types;
}

bool
scan_directly(const FactScan *scan)
{
	const Scope *facts = scan->facts;
	int *stored_at = new_array(int, list_length(scan->select));
	const List *types = find_stored_columns(scan->select, stored_at);
	ListCell *cell;

	if (types == NIL || !OidIsValid(facts->relid) || !star_is_free(facts->relid) ||
		!IsA(scan->plan, SeqScan))
		return false;
	foreach (cell, scan->readers)
		if (!fact_reader_move_columns(lfirst(cell), stored_at, false))
			return false;

	foreach (cell, scan->readers)
		fact_reader_move_columns(lfirst(cell), stored_at, true);
	read_facts(fact_scan_sql(scan, "*"), facts->inputs, types, scan->readers);
	return true;
}
