/* Describes the table and the columns that a writeback names, from the catalogs. */
#include "postgres.h"

#include "access/table.h"
#include "catalog/pg_type.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/optimizer.h"
#include "rewrite/rewriteHandler.h"
#include "utils/builtins.h"
#include "utils/fmgroids.h"
#include "utils/lsyscache.h"
#include "utils/rel.h"

#include "pg/cast.h"
#include "pg/citus.h"
#include "pg/quote.h"
#include "pg/relation.h"
#include "pg/strings.h"
#include "writeback/statements.h"

/*
 * Returns the type in which a column's values wait to be written. It has no length, because an
 * explicit cast to varchar(5) cuts a value short, where the assignment should refuse it.
 */
static Oid
waiting_type(Oid type, int32 *typmod)
{
	Oid element;

	type = getBaseTypeAndTypmod(type, typmod);
	element = get_element_type(type);
	if (OidIsValid(element) && get_array_type(element) == type)
	{
		Oid array = get_array_type(waiting_type(element, typmod));

		return OidIsValid(array) ? array : type;
	}
	if (type == VARCHAROID || type == BPCHAROID || type == BITOID || type == VARBITOID)
		*typmod = -1;
	return type;
}

Oid
nextval_sequence(Node *value)
{
	if (value != NULL && IsA(value, NextValueExpr))
		return ((NextValueExpr *) value)->seqid;
	if (is_funcclause(value) && ((FuncExpr *) value)->funcid == F_NEXTVAL)
	{
		Node *sequence = linitial(((FuncExpr *) value)->args);

		if (IsA(sequence, Const))
			return DatumGetObjectId(((Const *) sequence)->constvalue);
	}
	return InvalidOid;
}

Oid
column_sequence(Relation table, AttrNumber column)
{
	return nextval_sequence(strip_implicit_coercions(build_column_default(table, column)));
}

static WrittenColumn *
describe_column(WriteTarget *target, Relation table, const char *name)
{
	const RelationColumn *found = read_column(RelationGetRelid(table), name);
	WrittenColumn *column = palloc0(sizeof(WrittenColumn));
	ListCell *cell;

	if (found == NULL)
		ereport(ERROR, errcode(ERRCODE_UNDEFINED_COLUMN),
				errmsg("column \"%s\" of %s does not exist", name, target->quoted),
				errhint("Add the column, or stop writing to it."));
	foreach (cell, target->columns)
		if (strcmp(((WrittenColumn *) lfirst(cell))->name, name) == 0)
			ereport(ERROR, errcode(ERRCODE_DUPLICATE_COLUMN),
					errmsg("column \"%s\" of %s is written twice", name, target->quoted),
					errhint("Give each column one value."));

	column->name = name;
	column->quoted = quote_identifier(name);
	column->declared_type = found->type;
	column->typmod = found->typmod;
	column->type = waiting_type(found->type, &column->typmod);
	column->collation = found->collation;
	if (is_integer_type(column->type) || column->type == NUMERICOID)
		column->sequence = column_sequence(table, found->number);
	target->has_identity |= found->identity == ATTRIBUTE_IDENTITY_ALWAYS;
	return column;
}

/* Our statements read rows that only this process has, which Citus cannot send to its workers. */
void
writeback_check_target(Oid target)
{
	List *relids = list_make1_oid(target);
	ListCell *cell;

	if (!citus_is_installed())
		return;
	if (get_rel_relkind(target) == RELKIND_VIEW)
	{
		Query *query = query_analyze(psprintf("SELECT FROM %s", quote_relation(target)), NULL);
		List *other_dependencies;
		bool has_policies;

		extract_query_dependencies((Node *) QueryRewrite(query), &relids, &other_dependencies,
								   &has_policies);
	}
	foreach (cell, relids)
		if (is_citus_table(lfirst_oid(cell)))
			ereport(ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
					errmsg("cannot write to %s, because Citus manages table %s",
						   quote_relation(target), quote_relation(lfirst_oid(cell))),
					errhint("Write to an ordinary table, and copy its rows over with "
							"INSERT ... SELECT."));
}

WriteTarget *
describe_write_target(const Writeback *writeback)
{
	WriteTarget *target = palloc0(sizeof(WriteTarget));
	Relation table = table_open(writeback->target, AccessShareLock);
	ListCell *cell;

	target->quoted = quote_relation(writeback->target);
	target->action = writeback->action;
	foreach (cell, writeback->columns)
	{
		WrittenColumn *column = describe_column(target, table, lfirst(cell));

		target->columns = lappend(target->columns, column);
		column->is_key = find_string(writeback->key, column->name) >= 0;
		if (column->is_key)
			target->key = lappend(target->key, column);
		column->is_updated = !column->is_key && writeback->key != NIL &&
							 target->action != WRITE_INSERT && target->action != WRITE_DELETE &&
							 find_string(writeback->insert_only, column->name) < 0;
		target->updates_rows |= column->is_updated;
	}
	foreach (cell, read_foreign_keys(writeback->target))
		if (foreign_key_leads_to(lfirst(cell), writeback->target))
			target->refers_to_itself = true;
	table_close(table, NoLock);

	if (list_length(target->key) != list_length(writeback->key) ||
		(target->key == NIL && target->action != WRITE_INSERT && target->action != WRITE_OVERWRITE))
		ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				errmsg("the rows for %s have no key to match them by", target->quoted),
				errhint("Give a value to each column of the key."));
	return target;
}
