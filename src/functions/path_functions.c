/* The SQL functions with which our own queries compare paths as the engine does in memory. */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "utils/array.h"
#include "utils/builtins.h"

#include "forest/path.h"
#include "pg/compat.h"

static const char *
separator_argument(FunctionCallInfo fcinfo)
{
	const char *separator = text_to_cstring(PG_GETARG_TEXT_PP(1));

	check_separator(separator);
	return separator;
}

SQL_FUNCTION(hierroll_path_key);
Datum
hierroll_path_key(PG_FUNCTION_ARGS)
{
	PG_RETURN_TEXT_P(path_key(separator_argument(fcinfo), PG_GETARG_TEXT_PP(0), NULL));
}

SQL_FUNCTION(hierroll_path_keys);
Datum
hierroll_path_keys(PG_FUNCTION_ARGS)
{
	const char *separator = separator_argument(fcinfo);
	Datum *paths;
	bool *nulls;
	int count;

	deconstruct_array(PG_GETARG_ARRAYTYPE_P(0), TEXTOID, -1, false, TYPALIGN_INT, &paths, &nulls,
					  &count);
	for (int i = 0; i < count; i++)
		if (!nulls[i])
			paths[i] = PointerGetDatum(path_key(separator, DatumGetTextPP(paths[i]), NULL));
	PG_RETURN_ARRAYTYPE_P(
		construct_md_array(paths, nulls, 1, &count, &(int){1}, TEXTOID, -1, false, TYPALIGN_INT));
}

SQL_FUNCTION(hierroll_level_path);
Datum
hierroll_level_path(PG_FUNCTION_ARGS)
{
	Datum *levels;
	bool *nulls;
	int count;
	text *path;

	deconstruct_array(PG_GETARG_ARRAYTYPE_P(0), TEXTOID, -1, false, TYPALIGN_INT, &levels, &nulls,
					  &count);
	path = path_of_levels(separator_argument(fcinfo), levels, nulls, count);
	if (path == NULL)
		PG_RETURN_NULL();
	PG_RETURN_TEXT_P(path);
}
