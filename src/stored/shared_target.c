/* Checks that a target is free, or that the measures which share it agree. */
#include "postgres.h"

#include "utils/builtins.h"

#include "pg/compat.h"
#include "pg/strings.h"
#include "registry/catalog.h"
#include "registry/created_relation.h"
#include "stored/check.h"
#include "stored/intact.h"
#include "stored/measure_table.h"
#include "stored/shared_target.h"
#include "stored/stored_tables.h"

static void
check_name_is_free(const StoredHierarchy *stored, const StoredMeasure *measure)
{
	if (catalog_query("SELECT FROM hierroll.created_relation WHERE object_id = $1::int "
					  "AND schema_name = $2 AND relation_name IN ($3, $3 || '_report')",
					  stored->object->id_text, measure->target_schema, measure->target_name) != NIL)
		ereport(
			ERROR, errcode(ERRCODE_DUPLICATE_TABLE),
			errmsg("hierarchy \"%s\" already uses the name \"%s\" or \"%s_report\"",
				   stored->object->name, measure->target_name, measure->target_name),
			errhint("Pass another name as \"target\" or, to share a measure's table, its name."));
}

static List *
groups_of(const StoredHierarchy *stored, const StoredMeasure *measure)
{
	return list_copy_tail(measure_table_columns(stored, measure), SUMMARY_COLUMN_FIRST_GROUP);
}

static char *
describe_groups(const List *groups)
{
	List *items = NIL;
	ListCell *cell;

	foreach (cell, groups)
	{
		const OwnedColumn *group = lfirst(cell);

		items = lappend(items, psprintf("%s %s%s", quote_identifier(group->name),
										format_type_be(group->type), collate_clause(group)));
	}
	return join_strings(items, ", ");
}

static void
check_groups_agree(const StoredMeasure *measure, const List *groups, const StoredMeasure *other,
				   const List *other_groups)
{
	bool agree = strings_equal(owned_column_names(groups), owned_column_names(other_groups));

	for (int i = 0; agree && i < list_length(groups); i++)
		agree = column_fits(list_nth(groups, i), list_nth(other_groups, i));
	if (!agree)
		ereport(
			ERROR, errcode(ERRCODE_INVALID_TABLE_DEFINITION),
			errmsg("measures \"%s\" and \"%s\" cannot share table \"%s\"", measure->type,
				   other->type, measure->target_name),
			errdetail("The first has the groups (%s), and the second (%s).",
					  describe_groups(groups), describe_groups(other_groups)),
			errhint("Give the groups the same names, types and order, with AS and casts, or pass "
					"another \"target\". To change them for all, drop the other measures first."));
}

static char *
describe_periods(const TimingSpec *timing)
{
	if (timing->every == NULL)
		return "no periods";
	return psprintf("every => '%s' and fiscal_year_starts => %d", timing->every,
					timing->fiscal_year_starts);
}

static void
check_periods_agree(const StoredMeasure *measure, const StoredMeasure *other)
{
	const char *periods = describe_periods(&measure->measure->spec.timing);
	const char *other_periods = describe_periods(&other->spec.timing);

	if (strcmp(periods, other_periods) != 0)
		ereport(ERROR, errcode(ERRCODE_INVALID_TABLE_DEFINITION),
				errmsg("measures \"%s\" and \"%s\" cannot share table \"%s\"", measure->type,
					   other->type, measure->target_name),
				errdetail("The first has %s, and the second %s.", periods, other_periods),
				errhint("Give them the same, or pass another \"target\". To change the periods for "
						"all, drop the other measures first."));
}

/*
 * The table can change only for all its measures at once, as when a column that they all group by
 * has a new type. One that is out of order is taken to have the groups of the table.
 */
static void
check_fits_beside(const StoredHierarchy *stored, const StoredMeasure *measure, StoredMeasure *other)
{
	const StoredMeasure *checked = stored_measure_try(stored, other);
	Oid relid = created_relation_find(stored->object, measure->target_schema, measure->target_name);

	if (checked != NULL)
		check_groups_agree(measure, groups_of(stored, measure), other, groups_of(stored, checked));
	else if (OidIsValid(relid))
		check_groups_agree(measure, groups_of(stored, measure), other,
						   group_columns(stored, relid, true));
	else
		stored_measure_check(stored, other); /* raises its error */
}

void
check_target_suits(const StoredHierarchy *stored, const StoredMeasure *measure, bool may_join)
{
	const StoredMeasure *old = stored_measure_find(stored, measure->type, true);
	List *others = measures_beside(stored, measure);
	ListCell *cell;

	if ((old == NULL || !same_table(old, measure)) && (others == NIL || !may_join))
		check_name_is_free(stored, measure);
	foreach (cell, others)
		check_periods_agree(measure, lfirst(cell));
	if (others == NIL || measure_table_is_intact(stored, measure))
		return;
	foreach (cell, others)
		check_fits_beside(stored, measure, lfirst(cell));
}
