/* Finds the columns of an executable's target, and maps each to an expression over the source. */
#include "postgres.h"

#include "access/htup_details.h"
#include "access/table.h"
#include "catalog/pg_type.h"
#include "optimizer/optimizer.h"
#include "parser/parse_coerce.h"
#include "rewrite/rewriteHandler.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"
#include "utils/rel.h"
#include "utils/syscache.h"
#include "utils/typcache.h"

#include "pg/cast.h"
#include "pg/quote.h"
#include "pg/strings.h"
#include "pipeline/plan/field.h"
#include "pipeline/plan/table_references.h"

Scope *
table_scope(Oid table)
{
	return scope_create((RowSource){.relid = table}, get_rel_name(table), NULL);
}

List *
key_parts(const Scope *scope, const char *argument, const char *text)
{
	List *parts = NIL;
	ListCell *cell;

	foreach (cell, argument_key_list(scope, argument, text))
		parts = list_concat(parts, lfirst(cell));
	return parts;
}

List *
argument_columns(Oid table, const char *argument, const char *text)
{
	List *names = NIL;
	ListCell *cell;

	foreach (cell, key_parts(table_scope(table), argument, text))
	{
		const char *name = value_column_name(table, lfirst(cell));

		if (name == NULL || read_column(table, name)->is_generated)
			ereport(ERROR, errcode(ERRCODE_INVALID_COLUMN_REFERENCE),
					errmsg("%s \"%s\" must name writable columns of %s", argument, text,
						   quote_relation(table)),
					errhint("An expression belongs on the source's side, and a generated column is "
							"left to the target."));
		names = append_unique_string(names, name);
	}
	return names;
}

List *
target_columns(const Executable *executable, const char *argument, const char *text)
{
	return fields_named(executable, argument_columns(executable->target, argument, text));
}

bool
are_required(Oid table, const List *columns)
{
	ListCell *cell;

	foreach (cell, columns)
		if (!read_column(table, lfirst(cell))->not_null)
			return false;
	return true;
}

static FormData_pg_type
read_type(Oid type)
{
	HeapTuple tuple = SearchSysCache1(TYPEOID, ObjectIdGetDatum(type));
	FormData_pg_type form;

	if (!HeapTupleIsValid(tuple))
		elog(ERROR, "cache lookup failed for type %u", type);
	form = *(Form_pg_type) GETSTRUCT(tuple);
	ReleaseSysCache(tuple);
	return form;
}

static bool
is_namesake(Oid one, Oid other)
{
	FormData_pg_type forms[] = {read_type(one), read_type(other)};

	return forms[0].typtype == forms[1].typtype &&
		   strcmp(NameStr(forms[0].typname), NameStr(forms[1].typname)) == 0;
}

/* Each schema may have its own copy of an enum or a domain, so types of one name agree. */
bool
types_agree(Oid source, Oid target)
{
	source = getBaseType(source);
	target = getBaseType(target);
	if (type_is_array(source) && type_is_array(target))
		return types_agree(get_element_type(source), get_element_type(target));
	return is_namesake(source, target) || (is_integer_type(source) && is_integer_type(target)) ||
		   (TypeCategory(source) == TYPCATEGORY_STRING &&
			TypeCategory(target) == TYPCATEGORY_STRING);
}

/* A row type counts as reachable only from itself, from an anonymous record and from text. */
static bool
has_cast(Oid source, Oid target)
{
	return !type_is_rowtype(target) || source == RECORDOID
			   ? can_coerce_type(1, &source, &target, COERCION_EXPLICIT)
			   : getBaseType(source) == getBaseType(target) || source == TEXTOID;
}

char *
castable_value(const Field *field, Oid type, char *sql)
{
	return has_cast(type, field->type) ? sql : psprintf("CAST(%s AS pg_catalog.text)", sql);
}

static bool
is_in_foreign_key(const Executable *executable, const Field *field)
{
	ListCell *cell;

	foreach (cell, executable->references)
		if (list_member_ptr(((Reference *) lfirst(cell))->fields, field))
			return true;
	return false;
}

