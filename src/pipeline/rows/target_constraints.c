/* Tries the target's constraints on the rows that a run would write. */
#include "postgres.h"

#include "miscadmin.h"
#include "utils/acl.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"
#include "utils/rls.h"

#include "pg/quote.h"
#include "pg/strings.h"
#include "pipeline/plan/field.h"
#include "pipeline/rows/kept_values.h"
#include "pipeline/rows/lookup.h"
#include "pipeline/rows/offending_rows.h"
#include "pipeline/rows/step.h"
#include "pipeline/rows/target_constraints.h"
#include "registry/catalog.h"

/* A constraint's expressions, and what the pipeline knows of the columns that they read. */
typedef struct Rule
{
	const Prediction *prediction;
	const Scope *scope; /* of the target */
	List *fields;
	bool is_known; /* the values of all the fields are */
	bool has_lookups;
	bool has_updated; /* some field is one that an update sets */
	bool has_kept;	  /* and some is one that it leaves */
} Rule;

static Rule *
start_rule(const Prediction *prediction)
{
	Rule *rule = palloc(sizeof(Rule));

	*rule = (Rule){.prediction = prediction,
				   .scope = table_scope(prediction->rows->executable->target),
				   .is_known = true};
	return rule;
}

static void
add_field(Rule *rule, Field *field)
{
	const Executable *executable = rule->prediction->rows->executable;
	bool is_kept = field->value == NULL || is_insert_only(field);

	rule->fields = list_append_unique_ptr(rule->fields, field);
	rule->is_known &= field->value ? !list_member_ptr(executable->late_values, field->value)
								   : !field->has_default;
	rule->has_lookups |= field->lookups != NIL;
	rule->has_updated |= !is_kept && !field->is_key;
	rule->has_kept |= is_kept && !field->is_key;
}

static SqlExpr *
add_expression(Rule *rule, const char *text)
{
	SqlExpr *value = argument_expression(rule->scope, "constraint", text);
	ListCell *cell;

	foreach (cell, columns_used(rule->scope->relid, value))
		add_field(rule, field_named(rule->prediction->rows->executable, lfirst(cell)));
	return value;
}

/* Returns the rows for which the rule's values are all known, and may be new to the target. */
static RowQuery *
rule_rows(const Rule *rule)
{
	const Prediction *prediction = rule->prediction;

	if (rule->has_updated && !rule->has_kept)
		return row_query(prediction->rows, prediction->written);
	return row_query(prediction->rows, inserts_rows(prediction->rows->executable)
										   ? prediction->new_rows
										   : create_store(prediction->rows));
}

/*
 * Returns a FROM item that stands for the target, with the rule's columns as the rows would write
 * them. With `by_origin`, a reference holds the source's id, which a new parent has too.
 */
static char *
rows_as_target(const Rule *rule, RowQuery *query, bool by_origin)
{
	List *values = NIL;
	ListCell *cell;
	ListCell *other;

	forboth (cell, rule->fields, other, describe_columns(query->rows->executable, rule->fields))
	{
		const Field *field = lfirst(cell);
		const WrittenColumn *column = lfirst(other);

		if (by_origin && field->lookups != NIL)
			values = lappend(values, source_value(query, field->origin));
		else
			values = lappend(
				values,
				as_column_value(column, field->value ? target_value(query, field, false) : "NULL"));
	}
	return psprintf("(SELECT %s FROM %s) AS %s (%s)", join_strings(values, ", "), query->from.data,
					quote_identifier(rule->scope->alias), quote_columns(field_names(rule->fields)));
}

static char *
rule_example(const Rule *rule)
{
	return example_text(
		column_values(quote_identifier(rule->scope->alias), field_names(rule->fields)));
}

