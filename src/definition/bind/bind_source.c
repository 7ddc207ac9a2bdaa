/* Binds a source step: a table's columns, and those of the tables it refers to, become fields. */
#include "postgres.h"

#include "catalog/pg_collation.h"
#include "catalog/pg_type.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"

#include "definition/bind/guess.h"
#include "definition/bind/key_match.h"
#include "definition/bind/layout.h"
#include "definition/bind/open_text.h"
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

	reached->columns = append_unique_string(reached->columns, quoted);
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

static char *
where_clause(const List *conditions, const char *separator)
{
	return conditions != NIL ? psprintf("%sWHERE %s", separator, join_strings(conditions, " AND "))
							 : "";
}

/* A table without a unique key must still not multiply the source's rows. */
static const char *
parent_rows(const Reached *parent, bool converts_key)
{
	const char *table = quote_relation(parent->table.relid);
	List *live = live_row_conditions(parent->table, "p", true);
	char *key = linitial(parent->columns);
	List *order;
	ListCell *cell;

	if (!converts_key && column_is_unique(parent->table.relid, parent->reference.key))
		return live == NIL
				   ? table
				   : psprintf("(SELECT %s FROM %s p%s)", join_strings(parent->columns, ", "), table,
							  where_clause(live, " "));
	if (converts_key)
		key = psprintf("hierroll.formula_long_id(%s::text)", key);
	order = list_make1(key);
	for_each_from (cell, parent->columns, 1)
		order = lappend(order, psprintf("%s::text COLLATE \"C\"", (char *) lfirst(cell)));
	return psprintf("(SELECT DISTINCT ON (%s) %s FROM %s p%s ORDER BY %s)", key,
					join_strings(parent->columns, ", "), table, where_clause(live, " "),
					join_strings(order, ", "));
}

static char *
join_condition(const Reached *parent)
{
	const FoundColumn *column = parent->reference.column;
	const FoundColumn *key = parent->reference.key;
	const char *left = psprintf("%s.%s", parent->child->alias, quote_identifier(column->name));
	const char *right = psprintf("%s.%s", parent->alias, quote_identifier(key->name));
	const char *not_blank = key->is_text ? psprintf(" AND %s::text <> ''", right) : "";

	if (is_integer_type(column->type) && is_integer_type(key->type))
		return psprintf("%s = %s", left, right);
	if (column->collation != key->collation && OidIsValid(column->collation))
		left = quote_cast(left, column->type, -1, key->collation);
	if (column->type == key->type)
		return psprintf("%s%s", quote_equality(left, right, key->type), not_blank);
	return psprintf("%s::text = %s::text%s", left, right, not_blank);
}

static SqlValue
reference_key(const Reached *reached, const char *field, const FoundColumn *column)
{
	return (SqlValue){.sql = psprintf("(%s.%s::text COLLATE \"default\")", reached->alias,
									  quote_identifier(column->name)),
					  .type = VALUE_TEXT,
					  .storage = TEXTOID,
					  .source = sampled_column(reached->table, field, column)};
}

/* A foreign key shows that both ends spell their ids alike. */
static char *
join_parent(const Binding *binding, const Reached *parent)
{
	const Relationship *reference = &parent->reference;
	SqlValue left = reference_key(parent->child, reference->field, reference->column);
	SqlValue right = reference_key(parent, "Id", reference->key);

	if (reference->column->is_text && reference->key->is_text &&
		!column_refers(parent->child->table.relid, reference->column))
		match_id_forms(binding, &left, &right);

	/* A key that has been converted has no source. */
	return psprintf("\nLEFT JOIN %s %s ON %s", parent_rows(parent, right.source == NULL),
					parent->alias,
					left.source != NULL && right.source != NULL
						? join_condition(parent)
						: psprintf("%s AND %s <> ''", sql_equal(left, right), right.sql));
}

static const char *
from_clause(const Binding *binding, List *tables)
{
	const SourceStep *source = &binding->step->source;
	FoundTable own = ((Reached *) linitial(tables))->table;
	StringInfoData sql;
	ListCell *cell;

	initStringInfo(&sql);
	appendStringInfo(&sql, "FROM %s t", quote_relation(own.relid));
	for_each_from (cell, tables, 1)
		appendStringInfoString(&sql, join_parent(binding, lfirst(cell)));
	appendStringInfoString(
		&sql,
		where_clause(live_row_conditions(own, "t", !source->is_dataset && !source->is_file), "\n"));
	return sql.data;
}

