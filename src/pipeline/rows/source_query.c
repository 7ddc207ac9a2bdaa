/* Writes queries over an executable's source. */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "utils/array.h"
#include "utils/lsyscache.h"
#include "utils/typcache.h"

#include "pg/cast.h"
#include "pg/quote.h"
#include "pg/strings.h"
#include "pipeline/rows/source_query.h"

/* Past this, planning with the array costs too much of what an index could save. */
#define MAX_LISTED_VALUES 100000

const char *
criteria_sql(const Executable *executable)
{
	const char *criteria = executable->request->criteria;

	return criteria ? argument_condition(executable->scope, "criteria", criteria)->sql : "true";
}

RowQuery *
source_query(const ExecutableRows *rows, const Bitmapset *left_out, const char *allowed,
			 const char *where)
{
	List *values = NIL;

	for (int number = 1; number <= list_length(rows->values); number++)
		values =
			lappend(values, psprintf("%s AS v%d",
									 bms_is_member(number, left_out)
										 ? "NULL"
										 : ((SqlExpr *) list_nth(rows->values, number - 1))->sql,
									 number));
	values = lappend(values, psprintf("(%s) IS TRUE AS allowed", allowed));
	return row_query_from(rows, psprintf("(SELECT %s FROM %s WHERE %s)", join_strings(values, ", "),
										 rows->executable->scope->from, where));
}

static Oid
listed_type(Oid type)
{
	type = getBaseType(type);
	return type == VARCHAROID ? TEXTOID : type;
}

static bool
compares_bytes(Oid collation)
{
	return !OidIsValid(collation) || get_collation_isdeterministic(collation);
}

/* Where the operator takes another type, its operands would need casts, which ANY cannot have. */
static bool
type_has_own_equality(Oid type)
{
	Oid equality = lookup_type_cache(type, TYPECACHE_EQ_OPR)->eq_opr;
	Oid left = InvalidOid;
	Oid right = InvalidOid;

	if (OidIsValid(equality))
		op_input_types(equality, &left, &right);
	return left == type && right == type;
}

/* A scan would search an array of any other type than the value's anew for each row. */
static bool
can_be_listed(const SqlExpr *value, const StoreColumn *column)
{
	Form_pg_attribute stored = TupleDescAttr(column->store->columns, column->number - 1);
	Oid type = listed_type(value->type);

	if (is_integer_type(type))
		return is_integer_type(listed_type(stored->atttypid));
	return type == listed_type(stored->atttypid) && compares_bytes(value->collation) &&
		   compares_bytes(stored->attcollation) && get_typtype(type) == TYPTYPE_BASE &&
		   !type_is_array(type) && OidIsValid(get_array_type(type)) && type_has_own_equality(type);
}

static bool
fits(Datum value, Oid type)
{
	return !is_integer_type(type) || integer_fits(DatumGetInt64(value), type);
}

char *
listed_values_condition(RowQuery *query, const SqlExpr *value, const List *columns)
{
	Oid type = listed_type(value->type);
	ArrayBuildState *array;
	int64 count = 0;
	ListCell *cell;

	foreach (cell, columns)
	{
		count += rowstore_count(((StoreColumn *) lfirst(cell))->store);
		if (count > MAX_LISTED_VALUES || !can_be_listed(value, lfirst(cell)))
			return NULL;
	}
	array = initArrayResult(type, CurrentMemoryContext, true);
	foreach (cell, columns)
	{
		const StoreColumn *column = lfirst(cell);
		TupleTableSlot *row;

		rowstore_rewind(column->store);
		while ((row = rowstore_next(column->store)) != NULL)
			if (!row->tts_isnull[column->number - 1] &&
				fits(row->tts_values[column->number - 1], type))
				accumArrayResult(array, row->tts_values[column->number - 1], false, type,
								 CurrentMemoryContext);
	}
	return quote_equality(
		psprintf("CAST(%s AS %s)", source_value(query, value), quote_type(type, -1)),
		psprintf("ANY ($%d)", query_add_param(&query->params, get_array_type(type),
											  makeArrayResult(array, CurrentMemoryContext), false)),
		type);
}
