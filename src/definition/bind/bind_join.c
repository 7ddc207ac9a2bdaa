/*
 * Binds a join step. All but the plain joins first turn the right input into rows that a plain join
 * can use: with single values as keys and, for a lookup, one row for each key.
 */
#include "postgres.h"

#include "catalog/pg_type.h"

#include "definition/bind/key_match.h"
#include "pg/strings.h"

/* One input of the join as it stands, and the values over it that matter. */
typedef struct Side
{
	Select *select;
	const char *alias;
	int key_count;
	int count;
	SqlValue *values; /* the keys first */
	const char **names;
} Side;

static Side
side_create(Select *select, const char *alias, int key_count, int capacity)
{
	return (Side){select,
				  alias,
				  key_count,
				  0,
				  palloc(capacity * sizeof(SqlValue)),
				  palloc(capacity * sizeof(char *))};
}

static void
side_add(Side *side, const char *name, SqlValue value)
{
	side->names[side->count] = name;
	side->values[side->count++] = value;
}

static Select *
select_from_side(Binding *binding, const Side *side, const char *more_clauses)
{
	Select *select = new_select(binding);

	select->clauses =
		psprintf("FROM %s%s", select_read(select, side->select, side->alias), more_clauses);
	select->hides_statistics = true;
	return select;
}

/* Makes the side's values the columns of the select, which becomes the side. */
static void
side_move_to(Side *side, Select *select)
{
	for (int i = 0; i < side->count; i++)
		side->values[i] =
			sql_of_column(select_add_spare(select, side->names[i], side->values[i]), side->alias);
	side->select = select;
}

static void
side_keep_distinct(Side *side, Select *select)
{
	side_move_to(side, select);
	select->distinct = " DISTINCT";
	select->uses = list_concat(select->uses, select->columns);
}

static char *
use_key_values(Select *select, const Side *side, const char *suffix, const char *separator)
{
	List *parts = NIL;

	for (int i = 0; i < side->key_count; i++)
		parts = lappend(parts, psprintf("%s%s", select_use(select, side->values[i]), suffix));
	return join_strings(parts, separator);
}

static bool
has_multi_key(const Side *side)
{
	for (int i = 0; i < side->key_count; i++)
		if (side->values[i].type == VALUE_MULTI)
			return true;
	return false;
}

static char *
use_keys(Select *select, const Side *left, const Side *right)
{
	List *tests = NIL;

	Assert(left->key_count == right->key_count);
	for (int i = 0; i < left->key_count; i++)
	{
		select_use(select, left->values[i]);
		select_use(select, right->values[i]);
		tests = lappend(tests, keys_equal(left->values[i], right->values[i]));
	}
	return tests != NIL ? join_strings(tests, " AND ") : "true";
}

static Select *
join_sides(Binding *binding, const Side *left, const char *how, const Side *right)
{
	Select *select = new_select(binding);
	const char *first = select_read(select, left->select, left->alias);
	const char *second = select_read(select, right->select, right->alias);

	select->clauses =
		psprintf("FROM %s\n%s %s ON %s", first, how, second, use_keys(select, left, right));
	return select;
}

/*
 * Gives a row for each member of each multi-valued key. Each key gets its own select, because two
 * unnest calls in one select list advance together, and would miss pairs.
 */
static void
spread_keys(Binding *binding, Side *side)
{
	for (int i = 0; i < side->key_count; i++)
	{
		if (side->values[i].type != VALUE_MULTI)
			continue;
		side->values[i] =
			sql_long_id(sql_apply("pg_catalog.unnest(%s)", side->values[i], VALUE_TEXT, TEXTOID));
		side_move_to(side, select_from_side(binding, side, ""));
	}
}

/*
 * Gives each right row once for each whole left key that it matches. The rows are numbered first,
 * so that one that matches by two members is not counted twice.
 */
static void
match_members(Binding *binding, const Side *left, Side *right)
{
	Side probe = side_create(left->select, left->alias, left->key_count, 2 * left->key_count);
	Select *matches;

	side_add(right, "row", sql_row_number());
	side_move_to(right, select_from_side(binding, right, ""));
	spread_keys(binding, right);
	if (has_multi_key(left))
	{
		for (int i = 0; i < 2 * left->key_count; i++)
			side_add(&probe, left->names[i % left->key_count], left->values[i % left->key_count]);
		side_keep_distinct(&probe, select_from_side(binding, &probe, ""));
		spread_keys(binding, &probe);
		matches = join_sides(binding, &probe, "JOIN", right);
		memcpy(right->values, probe.values + left->key_count, left->key_count * sizeof(SqlValue));
	}
	else
		matches = select_from_side(binding, right, "");
	side_keep_distinct(right, matches);
	right->count--;
	for (int i = 0; i < right->count; i++)
		right->values[i].is_unique = false;
}