static List *
tables_read(const SqlExpr *value)
{
	List *relations;
	List *other_dependencies;
	bool has_policies;

	extract_query_dependencies(expression_tree(value), &relations, &other_dependencies,
							   &has_policies);
	return relations;
}

/*
 * An expression on a reference gives the source's id for the parent, which is then looked up. It
 * gives the target's own id if it ignores the source row, or reads the target's parent table.
 */
static bool
names_source_parent(const Executable *executable, const Field *field, const SqlExpr *value)
{
	ListCell *cell;

	if (!contain_vars_of_level(expression_tree(value), 0))
		return false;
	foreach (cell, executable->references)
	{
		const Reference *reference = lfirst(cell);

		if (list_member_ptr(reference->fields, field) &&
			list_member_oid(tables_read(value), reference->key->parent))
			return false;
	}
	return true;
}

static void
set_value(const Executable *executable, Field *field, SqlExpr *value, const char *expression)
{
	field->value = value;
	field->expression = expression;
	if (is_in_foreign_key(executable, field) && names_source_parent(executable, field, value))
		field->origin = value;
	else if (!has_cast(value->type, field->type) && !types_agree(value->type, field->type))
		ereport(ERROR, errcode(ERRCODE_DATATYPE_MISMATCH),
				errmsg("column \"%s\" of %s is of type %s, but its source is of type %s",
					   field->name, quote_relation(executable->target), format_type_be(field->type),
					   format_type_be(value->type)),
				errhint("Write an expression that converts it."));
}

void
map_field(Executable *executable, Field *field, const char *expression)
{
	SqlExpr *value;
	ListCell *cell;

	field->set_by_user = true;
	field->value = NULL;
	if (expression == NULL)
		return;
	value = argument_expression(executable->scope, psprintf("%s.%s", executable->name, field->name),
								expression);
	set_value(executable, field, value, expression);

	foreach (cell, executable->plan->executables)
		if (list_member_oid(tables_read(value), ((Executable *) lfirst(cell))->target))
			executable->late_values = list_append_unique_ptr(executable->late_values, value);
	if (executable->late_values != NIL)
		executable->whole_row = argument_expression(
			executable->scope, "source_object",
			psprintf("COALESCE(%s.*)", quote_identifier(executable->scope->alias)));
}

static void
map_source_key(const Executable *executable)
{
	List *parts = executable->request->source_key
					  ? key_parts(executable->scope, "source_key", executable->request->source_key)
					  : NIL;
	ListCell *cell;

	if (parts != NIL && list_length(parts) != list_length(executable->key))
		ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				errmsg("source_key has %d parts, but matching_field has %d", list_length(parts),
					   list_length(executable->key)),
				errhint("Give one source expression for each matching column."));
	foreach (cell, executable->key)
	{
		Field *field = lfirst(cell);
		SqlExpr *value = parts ? list_nth(parts, foreach_current_index(cell))
							   : source_column(executable, field->name);
		const char *column;

		if (value == NULL)
			ereport(ERROR, errcode(ERRCODE_UNDEFINED_COLUMN),
					errmsg("source %s has no column \"%s\" to match on",
						   quote_relation(executable->source), field->name),
					errhint("Say in source_key what the source calls it."));
		column = value_column_name(executable->source, value);
		set_value(executable, field, value,
				  column					? column
				  : list_length(parts) == 1 ? executable->request->source_key
											: value->sql);
	}
}

static bool
forbids_null(Oid type)
{
	bool not_null = false;

	while (!not_null && get_typtype(type) == TYPTYPE_DOMAIN)
	{
		FormData_pg_type domain = read_type(type);

		not_null = domain.typnotnull;
		type = domain.typbasetype;
	}
	return not_null;
}

