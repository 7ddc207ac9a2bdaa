/* Writes pieces of SQL text that mean the same under any search_path. */
#include "postgres.h"

#include "access/htup_details.h"
#include "catalog/pg_operator.h"
#include "lib/stringinfo.h"
#include "parser/parse_oper.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"
#include "utils/ruleutils.h"
#include "utils/syscache.h"

#include "pg/quote.h"
#include "pg/strings.h"

char *
quote_relation(Oid relid)
{
	char *name = get_rel_name(relid);

	if (name == NULL)
		ereport(ERROR, errcode(ERRCODE_UNDEFINED_TABLE),
				errmsg("relation with OID %u does not exist", relid),
				errhint("Pass the table's name."));
	return quote_qualified_identifier(get_namespace_name_or_temp(get_rel_namespace(relid)), name);
}

char *
quote_type(Oid type, int32 typmod)
{
	return format_type_extended(type, typmod,
								FORMAT_TYPE_TYPEMOD_GIVEN | FORMAT_TYPE_FORCE_QUALIFY);
}

char *
quote_collate_clause(Oid collation)
{
	if (!OidIsValid(collation))
		return "";
	return psprintf(" COLLATE %s", generate_collation_name(collation));
}

char *
quote_equality(const char *left, const char *right, Oid type)
{
	StringInfoData sql;
	Oid equality;

	get_sort_group_operators(type, false, true, false, NULL, &equality, NULL, NULL);
	initStringInfo(&sql);
	generate_operator_clause(&sql, left, type, equality, right, type);
	return sql.data;
}

char *
quote_cast(const char *value, Oid type, int32 typmod, Oid collation)
{
	return psprintf("(CAST(%s AS %s)%s)", value, quote_type(type, typmod),
					quote_collate_clause(collation));
}

char *
quote_key_equality(const char *key, const char *value, Oid type, Oid collation)
{
	return quote_equality(key, quote_cast(value, type, -1, collation), type);
}

char *
quote_columns(const List *names)
{
	return quote_columns_of(NULL, names);
}

char *
quote_columns_of(const char *alias, const List *names)
{
	List *columns = NIL;
	ListCell *cell;

	foreach (cell, names)
	{
		const char *name = quote_identifier(lfirst(cell));

		columns = lappend(columns, alias ? psprintf("%s.%s", alias, name) : pstrdup(name));
	}
	return join_strings(columns, ", ");
}

char *
quote_equality_operator(Oid type)
{
	Oid equality;
	HeapTuple row;
	Form_pg_operator form;
	char *sql;

	get_sort_group_operators(type, false, true, false, NULL, &equality, NULL, NULL);
	row = SearchSysCache1(OPEROID, ObjectIdGetDatum(equality));
	if (!HeapTupleIsValid(row))
		elog(ERROR, "cache lookup failed for operator %u", equality);
	form = (Form_pg_operator) GETSTRUCT(row);
	sql = psprintf("OPERATOR(%s.%s)", quote_identifier(get_namespace_name(form->oprnamespace)),
				   NameStr(form->oprname));
	ReleaseSysCache(row);
	return sql;
}
