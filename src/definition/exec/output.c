/* Fits the rows of a write or dataset step to its table, reads them, and later writes them. */
#include "postgres.h"

#include "access/xact.h"
#include "catalog/pg_type.h"
#include "parser/parse_coerce.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"
#include "utils/snapmgr.h"

#include "definition/bind/key_match.h"
#include "definition/bind/layout.h"
#include "definition/exec/dataset.h"
#include "definition/exec/output.h"
#include "pg/quote.h"
#include "pg/strings.h"

/* A reference that is filled by matching a value with a column of the parent. */
typedef struct Parent
{
	const Step *step;
	const WriteField *field;
	Relationship reference;
	const FoundColumn *matched;
} Parent;

Select *
bind_result(Binding *binding, const Step *step)
{
	Select *input = binding->outputs[step->number];
	Select *select;
	ListCell *cell;

	if (input == NULL || input->columns == NIL)
		ereport(ERROR, errcode(ERRCODE_WRONG_OBJECT_TYPE),
				errmsg("node \"%s\" has no fields", step->name),
				errhint("Choose another node, or give it some."));
	binding->step = step;
	select = new_select_from(binding, input);
	foreach (cell, input->columns)
		if (!((Column *) lfirst(cell))->value.is_hidden)
			select_add(select, ((Column *) lfirst(cell))->name,
					   sql_plain(sql_of_column(lfirst(cell), "s")));
	return select;
}

/* Salesforce has no empty text, so its files write "" for no value. */
static SqlValue
blank_as_null(SqlValue value)
{
	return value.storage == TEXTOID ? sql_apply("NULLIF(%s, '')", value, VALUE_TEXT, TEXTOID)
									: value;
}

/* Undoes what reading the column would do. The writeback then casts to the column's exact type. */
static SqlValue
for_column(SqlValue value, const FoundColumn *column, const char *place)
{
	if (value.storage == column->type ||
		(is_integer_type(value.storage) && is_integer_type(column->type)))
		return value;
	value = sql_plain(sql_convert(value, operand_from_column("NULL", column->type).type, place));
	if (column->type == TIMESTAMPOID)
		return sql_apply("(%s AT TIME ZONE 'UTC')", value, VALUE_DATETIME, TIMESTAMPOID);
	return TypeCategory(column->type) == TYPCATEGORY_STRING ? value : blank_as_null(value);
}

/* The writeback's cast would refuse the same values, but could not say which field has them. */
static SqlValue
checked_for_column(SqlValue value, const FoundColumn *column, const char *place)
{
	bool may_fail;

	if (value.type == VALUE_NUMBER && is_integer_type(column->type))
		may_fail =
			!is_integer_type(value.storage) || get_typlen(value.storage) > get_typlen(column->type);
	else if (value.type == VALUE_NUMBER)
		may_fail = column->type == NUMERICOID && column->typmod >= 0;
	else
		may_fail = value.storage == TEXTOID && (column->typmod >= 0 || !column->is_text);
	if (!may_fail)
		return value;
	if (value.type == VALUE_NUMBER)
		value = sql_cast(value, NUMERICOID);
	value.sql = psprintf("hierroll.formula_stored(%s, %s, %d, %s)", value.sql,
						 quote_literal_cstr(quote_type(column->type, -1)), column->typmod,
						 quote_literal_cstr(psprintf("in %s", place)));
	return value;
}

static void
bind_column(const Binding *binding, Output *output, FoundTable table, const WriteField *field,
			Column *value)
{
	const char *place = step_place(output->step, NULL);
	Writeback *writeback = &output->writeback;
	SqlValue written = sql_of_column(value, "s");
	bool is_key = write_field_is_key(&output->step->write, field);
	Parent *parent = NULL;
	const FoundColumn *column;

	if (field->relationship == NULL)
		column = table_require_column(table, field->target, place);
	else
	{
		parent = palloc(sizeof(Parent));
		parent->step = output->step;
		parent->field = field;
		parent->reference = relationship_require(
			table, table_follow(table, field->relationship, field->parent_object), place);
		parent->matched = table_require_column(parent->reference.parent, field->target, place);
		column = parent->reference.column;
	}
	place = step_place(output->step, field->source);
	if (is_key && column->is_text)
		written =
			key_for_column(binding, written, sampled_column(table, field->target, column), place);
	if (parent != NULL || pg_strcasecmp(field->target, "Id") == 0 ||
		column_refers(table.relid, column))
		written = blank_as_null(written);
	written = for_column(written, parent ? parent->matched : column, place);
	if (parent == NULL && !is_key)
		written = checked_for_column(written, column, place);
	select_add(output->rows, value->name, written);
	output->parents = lappend(output->parents, parent);
	writeback->columns = lappend(writeback->columns, unconstify(char *, column->name));
	if (is_key)
		writeback->key = lappend(writeback->key, llast(writeback->columns));
}

