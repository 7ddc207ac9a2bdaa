/* Converts, casts and compares typed pieces of SQL. */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "utils/builtins.h"

#include "definition/bind/sql_value.h"
#include "pg/quote.h"

SqlValue
sql_of_operand(Operand operand, List *uses)
{
	return (SqlValue){.sql = operand.is_integer ? psprintf("%s::bigint", operand.sql) : operand.sql,
					  .type = operand.type,
					  .storage = operand.is_integer ? INT8OID : value_type_oid(operand.type),
					  .calendar = value_is_date(operand.type) ? operand.calendar : (Calendar){0},
					  .uses = uses};
}

Operand
sql_operand(SqlValue value)
{
	value = sql_plain(value);
	return (Operand){value.sql, value.type, is_integer_type(value.storage), value.calendar,
					 sql_bare_column(value)};
}

SqlValue
sql_without_blanks(SqlValue value)
{
	if (!value.has_blanks)
		return value;
	value.bare_column = value.sql;
	value.sql = value.without_blanks = psprintf("NULLIF(%s, '')", value.sql);
	value.has_blanks = false;
	return value;
}

const char *
sql_bare_column(SqlValue value)
{
	return value.sql == value.without_blanks ? value.bare_column : NULL;
}

SqlValue
sql_with_blanks(SqlValue value)
{
	if (sql_bare_column(value) == NULL)
		return value;
	value.sql = value.bare_column;
	value.has_blanks = true;
	return value;
}

SqlValue
sql_null_like(SqlValue absent, SqlValue other)
{
	return (SqlValue){.sql = psprintf("NULL::%s", format_type_be(other.storage)),
					  .type = other.type,
					  .storage = other.storage,
					  .uses = absent.uses};
}

SqlValue
sql_row_number(void)
{
	return (SqlValue){.sql = "row_number() OVER ()", .type = VALUE_NUMBER, .storage = INT8OID};
}

SqlValue
sql_convert(SqlValue value, ValueType type, const char *place)
{
	Declaration declaration = {.type = type};

	if (type == VALUE_TEXT && is_integer_type(value.storage))
		value.type = VALUE_TEXT;
	if (value.type == type)
		return value;
	return sql_of_operand(operand_convert(sql_operand(value), &declaration, place), value.uses);
}

SqlValue
sql_cast(SqlValue value, Oid storage)
{
	if (value.storage != storage)
		value.sql = psprintf("%s::%s", value.sql, format_type_be(storage));
	value.storage = storage;
	return value;
}

SqlValue
sql_plain(SqlValue value)
{
	return value.type == VALUE_TEXT ? sql_cast(value, TEXTOID) : value;
}

static SqlValue
sql_collate(SqlValue value, const char *collation)
{
	if (value.storage == TEXTOID || value.storage == TEXTARRAYOID)
		value.sql = psprintf("(%s COLLATE \"%s\")", value.sql, collation);
	return value;
}

SqlValue
sql_sortable(SqlValue value)
{
	return sql_collate(value, "C");
}

SqlValue
sql_default_collation(SqlValue value)
{
	return sql_collate(value, "default");
}

ValueType
sql_common_type(SqlValue a, SqlValue b)
{
	/* Where a document declares no types, an integer column may well hold ids. */
	if (is_integer_type(a.storage) && b.type != VALUE_NUMBER)
		a.type = VALUE_TEXT;
	if (is_integer_type(b.storage) && a.type != VALUE_NUMBER)
		b.type = VALUE_TEXT;

	if (a.type == b.type || (b.type == VALUE_DATE && a.type == VALUE_DATETIME) ||
		(b.type == VALUE_TEXT && a.type == VALUE_MULTI))
		return a.type;
	if ((a.type == VALUE_DATE && b.type == VALUE_DATETIME) ||
		(a.type == VALUE_TEXT && b.type == VALUE_MULTI))
		return b.type;
	return VALUE_UNKNOWN;
}

void
sql_unify_storage(SqlValue *a, SqlValue *b)
{
	Oid storage = value_type_oid(a->type);

	Assert(a->type == b->type);
	if (a->storage == b->storage)
		return;
	if (is_integer_type(a->storage) && is_integer_type(b->storage))
		storage = INT8OID;
	*a = sql_cast(*a, storage);
	*b = sql_cast(*b, storage);
}

char *
sql_equal(SqlValue a, SqlValue b)
{
	/* A bare operator is safe only where pg_catalog has one for exactly these types. */
	if (a.storage == TEXTARRAYOID)
		return quote_equality(a.sql, b.sql, TEXTARRAYOID);
	if (!is_integer_type(a.storage) || !is_integer_type(b.storage))
		sql_unify_storage(&a, &b);
	return psprintf("%s = %s", a.sql, b.sql);
}

SqlValue
sql_apply(const char *format, SqlValue argument, ValueType type, Oid storage)
{
	return (SqlValue){.sql = psprintf(format, argument.sql),
					  .type = type,
					  .storage = storage,
					  .calendar = type == argument.type ? argument.calendar : (Calendar){0},
					  .uses = argument.uses};
}

SqlValue
sql_with_default(SqlValue value, const char *default_text, const Declaration *declared,
				 const char *place)
{
	FormulaScope nothing = {0};
	Declaration declaration = *declared;
	Operand constant;

	if (default_text == NULL)
		return value;
	declaration.type = value.type;
	constant = formula_value_sql(formula_text(default_text, place), &nothing, &declaration);
	value.sql = psprintf("COALESCE(%s, %s)", sql_plain(value).sql, constant.sql);
	value.storage = value_type_oid(value.type);
	value.is_unique = false;
	return value;
}
