/* Checks a hierarchy's and its measures' arguments, both when they are given and at each use. */
#include "postgres.h"

#include "catalog/pg_collation_d.h"
#include "catalog/pg_type_d.h"
#include "miscadmin.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"

#include "argument/fact_value.h"
#include "pg/attempt.h"
#include "pg/compat.h"
#include "registry/source_table.h"
#include "stored/check.h"
#include "stored/stored_tables.h"

/* Whether some column can be read. Which ones are needed is left to the query. */
static void
check_readable(Oid relid)
{
	if (OidIsValid(relid) && pg_class_aclcheck(relid, GetUserId(), ACL_SELECT) != ACLCHECK_OK &&
		pg_attribute_aclcheck_all(relid, GetUserId(), ACL_SELECT, ACLMASK_ANY) != ACLCHECK_OK)
		ereport(ERROR, errcode(ERRCODE_INSUFFICIENT_PRIVILEGE),
				errmsg("permission denied for table %s", get_rel_name(relid)),
				errhint("The hierarchy's owner, \"%s\", needs SELECT on it.",
						GetUserNameFromId(GetUserId(), false)));
}

static void
check_column_name(const SqlExpr *expression, const List *taken, const char *argument)
{
	if (expression->name == NULL)
		ereport(ERROR, errcode(ERRCODE_INVALID_COLUMN_DEFINITION),
				errmsg("an item of \"%s\" has no name", argument),
				errhint("Write it as: expression AS name."));
	if (column_named(taken, expression->name) != NULL)
		ereport(ERROR, errcode(ERRCODE_DUPLICATE_COLUMN),
				errmsg("\"%s\" would make a second column \"%s\"", argument, expression->name),
				errhint("Give it another name with AS."));
}

static SqlExpr *
copy_expression(const SqlExpr *expression)
{
	return memcpy(palloc(sizeof(SqlExpr)), expression, sizeof(SqlExpr));
}

static void
check_details(StoredHierarchy *stored)
{
	const Shape *shape = stored->shape;
	List *attributes =
		stored->attributes ? argument_list(shape->nodes, "attributes", stored->attributes) : NIL;
	ListCell *cell;

	stored->shape->attributes = attributes;
	stored->details = NIL;
	if (list_length(shape->id) > 1)
		foreach (cell, shape->id)
		{
			SqlExpr *part = copy_expression(lfirst(cell));

			if (part->name == NULL || column_named(node_table_columns(stored), part->name) != NULL)
				part->name = psprintf("id_%d", foreach_current_index(cell) + 1);
			stored->details = lappend(stored->details, part);
		}
	foreach (cell, attributes)
	{
		check_column_name(lfirst(cell), node_table_columns(stored), "attributes");
		stored->details = lappend(stored->details, lfirst(cell));
	}
}

static void
check_hierarchy(StoredHierarchy *stored)
{
	stored->shape = shape_check(&stored->spec);
	if (!OidIsValid(get_array_type(getBaseType(stored->shape->shown_id.type))))
		ereport(ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
				errmsg("cannot store a hierarchy whose ids have type %s",
					   format_type_be(stored->shape->shown_id.type)),
				errhint("Cast \"id\" and \"parent\" to text."));
	if (stored->label != NULL)
	{
		SqlExpr *label = argument_expression(stored->shape->nodes, "label", stored->label);

		label->sql = psprintf("CAST(%s AS pg_catalog.text)", label->sql);
		label->type = TEXTOID;
		label->typmod = -1;
		label->collation = DEFAULT_COLLATION_OID;
		stored->label_text = label;
	}
	check_details(stored);
}

void
stored_hierarchy_check_new(StoredHierarchy *stored)
{
	stored->nodes = source_table_name(stored->spec.nodes.relid);
	stored->edges = source_table_name(stored->spec.edges.relid);
	check_readable(stored->spec.nodes.relid);
	check_readable(stored->spec.edges.relid);
	check_hierarchy(stored);
}

