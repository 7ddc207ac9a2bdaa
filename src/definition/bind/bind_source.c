/* Binds a source step: a table's columns, and those of the tables it refers to, become fields. */
#include "postgres.h"

#include "catalog/pg_collation.h"
#include "catalog/pg_type.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"

#include "definition/bind/bind.h"
#include "definition/dataset_field.h"
#include "pg/quote.h"
#include "pg/relation.h"
#include "pg/snapshot.h"
#include "pg/strings.h"

#define MAX_RELATED_TABLES 100

/* The source's own table, or one that a path of references leads to. */
typedef struct Reached
{
	const char *path; /* "Account.Owner" */
	const char *alias;
	FoundTable table;
	Relationship reference; /* the last of the path */
	const struct Reached *child;
	List *columns; /* of quoted names */
} Reached;

static const char *
use_column(Reached *reached, const FoundColumn *column)
{
	const char *quoted = quote_identifier(column->name);

	if (find_string(reached->columns, quoted) < 0)
		reached->columns = lappend(reached->columns, unconstify(char *, quoted));
	if (column->is_domain)
		return psprintf("%s.%s::%s", reached->alias, quoted, quote_type(column->type, -1));
	return psprintf("%s.%s", reached->alias, quoted);
}

static Reached *
reach_parent(List **tables, Reached *child, const char *path, const char *relationship,
			 const char *place)
{
	Reached *parent;
	ListCell *cell;

	foreach (cell, *tables)
		if (strcmp(((Reached *) lfirst(cell))->path, path) == 0)
			return lfirst(cell);
	if (list_length(*tables) > MAX_RELATED_TABLES)
		ereport(ERROR, errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
				errmsg("%s follows more than %d references", place, MAX_RELATED_TABLES),
				errhint("Read some of the objects in nodes of their own, and join them."));

	parent = palloc0(sizeof(Reached));
	parent->path = path;
	parent->alias = psprintf("t%d", list_length(*tables));
	parent->reference =
		relationship_require(child->table, table_follow(child->table, relationship, NULL), place);
	parent->table = parent->reference.parent;
	parent->child = child;
	use_column(child, parent->reference.column);
	use_column(parent, parent->reference.key);
	*tables = lappend(*tables, parent);
	return parent;
}

/* A table without a unique key must still not multiply the source's rows. */
static const char *
parent_rows(const Reached *parent)
{
	const char *key = linitial(parent->columns);
	List *order = list_make1(unconstify(char *, key));
	ListCell *cell;

	if (column_is_unique(parent->table.relid, parent->reference.key))
		return quote_relation(parent->table.relid);
	for_each_from (cell, parent->columns, 1)
		order = lappend(order, psprintf("%s::text COLLATE \"C\"", (char *) lfirst(cell)));
	return psprintf("(SELECT DISTINCT ON (%s) %s FROM %s ORDER BY %s)", key,
					join_strings(parent->columns, ", "), quote_relation(parent->table.relid),
					join_strings(order, ", "));
}

static char *
join_condition(const Reached *parent)
{
	const FoundColumn *column = parent->reference.column;
	const FoundColumn *key = parent->reference.key;
	const char *left = psprintf("%s.%s", parent->child->alias, quote_identifier(column->name));
	const char *right = psprintf("%s.%s", parent->alias, quote_identifier(key->name));

	if (is_integer_type(column->type) && is_integer_type(key->type))
		return psprintf("%s = %s", left, right);
	if (column->collation != key->collation && OidIsValid(column->collation))
		left = quote_cast(left, column->type, -1, key->collation);
	if (column->type == key->type)
		return quote_equality(left, right, key->type);
	return psprintf("%s::text = %s::text", left, right);
}

static const char *
from_clause(List *tables)
{
	StringInfoData sql;
	ListCell *cell;

	initStringInfo(&sql);
	appendStringInfo(&sql, "FROM %s t",
					 quote_relation(((Reached *) linitial(tables))->table.relid));
	for_each_from (cell, tables, 1)
	{
		const Reached *parent = lfirst(cell);

		appendStringInfo(&sql, "\nLEFT JOIN %s %s ON %s", parent_rows(parent), parent->alias,
						 join_condition(parent));
	}
	return sql.data;
}

/* Salesforce's ids are text, though a copy may keep them as numbers. */
static ValueType
undeclared_type(const SourceField *field, Oid column_type)
{
	size_t length = strlen(field->name);
	bool is_id = length >= 2 && strcmp(field->name + length - 2, "Id") == 0;
	Datum number;

	if (column_type == UUIDOID || (column_type == NUMERICOID && is_id))
		return VALUE_TEXT;
	if (!is_integer_type(column_type))
		return VALUE_UNKNOWN;
	if (field->default_text != NULL && field->default_text[0] != '\0')
		is_id |= !value_try_text(field->default_text, VALUE_NUMBER, &number);
	return is_id ? VALUE_TEXT : VALUE_NUMBER;
}