static Output *
output_bind(Binding *binding, const Step *step)
{
	Output *output = palloc0(sizeof(Output));
	Select *input = binding->outputs[step->number];
	const WriteStep *write = &step->write;
	FoundTable table;
	ListCell *cell;

	output->step = step;
	if (step->kind == STEP_DATASET)
	{
		output->dataset = dataset_table_name(binding->targets, step);
		output->rows = bind_result(binding, step);
		return output;
	}

	table = table_require(table_of_target(binding->targets, step), step_place(step, NULL));
	binding->step = step;
	output->rows = new_select_from(binding, input);
	output->writeback = (Writeback){
		.target = table.relid, .action = write->action, .phase = step_place(step, NULL)};
	foreach (cell, write->fields)
		if (write->action != WRITE_DELETE || write_field_is_key(write, lfirst(cell)))
			bind_column(binding, output, table, lfirst(cell),
						list_nth(input->columns, foreach_current_index(cell)));
	if (list_length(output->writeback.key) != list_length(write->key))
		ereport(ERROR, errcode(ERRCODE_INVALID_OBJECT_DEFINITION),
				errmsg("node \"%s\" has no value for its key \"%s\"", step->name,
					   join_strings(write->key, ", ")),
				errhint("Map a field to the key, or name another as the external id."));
	return output;
}

static void
refuse_shared_dataset(List *outputs, const Output *output)
{
	ListCell *cell;

	if (output->dataset == NULL)
		return;
	foreach (cell, outputs)
	{
		const Output *other = lfirst(cell);

		if (equal(other->dataset, output->dataset))
			ereport(ERROR, errcode(ERRCODE_DUPLICATE_TABLE),
					errmsg("nodes \"%s\" and \"%s\" both fill dataset \"%s\"", other->step->name,
						   output->step->name, output->dataset->relname),
					errhint("Append their rows, and store them once."));
	}
}

RunPlan
run_plan(const Definition *definition, BindMode mode, const Doc *values)
{
	const Graph *graph = definition->graph;
	List *outputs = NIL;
	List *results = NIL;
	Binding *binding;
	ListCell *cell;

	foreach (cell, graph->steps)
		refuse_unsupported(lfirst(cell));
	if (graph->writes == NIL)
		ereport(ERROR, errcode(ERRCODE_INVALID_OBJECT_DEFINITION),
				errmsg("definition \"%s\" writes nothing", definition->object->name),
				errhint("Add a node that writes, or name a node to preview or show."));
	binding = definition_bind_writes(definition, mode, values);
	foreach (cell, graph->writes)
	{
		Output *output = output_bind(binding, lfirst(cell));

		refuse_shared_dataset(outputs, output);
		outputs = lappend(outputs, output);
		results = lappend(results, output->rows);
	}
	return (RunPlan){outputs, stages_plan(binding, results)};
}

static bool
has_parents(const Output *output)
{
	ListCell *cell;

	foreach (cell, output->parents)
		if (lfirst(cell) != NULL)
			return true;
	return false;
}

static char *
join_parent(const Parent *parent, const char *alias, const char *value)
{
	FoundTable table = parent->reference.parent;
	char *match =
		quote_key_equality(psprintf("%s.%s", alias, quote_identifier(parent->matched->name)), value,
						   parent->matched->type, InvalidOid);

	return psprintf("\nLEFT JOIN %s %s ON %s", quote_relation(table.relid), alias,
					join_strings(lcons(match, live_row_conditions(table, alias, true)), " AND "));
}

