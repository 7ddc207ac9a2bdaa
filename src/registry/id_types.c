/*
 * The types role_id and relation_id: an OID in the table, and a name in a dump.
 *
 * A plain name would pass to whoever is next created under it. regrole and regclass dump what is
 * gone as a number, which after a restore may be something else, and fail to restore a name that
 * is missing. Here both come back as the invalid OID, which is written as an empty string.
 * The binary form is the same text, so that it too means the same in another database.
 */
#include "postgres.h"

#include "catalog/namespace.h"
#include "miscadmin.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"

#include "pg/compat.h"
#include "pg/quote.h"

SQL_FUNCTION(hierroll_role_id_in);
Datum
hierroll_role_id_in(PG_FUNCTION_ARGS)
{
	PG_RETURN_OID(get_role_oid(PG_GETARG_CSTRING(0), true));
}

SQL_FUNCTION(hierroll_role_id_out);
Datum
hierroll_role_id_out(PG_FUNCTION_ARGS)
{
	char *name = GetUserNameFromId(PG_GETARG_OID(0), true);

	PG_RETURN_CSTRING(name ? name : pstrdup(""));
}

SQL_FUNCTION(hierroll_relation_id_in);
Datum
hierroll_relation_id_in(PG_FUNCTION_ARGS)
{
	const char *name = PG_GETARG_CSTRING(0);

	if (name[0] == '\0')
		PG_RETURN_OID(InvalidOid);
	PG_RETURN_OID(
		RangeVarGetRelid(makeRangeVarFromNameList(parse_qualified_name(name)), NoLock, true));
}

SQL_FUNCTION(hierroll_relation_id_out);
Datum
hierroll_relation_id_out(PG_FUNCTION_ARGS)
{
	Oid relid = PG_GETARG_OID(0);

	PG_RETURN_CSTRING(get_rel_name(relid) ? quote_relation(relid) : pstrdup(""));
}

static Datum
receive_as_text(FunctionCallInfo fcinfo, PGFunction input)
{
	return DirectFunctionCall1(input, DirectFunctionCall1(cstring_recv, PG_GETARG_DATUM(0)));
}

static Datum
send_as_text(FunctionCallInfo fcinfo, PGFunction output)
{
	return DirectFunctionCall1(cstring_send, DirectFunctionCall1(output, PG_GETARG_DATUM(0)));
}

SQL_FUNCTION(hierroll_role_id_recv);
Datum
hierroll_role_id_recv(PG_FUNCTION_ARGS)
{
	return receive_as_text(fcinfo, hierroll_role_id_in);
}

SQL_FUNCTION(hierroll_role_id_send);
Datum
hierroll_role_id_send(PG_FUNCTION_ARGS)
{
	return send_as_text(fcinfo, hierroll_role_id_out);
}

SQL_FUNCTION(hierroll_relation_id_recv);
Datum
hierroll_relation_id_recv(PG_FUNCTION_ARGS)
{
	return receive_as_text(fcinfo, hierroll_relation_id_in);
}

SQL_FUNCTION(hierroll_relation_id_send);
Datum
hierroll_relation_id_send(PG_FUNCTION_ARGS)
{
	return send_as_text(fcinfo, hierroll_relation_id_out);
}