static const char *
time_type_of(const Measure *measure)
{
	return aggregate_info(measure->aggregate)->is_numeric && is_time(measure->value)
			   ? format_type_be(getBaseType(measure->value->type))
			   : NULL;
}

/* The wide view would show a number as a time, or a time as another. */
static void
check_same_time_type(const StoredMeasure *measure)
{
	const char *now = time_type_of(measure->measure);
	const char *before = measure->time_type;

	if (now && before ? strcmp(now, before) != 0 : now != before)
		ereport(ERROR, errcode(ERRCODE_DATATYPE_MISMATCH),
				errmsg("the value of measure \"%s\" has changed from %s to %s", measure->type,
					   before ? before : "a number", now ? now : "a number"));
}

void
stored_measure_check_new(const StoredHierarchy *stored, StoredMeasure *measure)
{
	List *columns;
	ListCell *cell;

	measure->facts = source_table_name(measure->spec.facts.relid);
	check_readable(measure->spec.facts.relid);
	measure->measure = measure_check(stored->shape, &measure->spec);
	measure->time_type = time_type_of(measure->measure);

	columns = list_concat(measure_table_columns(stored, NULL), share_columns());
	foreach (cell, measure->measure->groups)
	{
		const SqlExpr *group = lfirst(cell);
		OwnedColumn *column = palloc0(sizeof(OwnedColumn));

		check_column_name(group, columns, "group_by");
		column->name = group->name;
		columns = lappend(columns, column);
	}
}

/* The arguments were right once, so what they name has changed. */
static NORETURN void
rethrow_with_remedy(MemoryContext context, const char *repoint)
{
	ErrorData *error;

	MemoryContextSwitchTo(context);
	error = CopyErrorData();
	if (ERRCODE_TO_CATEGORY(error->sqlerrcode) != ERRCODE_SYNTAX_ERROR_OR_ACCESS_RULE_VIOLATION)
		PG_RE_THROW();
	FlushErrorState();
	error->hint = psprintf("Undo the change to the source, or %s.", repoint);
	ReThrowError(error);
}

void
stored_hierarchy_check(StoredHierarchy *stored)
{
	MemoryContext context = CurrentMemoryContext;
	const char *repoint =
		psprintf("define \"%s\" anew with hierroll.create_hierarchy(..., replace => true)",
				 stored->object->name);

	stored->spec.nodes.relid = source_table_find(stored->object, stored->nodes, repoint);
	stored->spec.edges.relid = source_table_find(stored->object, stored->edges, repoint);
	PG_TRY();
	{
		check_hierarchy(stored);
	}
	PG_CATCH();
	{
		rethrow_with_remedy(context, repoint);
	}
	PG_END_TRY();
}

void
stored_measure_check(const StoredHierarchy *stored, StoredMeasure *measure)
{
	MemoryContext context = CurrentMemoryContext;
	const char *repoint =
		psprintf("define measure \"%s\" anew with hierroll.add_measure(..., replace => true)",
				 measure->type);

	measure->spec.name = measure->type;
	measure->spec.facts.relid = source_table_find(stored->object, measure->facts, repoint);
	PG_TRY();
	{
		measure->measure = measure_check(stored->shape, &measure->spec);
		check_same_time_type(measure);
	}
	PG_CATCH();
	{
		rethrow_with_remedy(context, repoint);
	}
	PG_END_TRY();
}

typedef struct MeasureTrial
{
	const StoredHierarchy *stored;
	StoredMeasure measure;
} MeasureTrial;

static void
try_measure(void *argument)
{
	MeasureTrial *trial = argument;

	stored_measure_check(trial->stored, &trial->measure);
}

const StoredMeasure *
stored_measure_try(const StoredHierarchy *stored, const StoredMeasure *measure)
{
	MeasureTrial *trial = palloc(sizeof(MeasureTrial));

	*trial = (MeasureTrial){stored, *measure};
	return attempt(try_measure, trial) == NULL ? &trial->measure : NULL;
}