static SqlValue
type_column(const char *sql, const Trace *trace, const SourceField *field, const char *place)
{
	const FoundColumn *column = trace->column;
	Declaration declared = field->declared;
	bool is_integer = is_integer_type(column->type);

	/* The empty text in a dataset of ours was computed. */
	bool has_blanks = column->is_text && trace->table->recorded == NIL;
	Operand operand;
	SqlValue value;

	if (declared.type == VALUE_UNKNOWN)
		declared.type = column->is_text
							? type_of_text(trace)
							: undeclared_type(field->name, field->default_text, column->type);
	if (declared.length == 0 &&
		(declared.type == VALUE_TEXT ? is_integer || column->type == UUIDOID
									 : declared.type == VALUE_NUMBER && is_integer &&
										   (!declared.has_scale || !declared.scale)))
		return (SqlValue){.sql = sql, .type = declared.type, .storage = column->type};

	if (OidIsValid(column->collation) && column->collation != DEFAULT_COLLATION_OID)
		sql = psprintf("(%s COLLATE \"default\")", sql);
	operand = operand_from_column(sql, column->type);
	if (has_blanks && declared.type == VALUE_MULTI)
		operand.sql = psprintf("NULLIF(%s, '')", operand.sql);
	operand = operand_convert(operand, &declared, place);

	/* A checkbox is the text true or false, unless the document declares otherwise. */
	if (operand.type == VALUE_BOOLEAN && field->declared.type == VALUE_UNKNOWN)
		operand = operand_convert(operand, &(Declaration){VALUE_TEXT}, place);
	operand.calendar = field->calendar;
	value = sql_of_operand(operand, NIL);
	if (column->is_text && value.type == VALUE_TEXT)
	{
		value.calendar = field->calendar; /* it may hold dates */
		value.has_blanks = has_blanks;
		value.may_be_number = declared.type == VALUE_UNKNOWN && is_open_text(trace);
		value.source = sampled_column(trace->holder, trace->field, column);
	}
	return value;
}

static Trace *
trace_of_field(const Binding *binding, const SourceField *field)
{
	return trace_of_table(binding->traces, traced_table(binding->traces, binding->step),
						  field->name);
}

static SqlValue
read_field(const Binding *binding, List **tables, const SourceField *field)
{
	const char *place = step_place(binding->step, NULL);
	const Trace *trace = trace_of_field(binding, field);
	const FoundColumn *column = trace->column;
	Reached *reached = linitial(*tables);
	SqlValue value;

	for (const char *rest = trace->name; rest < trace->field; rest = strchr(rest, '.') + 1)
		reached = reach_parent(tables, reached,
							   pnstrdup(trace->name, strchr(rest, '.') - trace->name + 1),
							   pnstrdup(rest, strcspn(rest, ".")), place);
	if (column == NULL)
		column = table_require_column(reached->table, trace->field, place);

	value = type_column(use_column(reached, column), trace, field,
						step_place(binding->step, field->alias));
	value.is_implied = field->is_implied;
	value.is_unique = reached->child == NULL &&
					  (value.storage == column->type ||
					   (value.type == VALUE_TEXT && column->type == VARCHAROID)) &&
					  value.storage != NUMERICOID && column_is_unique(reached->table.relid, column);
	return value;
}

/* Before its first run, a definition's own dataset has no rows. */
static SqlValue
absent_field(const Binding *binding, const SourceField *field)
{
	ValueType type = field->declared.type;
	SqlValue value;

	if (type == VALUE_UNKNOWN)
		type = likely_type(trace_of_field(binding, field));
	if (type == VALUE_UNKNOWN)
		type = VALUE_TEXT;
	value = sql_of_operand(
		(Operand){psprintf("NULL::%s", format_type_be(value_type_oid(type))), type}, NIL);

	/* With no rows any fiscal year will do, and an append takes the calendar of another input. */
	value.calendar.has_fiscal_year = true;
	value.is_absent = field->declared.type == VALUE_UNKNOWN;
	return value;
}