static Field *
describe_field(Relation table, const RelationColumn *column, const List *unique_keys)
{
	Field *field = palloc0(sizeof(Field));
	Node *default_value = build_column_default(table, column->number);
	ListCell *cell;

	field->name = column->name;
	field->type = column->type;
	field->not_null = column->not_null || forbids_null(field->type);
	field->has_default = default_value != NULL;
	field->is_generated = column->is_generated;
	field->is_fixed = column->identity == ATTRIBUTE_IDENTITY_ALWAYS;
	field->is_primary = find_string(primary_key_columns(unique_keys), field->name) >= 0;
	field->is_surrogate = column->identity != '\0' ||
						  (field->is_primary && contain_volatile_functions(default_value));
	foreach (cell, unique_keys)
	{
		const UniqueKey *key = lfirst(cell);

		if (!key->is_primary && !key->is_partial && list_length(key->columns) == 1 &&
			strcmp(linitial(key->columns), field->name) == 0 &&
			OidIsValid(column_sequence(table, column->number)))
			field->is_surrogate = true;
	}
	return field;
}

static void
find_reference_fields(const Executable *executable, Reference *reference)
{
	ListCell *cell;

	foreach (cell, reference->key->columns)
	{
		Field *field = field_named(executable, lfirst(cell));

		Assert(field != NULL);
		field->origin = source_column(executable, field->name);
		field->is_surrogate = false;
		reference->fields = lappend(reference->fields, field);
	}
}

void
describe_fields(Executable *executable)
{
	Relation table = table_open(executable->target, AccessShareLock);
	List *unique_keys;
	ListCell *cell;

	/* Without foreign keys to go by, a source's ids would be written as they are. */
	if (table->rd_rel->relkind != RELKIND_RELATION &&
		table->rd_rel->relkind != RELKIND_PARTITIONED_TABLE)
		ereport(ERROR, errcode(ERRCODE_WRONG_OBJECT_TYPE),
				errmsg("target %s is not a table", quote_relation(executable->target)),
				errdetail("References are remapped by the target's foreign keys, and only a "
						  "table has any."),
				errhint("Name the table behind it, in the database that holds that table."));
	writeback_check_target(executable->target);
	Assert(executable->fields == NIL);
	executable->scope = table_scope(executable->source);

	unique_keys = read_unique_keys(executable->target);
	foreach (cell, read_columns(executable->target))
		executable->fields =
			lappend(executable->fields, describe_field(table, lfirst(cell), unique_keys));
	table_close(table, NoLock);
	executable->references = executable_references(executable);
	foreach (cell, executable->references)
		find_reference_fields(executable, lfirst(cell));

	if (executable->request->matching_field == NULL)
		return;
	executable->key =
		target_columns(executable, "matching_field", executable->request->matching_field);
	foreach (cell, executable->key)
	{
		Field *field = lfirst(cell);

		field->is_key = true;
		if (!OidIsValid(lookup_type_cache(field->type, TYPECACHE_EQ_OPR)->eq_opr))
			ereport(ERROR, errcode(ERRCODE_UNDEFINED_FUNCTION),
					errmsg("cannot match on column \"%s\", since type %s has no equality",
						   field->name, format_type_be(field->type)),
					errhint("Choose another matching_field."));
	}
	map_source_key(executable);
	foreach (cell, unique_keys)
	{
		const UniqueKey *key = lfirst(cell);

		if (!key->is_partial && strings_include(field_names(executable->key), key->columns))
			executable->has_unique_index = true;
	}
}

void
map_fields_by_name(Executable *executable)
{
	ListCell *cell;

	Assert(executable->scope != NULL);
	foreach (cell, executable->fields)
	{
		Field *field = lfirst(cell);
		SqlExpr *value = field->origin ? field->origin : source_column(executable, field->name);

		if (value == NULL || field->is_key || field->is_generated || field->is_surrogate)
			continue;
		if (field->origin != NULL || types_agree(value->type, field->type))
		{
			field->value = value;
			field->expression = field->name;
		}
	}
}

void
unmap_other_fields(Executable *executable, const List *kept)
{
	ListCell *cell;

	foreach (cell, executable->fields)
	{
		Field *field = lfirst(cell);

		Assert(!field->set_by_user);
		if (!field->is_key && field->origin == NULL && find_string(kept, field->name) < 0)
			field->value = NULL;
	}
}