/* The subject has a description, and the text of a condition that must not be false. */
static void
check_condition(void *argument)
{
	const Prediction *prediction = argument;
	char *const *constraint = prediction->subject;
	Rule *rule = start_rule(prediction);
	const SqlExpr *condition = add_expression(rule, constraint[1]);
	const char *columns = quote_columns(field_names(rule->fields));
	RowQuery *query;
	OffendingRows broken;

	if (!rule->is_known || rule->has_lookups || rule->fields == NIL)
		return;
	query = rule_rows(rule);
	broken = count_offending_rows(query, rule_example(rule), rows_as_target(rule, query, false),
								  psprintf("NOT %s", condition->sql));
	if (broken.count > 0)
		list_problem(prediction->rows, psprintf("%s %s, such as (%s)=(%s)", constraint[0],
												count_text(broken.count), columns, broken.example));
}

/* Returns the condition that the run writes over the target row of that alias, or deletes it. */
static char *
is_old_row(RowQuery *outer, const ExecutableRows *rows, RowStore *old_rows, const char *alias)
{
	RowQuery *query = row_query(rows, old_rows);
	const char *is_own = is_own_target_row(query, alias);

	return psprintf("EXISTS (SELECT FROM %s WHERE %s)", nested_from(outer, query), is_own);
}

/* A unique index, whose parts are SqlExprs over the target. */
typedef struct UniqueRule
{
	Rule *rule;
	const char *name;
	List *parts;
	const char *parts_text;
	const char *predicate;
	bool nulls_are_equal;
} UniqueRule;

/* Arrays take their NULLs as equal, and can still be hashed. */
static char *
parts_equal(const UniqueRule *index, int part, const char *one, const char *other)
{
	Oid type = getBaseType(((SqlExpr *) list_nth(index->parts, part))->type);

	if (!index->nulls_are_equal)
		return quote_equality(one, other, type);
	type = get_promoted_array_type(type);
	return quote_equality(psprintf("ARRAY[%s]::%s", one, quote_type(type, -1)),
						  psprintf("ARRAY[%s]::%s", other, quote_type(type, -1)), type);
}

/* Returns a FROM item with the index's entries for some rows, in the columns k1, k2, ... */
static char *
index_entries(const UniqueRule *index, const char *from, const char *where, const char *alias,
			  List **columns)
{
	List *names = NIL;

	for (int part = 1; part <= list_length(index->parts); part++)
		names = lappend(names, psprintf("k%d", part));
	*columns = column_values(alias, names);
	return psprintf("(SELECT %s FROM %s WHERE %s AND %s) AS %s (%s)",
					expression_list_sql(index->parts), from, index->predicate, where, alias,
					join_strings(names, ", "));
}

static void
check_among_rows(const UniqueRule *index)
{
	RowQuery *query = rule_rows(index->rule);
	const char *from;
	List *columns;
	OffendingRows repeats;
	ListCell *cell;

	foreach (cell, index->rule->fields)
	{
		const Field *field = lfirst(cell);

		if (field->lookups != NIL && !types_agree(field->origin->type, field->type))
			return;
	}
	from = index_entries(index, rows_as_target(index->rule, query, true), "true", "new", &columns);
	resetStringInfo(&query->from);
	appendStringInfoString(&query->from, from);
	repeats = count_repeats(query, columns, index->nulls_are_equal);
	if (repeats.count > 0)
		list_problem(index->rule->prediction->rows,
					 psprintf("unique index \"%s\" would fail: several source rows have (%s)=(%s)",
							  index->name, index->parts_text, repeats.example));
}

/* A target row that the run gives other values is no obstacle: it is among the written rows. */
static void
check_against_target(const UniqueRule *index)
{
	const Rule *rule = index->rule;
	const Prediction *prediction = rule->prediction;
	RowQuery *query = rule_rows(rule);
	const char *stays = "true";
	const char *written;
	const char *stored;
	List *new_parts;
	List *old_parts;
	List *tests = NIL;
	OffendingRows clashes;

	written = index_entries(index, rows_as_target(rule, query, false), "true", "new", &new_parts);
	if (rule->has_updated && prediction->written != prediction->new_rows)
		stays = psprintf("NOT %s", is_old_row(query, prediction->rows, prediction->old_rows,
											  quote_identifier(rule->scope->alias)));
	stored = index_entries(index, rule->scope->from, stays, "old", &old_parts);
	for (int part = 0; part < list_length(index->parts); part++)
		tests = lappend(
			tests, parts_equal(index, part, list_nth(new_parts, part), list_nth(old_parts, part)));
	clashes =
		count_offending_rows(query, example_text(new_parts), psprintf("%s, %s", written, stored),
							 join_strings(tests, " AND "));
	if (clashes.count > 0)
		list_problem(
			prediction->rows,
			psprintf(
				"unique index \"%s\" would fail for %s: another row of the target has (%s)=(%s)",
				index->name, count_text(clashes.count), index->parts_text, clashes.example));
}