static DatasetField
recorded_field(const Binding *binding, const SourceField *field)
{
	const Trace *trace = trace_of_field(binding, field);

	return dataset_field_of(trace->table->recorded,
							trace->column ? trace->column->name : field->name);
}

/* A step that lists no fields reads all of a dataset's, as the step that wrote them had them. */
static List *
whole_dataset(const Binding *binding, const TracedTable *table)
{
	List *fields = dataset_source_fields(binding->traces, binding->step);
	ListCell *cell;

	foreach (cell, fields)
		((SourceField *) lfirst(cell))->calendar = recorded_field(binding, lfirst(cell)).calendar;
	foreach (cell, table->fields)
	{
		const Trace *trace = lfirst(cell);

		if (trace->is_required && trace->column == NULL && !table_is_to_come(table))
			table_require_column(table->found, trace->name, step_place(binding->step, NULL));
	}
	return fields;
}

static List *
listed_fields(const Binding *binding)
{
	List *fields = NIL;
	ListCell *cell;

	foreach (cell, binding->step->source.fields)
	{
		const Trace *trace = trace_of_field(binding, lfirst(cell));

		if (trace->column != NULL || trace->is_required)
			fields = lappend(fields, lfirst(cell));
	}
	return fields;
}

/* The fields, and then those that only the filter reads. */
static List *
with_filter_fields(const Step *step, const List *fields)
{
	List *all = list_copy(fields);
	List *aliases = NIL;
	FormulaUses uses = {0};
	ListCell *cell;

	foreach (cell, fields)
		aliases = lappend(aliases, unconstify(char *, ((SourceField *) lfirst(cell))->alias));
	step_collect_uses(step, &uses);
	foreach (cell, uses.fields)
		if (find_string(aliases, lfirst(cell)) < 0)
			all = lappend(all, make_source_field(lfirst(cell), lfirst(cell)));
	return all;
}

static Select *
bind_dataset_to_come(Binding *binding, const List *fields)
{
	Select *select = new_select(binding);
	ListCell *cell;

	if (binding->mode == BIND_TO_RUN)
		ereport(NOTICE, errmsg("dataset \"%s\" does not exist yet, and is read as empty",
							   binding->step->source.object));
	foreach (cell, fields)
		select_add(select, ((SourceField *) lfirst(cell))->alias,
				   absent_field(binding, lfirst(cell)));
	select->clauses = "WHERE false";
	select->is_cheap = true;
	return select;
}

static Select *
bind_table(Binding *binding, FoundTable table, const List *fields)
{
	Reached *own = palloc0(sizeof(Reached));
	List *tables = list_make1(own);
	Select *select = new_select(binding);
	char relkind = get_rel_relkind(table.relid);
	ListCell *cell;

	*own = (Reached){.path = "", .alias = "t", .table = table};
	foreach (cell, fields)
	{
		const SourceField *field = lfirst(cell);
		Column *column = select_add(select, field->alias, read_field(binding, &tables, field));

		if (binding->step->source.fields == NIL)
			column->value.is_system = recorded_field(binding, field).is_system;
	}

	if (binding->mode == BIND_TO_RUN)
		foreach (cell, tables)
			binding->read_relids = list_concat_unique_oid(
				binding->read_relids, lock_for_reading(((Reached *) lfirst(cell))->table.relid));

	select->clauses = from_clause(binding, tables);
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
	const TracedTable *traced;
	List *fields;
	Select *table;
	Select *select;
	ListCell *cell;

	if (binding->mode == BIND_TO_CHECK)
		return bind_declared_fields(binding);

	traced = traced_table(binding->traces, step);
	if (!table_is_to_come(traced))
		table_require(traced->found, step_place(step, NULL));
	fields = step->source.fields != NIL ? listed_fields(binding) : whole_dataset(binding, traced);
	table = table_is_to_come(traced)
				? bind_dataset_to_come(binding, with_filter_fields(step, fields))
				: bind_table(binding, traced->found, with_filter_fields(step, fields));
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
				   sql_with_blanks(sql_with_default(value, field->default_text, &field->declared,
													step_place(step, field->alias))));
	}
	if (step->source.filter != NULL)
		select->clauses = psprintf("%s\nWHERE %s", select->clauses,
								   bind_condition(binding, select, table, step->source.filter));
	return select;
}
