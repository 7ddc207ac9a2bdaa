/* Checks the expressions that give a path, and writes the SQL for its key. */
#include "postgres.h"

#include "catalog/pg_collation.h"
#include "catalog/pg_type.h"
#include "parser/parse_coerce.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"

#include "argument/hint.h"
#include "argument/keytype.h"
#include "argument/path_form.h"
#include "pg/quote.h"
#include "pg/strings.h"

List *
keys_as_levels(List *keys)
{
	List *levels = NIL;
	ListCell *cell;

	foreach (cell, keys)
	{
		if (list_length(lfirst(cell)) > 1)
			return keys;
		levels = list_concat(levels, lfirst(cell));
	}
	return list_make1(levels);
}

bool
path_form_is(const PathForm *form, const List *key)
{
	return same_expressions(form->given, key);
}

/* A type such as citext is text that compares in its own way. */
static Oid
string_type(Oid type)
{
	type = getBaseType(type);
	return IsBinaryCoercible(type, TEXTOID) && TypeCategory(type) == TYPCATEGORY_STRING ? type
																						: TEXTOID;
}

/* Paths compare as their levels do if all the strings among those compare alike, else as text. */
static SqlExpr
comparison_of_levels(const List *levels)
{
	const SqlExpr as_text = {.type = TEXTOID, .collation = DEFAULT_COLLATION_OID};
	SqlExpr common = {0};
	ListCell *cell;

	foreach (cell, levels)
	{
		const SqlExpr *level = lfirst(cell);
		Oid element = get_base_element_type(level->type);
		Oid type = string_type(OidIsValid(element) ? element : level->type);

		if (!OidIsValid(level->collation))
			continue;
		if (type == VARCHAROID)
			type = TEXTOID;
		if (OidIsValid(common.type) &&
			(type != common.type || level->collation != common.collation))
			return as_text;
		common = (SqlExpr){.type = type, .collation = level->collation};
	}
	return OidIsValid(common.type) ? common : as_text;
}

/* The key keeps the operand's tree, which tells what it reads. */
static SqlExpr *
call_with_separator(const char *function, const SqlExpr *operand, const char *separator,
					const SqlExpr *like)
{
	SqlExpr *key = palloc(sizeof(SqlExpr));

	*key = *operand;
	key->sql = quote_cast(
		psprintf("hierroll.%s(%s, %s)", function, operand->sql, quote_literal_cstr(separator)),
		like->type, -1, like->collation);
	key->type = like->type;
	key->typmod = -1;
	key->collation = like->collation;
	key->is_whole_argument = false;
	return key;
}

SqlExpr *
path_key_of(const PathForm *form, const SqlExpr *string)
{
	SqlExpr like = *form->key;

	if (!type_is_array_domain(string->type))
		return call_with_separator("path_key", cast_expression(string, TEXTOID), form->separator,
								   &like);
	like.type = get_array_type(like.type);
	return call_with_separator("path_keys", cast_expression(string, TEXTARRAYOID), form->separator,
							   &like);
}

/* 1.0 and 1.00 are one value, so they must give one segment. */
static SqlExpr *
level_part(const Scope *scope, const char *argument, SqlExpr *level)
{
	int32 typmod = level->typmod;

	if (getBaseTypeAndTypmod(level->type, &typmod) != NUMERICOID || typmod >= 0)
		return level;
	return argument_expression(scope, argument, psprintf("pg_catalog.trim_scale(%s)", level->sql));
}

static void
join_levels(PathForm *form, const Scope *scope, const char *argument, const SqlExpr *like)
{
	const SqlExpr *array = linitial(form->given);
	List *texts = NIL;
	ListCell *cell;

	foreach (cell, form->given)
	{
		SqlExpr *part = level_part(scope, argument, lfirst(cell));

		form->parts = lappend(form->parts, part);
		texts = lappend(texts, quote_cast(part->sql, TEXTOID, -1, DEFAULT_COLLATION_OID));
	}
	if (form->kind == PATH_LEVELS)
		array =
			argument_expression(scope, argument, psprintf("ARRAY[%s]", join_strings(texts, ", ")));
	form->key = call_with_separator("level_path", cast_expression(array, TEXTARRAYOID),
									form->separator, like);
}

static void
check_string(PathForm *form)
{
	const SqlExpr *path = linitial(form->given);
	Oid type = getBaseType(path->type);
	SqlExpr *string = cast_expression(path, string_type(type));

	if (!is_ltree(type) && TypeCategory(type) != TYPCATEGORY_STRING)
		ereport(
			ERROR, errcode(ERRCODE_DATATYPE_MISMATCH),
			errmsg(
				"invalid argument \"path_to_root\": must be a string, an ltree, an array or a list, not of type %s",
				format_type_be(type)),
			errhint("Make a string of it, as in %s.", hint_cast("path_to_root", path, TEXTOID)));
	check_hashable(list_make1(string), "path_to_root");
	if (is_ltree(type))
		form->separator = ".";
	form->parts = list_make1(string);
	form->key =
		call_with_separator("path_key", cast_expression(path, TEXTOID), form->separator,
							&(SqlExpr){.type = string_type(type), .collation = string->collation});
}

PathForm *
path_form_check(const Scope *nodes, const char *text, const char *separator)
{
	List *keys = keys_as_levels(argument_key_list(nodes, "path_to_root", text));
	PathForm *form = palloc(sizeof(PathForm));
	SqlExpr like;

	if (list_length(keys) > 1)
		ereport(ERROR, errcode(ERRCODE_SYNTAX_ERROR),
				errmsg("invalid argument \"path_to_root\": a level must be one expression"),
				errhint("List the levels from the root down, as in 'region, city, shop'."));
	*form = (PathForm){PATH_LEVELS, separator, linitial(keys)};
	if (list_length(form->given) == 1)
		form->kind = type_is_array_domain(((SqlExpr *) linitial(form->given))->type) ? PATH_ARRAY
																					 : PATH_STRING;
	if (form->kind == PATH_STRING)
	{
		check_string(form);
		return form;
	}
	like = comparison_of_levels(form->given);
	join_levels(form, nodes, "path_to_root", &like);
	return form;
}

PathForm *
path_form_for_link(const Scope *facts, PathKind kind, List *given, const PathForm *of_nodes)
{
	PathForm *form = palloc(sizeof(PathForm));
	const SqlExpr *link = linitial(given);
	SqlExpr *string;

	*form = (PathForm){kind, of_nodes->separator, given};
	if (kind != PATH_STRING)
	{
		join_levels(form, facts, "links", of_nodes->key);
		return form;
	}
	form->key = path_key_of(of_nodes, link);
	string = cast_expression(link, form->key->type);
	string->collation = form->key->collation;
	form->parts = list_make1(string);
	return form;
}