/* The stored rows, with the parents' keys in place of the values that find them. */
static char *
rows_with_parents(const Output *output)
{
	List *values = NIL;
	List *joins = NIL;
	ListCell *column;
	ListCell *cell;

	forboth (column, output->rows->columns, cell, output->parents)
	{
		const Parent *parent = lfirst(cell);
		char *value = psprintf("s.%s", ((Column *) lfirst(column))->quoted);
		const char *alias = psprintf("p%d", list_length(joins) + 1);

		if (parent != NULL)
		{
			joins = lappend(joins, join_parent(parent, alias, value));
			value = psprintf("%s.%s", alias, quote_identifier(parent->reference.key->name));
		}
		values = lappend(values, value);
	}
	return psprintf("SELECT %s\nFROM %s s%s", join_strings(values, ", "),
					quote_identifier(output->rows->name), join_strings(joins, ""));
}

static void
refuse_unresolved(TupleTableSlot *row, void *argument)
{
	const Parent *parent = argument;
	int64 matches = DatumGetInt64(row->tts_values[1]);

	ereport(ERROR,
			errcode(matches == 0 ? ERRCODE_FOREIGN_KEY_VIOLATION : ERRCODE_CARDINALITY_VIOLATION),
			errmsg("%s finds %s of %s", step_place(parent->step, parent->field->source),
				   matches == 0 ? "no row" : "several rows",
				   quote_relation(parent->reference.parent.relid)),
			errdetail("The value is (%s)=(%s).", parent->matched->name,
					  TextDatumGetCString(row->tts_values[0])),
			errhint("Each value must identify one parent. Write the parents first, or filter "
					"out these rows."));
}

/* Parents are found when their children are written, since an earlier step may have added them. */
static void
read_with_parents(Output *output)
{
	const Select *rows = output->rows;
	QueryInputs *inputs = palloc0(sizeof(QueryInputs));
	ListCell *column;
	ListCell *cell;

	Assert(has_parents(output));
	rowstore_offer(rows->store, inputs);
	CommandCounterIncrement();
	PushCopiedSnapshot(GetActiveSnapshot());
	UpdateActiveSnapshotCommandId();
	forboth (column, rows->columns, cell, output->parents)
	{
		Parent *parent = lfirst(cell);

		if (parent != NULL)
			query_read(
				psprintf("SELECT s.v::pg_catalog.text, pg_catalog.count(p.%1$s)\n"
						 "FROM (SELECT DISTINCT %2$s FROM %3$s WHERE %2$s IS NOT NULL) s (v)%4$s\n"
						 "GROUP BY s.v HAVING pg_catalog.count(p.%1$s) OPERATOR(pg_catalog.<>) 1",
						 quote_identifier(parent->matched->name),
						 ((Column *) lfirst(column))->quoted, quote_identifier(rows->name),
						 join_parent(parent, "p", "s.v")),
				inputs, NULL, refuse_unresolved, parent);
	}
	output->writeback.source = rows_with_parents(output);
	output->writeback.inputs = inputs;
	output->incoming = writeback_read(&output->writeback);
	PopActiveSnapshot();
	rowstore_end(rows->store);
}

char *
output_sql(Output *output)
{
	if (output->dataset != NULL)
		return dataset_sql(output->dataset, output->rows);
	output->writeback.source = rows_with_parents(output);
	return writeback_sql(&output->writeback);
}

void
output_read(Output *output, Stages *stages)
{
	Statement *statement;

	if (output->dataset != NULL || has_parents(output))
	{
		stages_store(stages, output->rows);
		return;
	}
	statement = statement_begin(stages, output->rows);
	output->writeback.source = statement->sql;
	output->writeback.inputs = &statement->inputs;
	output->incoming = writeback_read(&output->writeback);
	statement_end(statement);
}

uint64
output_write(Output *output, const StoredObject *definition)
{
	WriteCounts counts;

	if (output->dataset != NULL)
		return dataset_fill(definition, output->dataset, output->rows);
	if (output->incoming == NULL)
		read_with_parents(output);
	counts = writeback_write(output->incoming);
	if (counts.unmatched > 0 && output->writeback.action == WRITE_UPDATE)
		ereport(NOTICE, errmsg_plural("%llu row of node \"%s\" matched nothing to update",
									  "%llu rows of node \"%s\" matched nothing to update",
									  counts.unmatched, (unsigned long long) counts.unmatched,
									  output->step->name));
	return counts.inserted + counts.updated + counts.deleted;
}