static bool
has_unique_key(const Side *side)
{
	for (int i = 0; i < side->key_count; i++)
		if (side->values[i].is_unique)
			return true;
	return false;
}

/* Text that may be a number goes by its value first, so that any export gives the same row. */
static char *
use_order(Select *select, const Side *side)
{
	List *parts = NIL;

	for (int i = 0; i < side->count; i++)
	{
		char *sql = select_use(select, side->values[i]);

		if (i >= side->key_count && side->values[i].may_be_number)
			parts = lappend(parts, psprintf("hierroll.formula_number(%s)", sql));
		parts = lappend(parts, sql);
	}
	return join_strings(parts, ", ");
}

static void
keep_lowest(Binding *binding, Side *right)
{
	Select *select = select_from_side(binding, right, "");

	for (int i = 0; i < right->count; i++)
		right->values[i] = sql_sortable(right->values[i]);
	select->distinct = psprintf(" DISTINCT ON (%s)", use_key_values(select, right, "", ", "));
	select->clauses =
		psprintf("%s\nWHERE %s\nORDER BY %s", select->clauses,
				 use_key_values(select, right, " IS NOT NULL", " AND "), use_order(select, right));
	side_move_to(right, select);
	for (int i = right->key_count; i < right->count; i++)
		right->values[i] = sql_default_collation(right->values[i]);
}

static SqlValue
combine_values(SqlValue value, const char *place)
{
	if (value.type == VALUE_TEXT)
		value = sql_apply("pg_catalog.array_agg(DISTINCT %1$s) FILTER (WHERE %1$s IS NOT NULL)",
						  sql_sortable(sql_plain(value)), VALUE_MULTI, TEXTARRAYOID);
	else if (value.type == VALUE_MULTI)
		value = sql_apply("(SELECT pg_catalog.array_agg(DISTINCT m.value COLLATE \"C\") FROM "
						  "jsonb_array_elements_text(jsonb_path_query_array("
						  "pg_catalog.jsonb_agg(%s), '$[*][*] ? (@ != null)')) m)",
						  value, VALUE_MULTI, TEXTARRAYOID);
	else
		return bind_statistic(value.type == VALUE_NUMBER	? STATISTIC_SUM
							  : value.type == VALUE_BOOLEAN ? STATISTIC_MAX
															: STATISTIC_MIN,
							  value, place);
	return sql_default_collation(value);
}

static void
combine_matches(Binding *binding, Side *right)
{
	Select *select = select_from_side(binding, right, "");

	select->clauses =
		psprintf("%s\nGROUP BY %s", select->clauses, use_key_values(select, right, "", ", "));
	for (int i = right->key_count; i < right->count; i++)
		right->values[i] =
			combine_values(right->values[i], step_place(binding->step, right->names[i]));
	side_move_to(right, select);
}

static void
match_key_types(const Step *step, Side *left, Side *right, int key)
{
	SqlValue *a = &left->values[key];
	SqlValue *b = &right->values[key];
	ValueType type;

	if (a->is_absent)
		*a = sql_null_like(*a, *b);
	else if (b->is_absent)
		*b = sql_null_like(*b, *a);
	type = sql_common_type(*a, *b);
	if (type == VALUE_UNKNOWN)
		ereport(ERROR, errcode(ERRCODE_DATATYPE_MISMATCH),
				errmsg("keys \"%s\" and \"%s\" of node \"%s\" have different types",
					   left->names[key], right->names[key], step->name),
				errdetail("The first is %s and the second is %s.", value_type_name(a->type),
						  value_type_name(b->type)),
				errhint("Convert one of them with a formula."));
	if (a->type != VALUE_MULTI)
		*a = sql_convert(*a, type == VALUE_MULTI ? VALUE_TEXT : type,
						 step_place(step, left->names[key]));
	if (b->type != VALUE_MULTI)
		*b = sql_convert(*b, type == VALUE_MULTI ? VALUE_TEXT : type,
						 step_place(step, right->names[key]));
}