/* The subject has the index's name, its parts, its predicate, and whether its NULLs are equal. */
static void
check_unique_index(void *argument)
{
	const Prediction *prediction = argument;
	const Executable *executable = prediction->rows->executable;
	char *const *row = prediction->subject;
	const List *texts = strings_from_array_literal(row[1]);
	UniqueRule index = {.rule = start_rule(prediction),
						.name = row[0],
						.parts_text = join_strings(texts, ", "),
						.nulls_are_equal = row[3][0] == 't'};
	List *columns = NIL;
	ListCell *cell;

	foreach (cell, texts)
	{
		const char *column;

		index.parts = lappend(index.parts, add_expression(index.rule, lfirst(cell)));
		column = value_column_name(executable->target, llast(index.parts));
		if (column != NULL)
			columns = lappend(columns, unconstify(char *, column));
	}
	index.predicate = row[2] ? add_expression(index.rule, row[2])->sql : "true";

	/* Rows that differ in the matching field differ in any index that has it. */
	if (!index.rule->is_known || index.rule->fields == NIL ||
		(executable->key != NIL && strings_include(columns, field_names(executable->key))))
		return;
	check_among_rows(&index);
	check_against_target(&index);
}

static char *
columns_name_parent(const char *child, const ForeignKey *key, const char *parent)
{
	List *tests = NIL;
	ListCell *cell;
	ListCell *other;

	forboth (cell, key->columns, other, key->parent_columns)
	{
		const RelationColumn *column = read_column(key->parent, lfirst(other));
		Oid type = getBaseType(column->type);

		tests = lappend(tests, quote_key_equality(
								   psprintf("CAST(%s.%s AS %s)", parent,
											quote_identifier(column->name), quote_type(type, -1)),
								   psprintf("%s.%s", child, quote_identifier(lfirst(cell))), type,
								   column->collation));
	}
	return join_strings(tests, " AND ");
}

static bool
may_read(Oid table)
{
	return pg_class_aclcheck(table, GetUserId(), ACL_SELECT) == ACLCHECK_OK &&
		   check_enable_rls(table, InvalidOid, true) != RLS_ENABLED;
}

/* The subject is a reference that is written with no lookup, such as a constant or a currency. */
static void
check_plain_reference(void *argument)
{
	const Prediction *prediction = argument;
	const Reference *reference = prediction->subject;
	const ForeignKey *key = reference->key;
	Rule *rule = start_rule(prediction);
	const char *alias = quote_identifier(rule->scope->alias);
	const char *columns = quote_columns(key->columns);
	RowQuery *query;
	OffendingRows orphans;
	ListCell *cell;

	foreach (cell, reference->fields)
		add_field(rule, lfirst(cell));
	if (!rule->is_known || rule->has_lookups || !may_read(key->parent) ||
		(reference->parent != NULL && inserts_rows(reference->parent)))
		return;
	query = rule_rows(rule);
	orphans = count_offending_rows(
		query, rule_example(rule), rows_as_target(rule, query, false),
		psprintf("pg_catalog.num_nulls(%s) OPERATOR(pg_catalog.=) 0 AND NOT EXISTS "
				 "(SELECT FROM %s AS hierroll_parent WHERE %s)",
				 columns, quote_relation(key->parent),
				 columns_name_parent(alias, key, "hierroll_parent")));
	if (orphans.count > 0)
		list_problem(prediction->rows,
					 psprintf("missing parent in %s for %s, such as (%s)=(%s): required",
							  quote_relation(key->parent), count_text(orphans.count), columns,
							  orphans.example));
}