static SqlValue
type_column(const char *sql, const FoundColumn *column, const SourceField *field, const char *place)
{
	Declaration declared = field->declared;
	bool is_integer = is_integer_type(column->type);
	Operand operand;

	if (declared.type == VALUE_UNKNOWN)
		declared.type = undeclared_type(field, column->type);
	if (declared.length == 0 &&
		(declared.type == VALUE_TEXT ? is_integer || column->type == UUIDOID
									 : declared.type == VALUE_NUMBER && is_integer &&
										   (!declared.has_scale || !declared.scale)))
		return (SqlValue){.sql = sql, .type = declared.type, .storage = column->type};

	if (OidIsValid(column->collation) && column->collation != DEFAULT_COLLATION_OID)
		sql = psprintf("(%s COLLATE \"default\")", sql);
	operand = operand_convert(operand_from_column(sql, column->type), &declared, place);
	operand.calendar = field->calendar;
	return sql_of_operand(operand, NIL);
}

static SqlValue
read_field(List **tables, const SourceField *field, const Step *step)
{
	const char *place = step_place(step, NULL);
	Reached *reached = linitial(*tables);
	const char *rest = field->name;
	const FoundColumn *column;
	const char *dot;
	SqlValue value;

	/* A column's own name may hold dots. */
	while ((column = table_find_column(reached->table, rest)) == NULL &&
		   (dot = strchr(rest, '.')) != NULL)
	{
		reached = reach_parent(tables, reached, pnstrdup(field->name, dot - field->name + 1),
							   pnstrdup(rest, dot - rest), place);
		rest = dot + 1;
	}
	if (column == NULL)
		column = table_require_column(reached->table, rest, place);

	value = type_column(use_column(reached, column), column, field, step_place(step, field->alias));
	value.is_unique = reached->child == NULL &&
					  (value.storage == column->type ||
					   (value.type == VALUE_TEXT && column->type == VARCHAROID)) &&
					  value.storage != NUMERICOID && column_is_unique(reached->table.relid, column);
	return value;
}

/* A step that lists no fields reads all of a dataset's, as the step that wrote them had them. */
static List *
dataset_source_fields(FoundTable table, List **system_fields)
{
	List *recorded = dataset_fields_read(table.relid);
	List *fields = NIL;
	ListCell *cell;

	foreach (cell, table.columns)
	{
		DatasetField stored = dataset_field_of(recorded, ((RelationColumn *) lfirst(cell))->name);
		SourceField *field = make_source_field(stored.name, stored.name);

		field->calendar = stored.calendar;
		fields = lappend(fields, field);
		if (stored.is_system)
			*system_fields = lappend(*system_fields, field);
	}
	return fields;
}

static Select *
bind_table(Binding *binding, List **fields)
{
	const Step *step = binding->step;
	Reached *own = palloc0(sizeof(Reached));
	List *tables = list_make1(own);
	List *system_fields = NIL;
	Select *select = new_select(binding);
	FormulaUses uses = {0};
	char relkind;
	ListCell *cell;

	own->path = "";
	own->alias = "t";
	own->table = table_require(table_of_source(binding->sources, binding->targets, step),
							   step_place(step, NULL));
	*fields = step->source.fields;
	if (*fields == NIL)
		*fields = dataset_source_fields(own->table, &system_fields);
	foreach (cell, *fields)
	{
		const SourceField *field = lfirst(cell);
		Column *column = select_add(select, field->alias, read_field(&tables, field, step));

		column->value.is_system = list_member_ptr(system_fields, field);
	}

	step_collect_uses(step, &uses);
	foreach (cell, uses.fields)
		if (select_find(select, lfirst(cell)) == NULL)
			select_add(select, lfirst(cell),
					   read_field(&tables, make_source_field(lfirst(cell), lfirst(cell)), step));

	if (binding->mode == BIND_TO_RUN)
		foreach (cell, tables)
			binding->read_relids = list_concat_unique_oid(
				binding->read_relids, lock_for_reading(((Reached *) lfirst(cell))->table.relid));

	relkind = get_rel_relkind(own->table.relid);
	select->clauses = from_clause(tables);
	select->is_cheap = relkind != RELKIND_VIEW && relkind != RELKIND_FOREIGN_TABLE;
	return select;
}

static Select *
bind_declared_fields(Binding *binding)
{
	Select *select = new_select(binding);
	ListCell *cell;

	foreach (cell, binding->step->source.fields)
	{
		const SourceField *field = lfirst(cell);

		if (field->declared.type == VALUE_UNKNOWN)
			return NULL;
		select_add(
			select, field->alias,
			sql_of_operand((Operand){"NULL", field->declared.type, false, field->calendar}, NIL));
	}
	return select->columns ? select : NULL;
}

Select *
bind_source(Binding *binding)
{
	const Step *step = binding->step;
	bool has_defaults = false;
	List *fields;
	Select *table;
	Select *select;
	ListCell *cell;

	if (binding->mode == BIND_TO_CHECK)
		return bind_declared_fields(binding);

	table = bind_table(binding, &fields);
	foreach (cell, fields)
		has_defaults |= ((SourceField *) lfirst(cell))->default_text != NULL;
	if (!has_defaults && step->source.filter == NULL)
		return table;

	select = new_select_from(binding, table);
	select->is_cheap = table->is_cheap;
	select->hides_statistics = has_defaults;
	foreach (cell, fields)
	{
		const SourceField *field = lfirst(cell);
		SqlValue value = sql_of_column(list_nth(table->columns, foreach_current_index(cell)), "s");

		select_add(select, field->alias,
				   sql_with_default(value, field->default_text, &field->declared,
									step_place(step, field->alias)));
	}
	if (step->source.filter != NULL)
		select->clauses = psprintf("%s\nWHERE %s", select->clauses,
								   bind_condition(binding, select, table, step->source.filter));
	return select;
}