/* In a matched row the right value replaces the left one, even if it is NULL. */
static SqlValue
updated_value(SqlValue before, SqlValue after, SqlValue right_key, const char *place)
{
	after = sql_convert(after, before.type, place);
	sql_unify_storage(&before, &after);
	before.sql =
		psprintf("CASE WHEN %s IS NULL THEN %s ELSE %s END", right_key.sql, before.sql, after.sql);
	before.uses = list_concat_copy(before.uses, after.uses);
	before.is_unique = false;
	before.source = NULL;
	return before;
}

static void
add_fields(Binding *binding, Select *select, Select *left, const Side *right)
{
	const JoinStep *join = &binding->step->join;
	bool keeps_left = join->keeps_left || join->kind == JOIN_KIND_UPDATE;
	int next_right = right->key_count;
	ListCell *cell;

	if (keeps_left)
		select_pass_all(select, left, "l");
	foreach (cell, join->fields)
	{
		const JoinField *field = lfirst(cell);
		SqlValue value = field->from_right ? right->values[next_right++]
										   : require_field(binding, left, "l", field->name);

		value.is_unique &= !field->from_right && join->kind >= JOIN_KIND_LOOKUP;
		if (join->kind == JOIN_KIND_UPDATE)
			value = updated_value(require_field(binding, left, "l", field->alias), value,
								  right->values[0], step_place(binding->step, field->alias));
		value = sql_with_blanks(value);
		if (keeps_left)
			select_put(select, field->alias, value);
		else
			select_add(select, field->alias, value);
	}
	Assert(next_right == right->count);

	/* Any join but a lookup may repeat a left row. */
	if (join->kind < JOIN_KIND_LOOKUP)
		foreach (cell, select->columns)
			((Column *) lfirst(cell))->value.is_unique = false;
}

Select *
bind_join(Binding *binding, Select *left_input, Select *right_input)
{
	const Step *step = binding->step;
	const JoinStep *join = &step->join;
	int key_count = list_length(join->left_keys);
	Side left = side_create(left_input, "l", key_count, key_count);
	Side right =
		side_create(right_input, "r", key_count, key_count + list_length(join->fields) + 1);
	Select *select;
	ListCell *cell;

	if ((key_count == 0 && join->kind >= JOIN_KIND_LOOKUP) ||
		key_count != list_length(join->right_keys))
		ereport(ERROR, errcode(ERRCODE_INVALID_OBJECT_DEFINITION),
				errmsg("node \"%s\" has %d left and %d right keys", step->name, key_count,
					   list_length(join->right_keys)),
				errhint("Give it at least one pair."));
	for (int i = 0; i < key_count; i++)
	{
		const char *left_name = list_nth(join->left_keys, i);
		const char *right_name = list_nth(join->right_keys, i);

		side_add(&left, left_name, require_field(binding, left_input, "l", left_name));
		side_add(&right, right_name, require_field(binding, right_input, "r", right_name));
		match_key_types(step, &left, &right, i);
		match_id_forms(binding, &left.values[i], &right.values[i]);
	}
	foreach (cell, join->fields)
	{
		const JoinField *field = lfirst(cell);

		if (field->from_right)
			side_add(&right, field->name, require_field(binding, right_input, "r", field->name));
	}

	if (has_multi_key(&left) || has_multi_key(&right))
	{
		if (join->kind == JOIN_KIND_RIGHT || join->kind == JOIN_KIND_FULL)
			ereport(ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
					errmsg("node \"%s\" has a multi-valued key", step->name),
					errhint("Use an inner, left outer or lookup join."));
		match_members(binding, &left, &right);
	}
	if (join->kind == JOIN_KIND_LOOKUP_ALL)
		combine_matches(binding, &right);
	else if (join->kind >= JOIN_KIND_LOOKUP && !has_unique_key(&right))
		keep_lowest(binding, &right);

	select = join_sides(binding, &left,
						join->kind == JOIN_KIND_INNER	? "JOIN"
						: join->kind == JOIN_KIND_RIGHT ? "RIGHT JOIN"
						: join->kind == JOIN_KIND_FULL	? "FULL JOIN"
														: "LEFT JOIN",
						&right);
	add_fields(binding, select, left_input, &right);
	return select;
}