void
check_target_constraints(Prediction *prediction)
{
	const Executable *executable = prediction->rows->executable;
	const char *table = psprintf("%u", executable->target);
	ListCell *cell;

	foreach (
		cell,
		catalog_query("SELECT relname, ARRAY(SELECT pg_get_indexdef(indexrelid, part, false) "
					  "FROM generate_series(1, indnkeyatts) part), pg_get_expr(indpred, indrelid), "
					  "indnullsnotdistinct "
					  "FROM pg_index JOIN pg_class c ON c.oid = indexrelid "
					  "WHERE indrelid = $1::oid AND indisunique AND indisready ORDER BY 1",
					  table))
		predict_step(prediction, check_unique_index, lfirst(cell));
	foreach (cell, catalog_query("SELECT format('check constraint \"%s\" fails for', conname), "
								 "pg_get_expr(conbin, conrelid) FROM pg_constraint "
								 "WHERE conrelid = $1::oid AND contype = 'c' ORDER BY 1",
								 table))
		predict_step(prediction, check_condition, lfirst(cell));
	foreach (cell, catalog_query("SELECT 'the target has no partition for', string_agg("
								 "coalesce(pg_get_partition_constraintdef(relid), 'true'), ' OR ') "
								 "FROM pg_partition_tree($1::oid) WHERE isleaf HAVING count(*) > 0",
								 table))
		predict_step(prediction, check_condition, lfirst(cell));
	foreach (cell, executable->references)
	{
		const Reference *reference = lfirst(cell);

		if (reference->is_constraint && !reference->is_mapped && !reference->key->is_on_partition)
			predict_step(prediction, check_plain_reference, reference);
	}
}

/* The subject has the child table and the name of its foreign key. */
static void
check_children_by(void *argument)
{
	const Prediction *prediction = argument;
	const PipelineRows *pipeline_rows = prediction->rows->pipeline_rows;
	char *const *row = prediction->subject;
	Oid child = atooid(row[0]);
	RowQuery *query = row_query(prediction->rows, prediction->old_rows);
	List *tests = list_make1(is_old_row(query, prediction->rows, prediction->old_rows, "parent"));
	ListCell *cell;

	/* A row that the run deletes does not stay, and one that it writes may get another parent. */
	foreach (cell, pipeline_rows->plan->executables)
	{
		const ExecutableRows *rows = rows_of(pipeline_rows, lfirst(cell));

		if (rows->executable->target != child || identifying_fields(rows->executable) == NIL)
			continue;
		if (rows->taken == NULL)
			return;
		tests = lappend(tests, psprintf("NOT %s", is_old_row(query, rows, rows->taken, "child")));
	}
	foreach (cell, read_foreign_keys(child))
	{
		const ForeignKey *key = lfirst(cell);
		int64 count;

		if (strcmp(key->name, row[1]) != 0)
			continue;
		count = count_offending_rows(query, "''",
									 psprintf("%s AS child JOIN %s AS parent ON %s",
											  quote_relation(child), quote_relation(key->parent),
											  columns_name_parent("child", key, "parent")),
									 join_strings(tests, " AND "))
					.count;
		if (count > 0)
			list_problem(prediction->rows,
						 psprintf("%lld row%s of %s would stay, and refer to a deleted row by (%s)",
								  (long long) count, count == 1 ? "" : "s", quote_relation(child),
								  quote_columns(key->columns)));
	}
}

/* A child table that loses rows to an ON DELETE CASCADE of its own cannot be judged. */
void
check_remaining_children(Prediction *prediction)
{
	ListCell *cell;

	foreach (cell,
			 catalog_query(
				 "SELECT conrelid, conname FROM pg_constraint c WHERE confrelid = $1::oid "
				 "AND confdeltype IN ('a', 'r') AND conparentid = 0 AND NOT EXISTS "
				 "(SELECT FROM pg_constraint WHERE conrelid = c.conrelid AND confdeltype = 'c') "
				 "ORDER BY conname, conrelid",
				 psprintf("%u", prediction->rows->executable->target)))
		if (may_read(atooid(((char **) lfirst(cell))[0])))
			predict_step(prediction, check_children_by, lfirst(cell));
}
