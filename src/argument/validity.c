/* Checks valid_during, and reads a row's span from a range or from a start and an end. */
#include "postgres.h"

#include "utils/builtins.h"
#include "utils/lsyscache.h"
#include "utils/rangetypes.h"

#include "argument/deparse.h"
#include "argument/hint.h"
#include "argument/keytype.h"
#include "argument/validity.h"
#include "pg/compat.h"
#include "pg/quote.h"

static void
check_range(Validity *validity)
{
	const SqlExpr *given = linitial(validity->given);
	Oid type = getBaseType(given->type);

	if (!type_is_range(type) || !is_time_type(getBaseType(get_range_subtype(type))))
		ereport(ERROR, errcode(ERRCODE_DATATYPE_MISMATCH),
				errmsg("invalid argument \"valid_during\": must be a range of dates or timestamps, "
					   "not of type %s",
					   format_type_be(given->type)),
				errhint("Give such a range, or a start and an end, as in 'valid_from, valid_to'."));
	validity->parts = validity->given;
	validity->time_type = getBaseType(get_range_subtype(type));
	validity->range = lookup_type_cache(type, TYPECACHE_RANGE_INFO);
}

static Oid
bound_type(const SqlExpr *bound)
{
	if (!is_time_type(getBaseType(bound->type)))
		ereport(ERROR, errcode(ERRCODE_DATATYPE_MISMATCH),
				errmsg("invalid argument \"valid_during\": a start or an end must be a date or a "
					   "timestamp, not of type %s",
					   format_type_be(bound->type)),
				errhint("Use %s.", hint_cast("valid_during", bound, DATEOID)));
	return getBaseType(bound->type);
}

static void
check_bounds(Validity *validity)
{
	Oid start = bound_type(linitial(validity->given));
	Oid end = bound_type(lsecond(validity->given));

	validity->time_type = start == TIMESTAMPTZOID || end == DATEOID ? start : end;
	validity->parts = list_make2(cast_expression(linitial(validity->given), validity->time_type),
								 cast_expression(lsecond(validity->given), validity->time_type));
}

Validity *
validity_check(const Scope *rows, const char *text)
{
	Validity *validity = palloc0(sizeof(Validity));

	validity->given = argument_list(rows, "valid_during", text);
	if (list_length(validity->given) > 2)
		ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				errmsg("invalid argument \"valid_during\": it lists %d expressions",
					   list_length(validity->given)),
				errhint("Give a range, or a start and an end, as in 'valid_from, valid_to'."));
	if (list_length(validity->given) == 1)
		check_range(validity);
	else
		check_bounds(validity);
	return validity;
}

/* The moment of the value itself, or that of the next value of its type. */
static Moment
bound_moment(Datum value, Oid type, bool is_next)
{
	Moment moment = moment_of(value, type);

	if (moment == OPEN_END - 1)
		return OPEN_END;
	return moment == OPEN_START || !is_next ? moment
											: moment + (type == DATEOID ? USECS_PER_DAY : 1);
}

Span
validity_span(const Validity *validity, const Datum *values, const bool *nulls)
{
	Oid type = validity->time_type;
	RangeBound start = {values[0], nulls[0], true};
	RangeBound end = {.infinite = true};
	bool is_empty = false;

	if (validity->range == NULL)
		end = (RangeBound){values[1], nulls[1]};
	else if (!nulls[0])
		range_deserialize(validity->range, DatumGetRangeTypeP(values[0]), &start, &end, &is_empty);
	if (is_empty)
		return (Span){OPEN_START, OPEN_START};
	return (Span){start.infinite ? OPEN_START : bound_moment(start.val, type, !start.inclusive),
				  end.infinite ? OPEN_END : bound_moment(end.val, type, end.inclusive)};
}

char *
validity_holds_now_sql(const Validity *validity, const char *alias)
{
	const char *first = deparse_target(((SqlExpr *) linitial(validity->given))->query, alias);
	const char *now =
		psprintf("pg_catalog.statement_timestamp()::%s", quote_type(validity->time_type, -1));

	if (validity->range != NULL)
		return psprintf("(%s OPERATOR(pg_catalog.@>) %s::%s) IS NOT FALSE", first, now,
						quote_type(validity->range->rngelemtype->type_id, -1));
	return psprintf(
		"(%1$s OPERATOR(pg_catalog.<=) %3$s AND %3$s OPERATOR(pg_catalog.<) %2$s) IS NOT FALSE",
		first, deparse_target(((SqlExpr *) lsecond(validity->given))->query, alias), now);
}
