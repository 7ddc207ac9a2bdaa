/* Converts values to and from text. */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "parser/parse_coerce.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"

#include "pg/cast.h"
#include "pg/compat.h"

struct TextCast
{
	Oid base_type;
	CoercionPathType method;
	FmgrInfo to_text; /* the cast's function, or else the output function */
	FmgrInfo input;
	Oid input_parameter;
};

bool
is_integer_type(Oid type)
{
	return type == INT8OID || type == INT4OID || type == INT2OID;
}

bool
integer_fits(int64 number, Oid type)
{
	Assert(is_integer_type(type));
	return type == INT8OID || number == (type == INT4OID ? (int32) number : (int16) number);
}

TextCast *
text_cast_create(Oid type)
{
	TextCast *cast = palloc(sizeof(TextCast));
	Oid function;
	bool is_varlena;

	cast->base_type = getBaseType(type);
	cast->method = find_coercion_pathway(TEXTOID, type, COERCION_EXPLICIT, &function);
	if (cast->method == COERCION_PATH_FUNC && get_func_nargs(function) != 1)
		cast->method = COERCION_PATH_COERCEVIAIO;
	if (cast->method != COERCION_PATH_FUNC)
		getTypeOutputInfo(type, &function, &is_varlena);
	fmgr_info(function, &cast->to_text);

	getTypeInputInfo(type, &function, &cast->input_parameter);
	fmgr_info(function, &cast->input);
	return cast;
}

static text *
integer_to_text(int64 value)
{
	text *result = palloc(VARHDRSZ + MAXINT8LEN + 1);

	SET_VARSIZE(result, VARHDRSZ + pg_lltoa(value, VARDATA(result)));
	return result;
}

text *
cast_to_text(TextCast *cast, Datum value)
{
	if (cast->base_type == INT8OID)
		return integer_to_text(DatumGetInt64(value));
	if (cast->base_type == INT4OID)
		return integer_to_text(DatumGetInt32(value));
	if (cast->method == COERCION_PATH_RELABELTYPE)
		return DatumGetTextPP(value);
	if (cast->method == COERCION_PATH_FUNC)
		return DatumGetTextPP(FunctionCall1(&cast->to_text, value));
	return cstring_to_text(OutputFunctionCall(&cast->to_text, value));
}

Datum
cast_from_text(TextCast *cast, const text *value)
{
	return InputFunctionCall(&cast->input, text_to_cstring(value), cast->input_parameter, -1);
}

bool
cast_if_it_fits(TextCast *cast, char *value, Datum *result)
{
	if (is_integer_type(cast->base_type))
	{
		char *end;
		int64 number;

		errno = 0;
		number = strtoi64(value, &end, 10);
		if (errno != 0 || end == value || *end != '\0' || !integer_fits(number, cast->base_type))
			return false;
	}
	*result = InputFunctionCall(&cast->input, value, cast->input_parameter, -1);
	return true;
}
