/* The value of a field as SQL, with its type as formulas see it and as PostgreSQL stores it. */
#ifndef HIERROLL_DEFINITION_BIND_SQL_VALUE_H
#define HIERROLL_DEFINITION_BIND_SQL_VALUE_H

#include "formula/translate.h"
#include "pg/cast.h"

/* A typed piece of SQL, with the columns that it reads. */
typedef struct SqlValue
{
	const char *sql;
	ValueType type;

	/*
	 * Its SQL type. Integers and uuids keep theirs, even as text, until a formula needs otherwise:
	 * joins on them are faster, and can use indexes and statistics.
	 */
	Oid storage;
	Calendar calendar;
	bool is_system;
	bool is_hidden;
	bool is_unique; /* no two rows have one value, NULL apart */
	List *uses;		/* of Column */

	/*
	 * Empty text in a table is NULL. A column with `has_blanks` still holds it as it is stored, so
	 * that joins and filters can use its index and statistics, and sql_of_column gives it a NULLIF.
	 * That value has the bare column too, which counts only while `sql` is still `without_blanks`.
	 */
	bool has_blanks;
	const char *bare_column;
	const char *without_blanks;

	/* The text column that it is read from, or NULL; see key_match.h. */
	struct SampledColumn *source;

	bool may_be_number; /* see open_text.h */
	bool is_implied;	/* see SourceField */
	bool is_absent;		/* of a dataset that is yet to come, so its type is only a guess */
} SqlValue;

extern SqlValue sql_of_operand(Operand operand, List *uses);
extern Operand sql_operand(SqlValue value);
extern SqlValue sql_row_number(void);

/* Turns the empty text of a value with `has_blanks` into NULL, and leaves any other alone. */
extern SqlValue sql_without_blanks(SqlValue value);

/* These undo that, if nothing has been done to the value since. Otherwise the first gives NULL. */
extern const char *sql_bare_column(SqlValue value);
extern SqlValue sql_with_blanks(SqlValue value);

/* Gives a value that is absent the type of another. */
extern SqlValue sql_null_like(SqlValue absent, SqlValue other);

/* Leaves a value alone if it has the type already. */
extern SqlValue sql_convert(SqlValue value, ValueType type, const char *place);

extern SqlValue sql_cast(SqlValue value, Oid storage);

/* Gives text the SQL type text. */
extern SqlValue sql_plain(SqlValue value);

/* Text sorts by code point, whatever the database's locale, so that runs repeat anywhere. */
extern SqlValue sql_sortable(SqlValue value);
extern SqlValue sql_default_collation(SqlValue value);

/* The type in which two values can be compared or appended, or VALUE_UNKNOWN. */
extern ValueType sql_common_type(SqlValue a, SqlValue b);

/* Gives two values of one type one SQL type too. */
extern void sql_unify_storage(SqlValue *a, SqlValue *b);
extern char *sql_equal(SqlValue a, SqlValue b);

/* A value made from another by a format with one %s. */
extern SqlValue sql_apply(const char *format, SqlValue argument, ValueType type, Oid storage);

/* The default replaces NULL. Without a default, the value is left alone. */
extern SqlValue sql_with_default(SqlValue value, const char *default_text,
								 const Declaration *declared, const char *place);

#endif
