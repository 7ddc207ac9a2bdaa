/* hierroll.is_ancestor: one look-up in the node table, planned once for each call site. */
#include "postgres.h"

#include "executor/spi.h"
#include "utils/builtins.h"
#include "utils/memutils.h"

#include "pg/quote.h"
#include "registry/object.h"
#include "stored/report/selection.h"

typedef struct Lookup
{
	char *hierarchy;
	Oid id_type;
	SPIPlanPtr plan;
	MemoryContextCallback on_release;
} Lookup;

static void
release_plan(void *argument)
{
	SPI_freeplan(((Lookup *) argument)->plan);
}

static Lookup *
prepare_lookup(const char *hierarchy, MemoryContext context)
{
	/* Under a policy, the caller's search_path must not be able to pick another hierarchy. */
	const StoredObject *object = object_find_unambiguous(hierarchy, KIND_HIERARCHY);

	/* The definition is not loaded, since its table may still be that of an earlier release. */
	Oid table = node_table_find(&(StoredHierarchy){.object = object});
	Oid id_type = stored_id_type(table);
	Lookup *lookup = MemoryContextAlloc(context, sizeof(Lookup));
	const char *sql = psprintf(
		"SELECT FROM %s WHERE %s AND (pg_catalog.array_position(ancestors, $1) IS NOT NULL "
		"OR $3 AND ancestors IS NOT NULL AND %s)",
		quote_relation(table), quote_equality("node_id", "$2", id_type),
		quote_equality("node_id", "$1", id_type));

	*lookup = (Lookup){.hierarchy = MemoryContextStrdup(context, hierarchy),
					   .id_type = id_type,
					   .plan = SPI_prepare_cursor(sql, 3, (Oid[]){id_type, id_type, BOOLOID},
												  CURSOR_OPT_GENERIC_PLAN),
					   .on_release = {.func = release_plan, .arg = lookup}};
	SPI_keepplan(lookup->plan);
	MemoryContextRegisterResetCallback(context, &lookup->on_release);
	return lookup;
}

static const Lookup *
find_lookup(FmgrInfo *function, const char *hierarchy)
{
	Lookup *lookup;
	ListCell *cell;
	MemoryContext caller;

	foreach (cell, (List *) function->fn_extra)
		if (strcmp(((Lookup *) lfirst(cell))->hierarchy, hierarchy) == 0)
			return lfirst(cell);
	lookup = prepare_lookup(hierarchy, function->fn_mcxt);
	caller = MemoryContextSwitchTo(function->fn_mcxt);
	function->fn_extra = lappend(function->fn_extra, lookup);
	MemoryContextSwitchTo(caller);
	return lookup;
}

SQL_FUNCTION(hierroll_is_ancestor);
Datum
hierroll_is_ancestor(PG_FUNCTION_ARGS)
{
	Oid type = get_fn_expr_argtype(fcinfo->flinfo, 1);
	Datum values[3] = {[2] = PG_GETARG_DATUM(3)};
	const Lookup *lookup;
	bool found;

	SPI_connect();
	lookup = find_lookup(fcinfo->flinfo, text_to_cstring(PG_GETARG_TEXT_PP(0)));
	found = convert_id(PG_GETARG_DATUM(1), type, lookup->id_type, &values[0]) &&
			convert_id(PG_GETARG_DATUM(2), type, lookup->id_type, &values[1]) &&
			SPI_execute_plan(lookup->plan, values, NULL, true, 1) == SPI_OK_SELECT &&
			SPI_processed > 0;
	SPI_finish();
	PG_RETURN_BOOL(found);
}
