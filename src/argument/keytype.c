/* Derives key layouts from SQL types, casts keys until they compare, and shows and orders them. */
#include "postgres.h"

#include "access/htup_details.h"
#include "catalog/pg_collation.h"
#include "catalog/pg_operator.h"
#include "catalog/pg_type.h"
#include "funcapi.h"
#include "nodes/makefuncs.h"
#include "parser/parse_coerce.h"
#include "parser/parse_oper.h"
#include "parser/parse_type.h"
#include "utils/builtins.h"
#include "utils/fmgroids.h"
#include "utils/lsyscache.h"
#include "utils/syscache.h"
#include "utils/typcache.h"

#include "argument/hint.h"
#include "argument/keytype.h"
#include "pg/cast.h"
#include "pg/quote.h"

static bool
is_deterministic(Oid collation)
{
	return !OidIsValid(collation) || get_collation_isdeterministic(collation);
}

static bool
equal_means_same_bytes(Oid type, Oid collation)
{
	if (type == TEXTOID || type == VARCHAROID)
		return is_deterministic(collation);
	return is_integer_type(type) || type == UUIDOID || type == BYTEAOID || type == BOOLOID ||
		   type == DATEOID || type == TIMESTAMPOID || type == TIMESTAMPTZOID;
}

/* An anonymous row's columns are checked when it is first hashed. */
static Oid
hash_function(Oid type)
{
	return type == RECORDOID ? F_HASH_RECORD
							 : lookup_type_cache(type, TYPECACHE_HASH_PROC)->hash_proc;
}

static FmgrInfo *
function_info(Oid function)
{
	FmgrInfo *info = palloc(sizeof(FmgrInfo));

	fmgr_info(function, info);
	return info;
}

static void
find_part_functions(KeyPart *part)
{
	Oid hash = hash_function(part->type);

	part->hash = part->equal = NULL;
	if (!OidIsValid(hash) || equal_means_same_bytes(part->type, part->collation))
		return;
	part->hash = function_info(hash);
	part->equal =
		function_info(part->type == RECORDOID
						  ? F_RECORD_EQ
						  : get_opcode(lookup_type_cache(part->type, TYPECACHE_EQ_OPR)->eq_opr));
}

static KeyPart *
describe_parts(const List *exprs)
{
	KeyPart *parts = palloc0(list_length(exprs) * sizeof(KeyPart));
	ListCell *cell;

	foreach (cell, exprs)
	{
		const SqlExpr *expr = lfirst(cell);
		KeyPart *part = &parts[foreach_current_index(cell)];

		part->type = getBaseType(expr->type);
		part->collation = expr->collation;
		get_typlenbyval(part->type, &part->length, &part->by_value);
	}
	return parts;
}

static KeyLayout *
comparable_layout(KeyPart *parts, int count, bool nullable)
{
	for (int i = 0; i < count; i++)
		find_part_functions(&parts[i]);
	return key_layout_create(parts, count, nullable);
}

KeyLayout *
layout_for_keys(const List *parts, bool nullable)
{
	return comparable_layout(describe_parts(parts), list_length(parts), nullable);
}

KeyLayout *
layout_for_values(const List *parts)
{
	return key_layout_create(describe_parts(parts), list_length(parts), true);
}

static bool
parts_are_alike(const KeyPart *a, const KeyPart *b)
{
	if (a->equal != NULL || b->equal != NULL)
		return a->type == b->type && a->collation == b->collation;
	return (is_integer_type(a->type) && is_integer_type(b->type)) ||
		   IsBinaryCoercible(a->type, b->type);
}

bool
layouts_are_alike(const KeyLayout *a, const KeyLayout *b)
{
	if (a->count != b->count)
		return false;
	for (int i = 0; i < a->count; i++)
		if (!parts_are_alike(&a->parts[i], &b->parts[i]))
			return false;
	return true;
}

void
layout_send(const KeyLayout *layout, Spool *spool)
{
	bool nullable = layout != NULL && layout->null_words > 0;

	spool_write(spool, &nullable, sizeof(nullable));
	spool_write_array(spool, layout ? layout->parts : NULL, layout ? layout->count : 0,
					  sizeof(KeyPart));
}

KeyLayout *
layout_receive(Spool *spool)
{
	bool nullable;
	Size count;
	KeyPart *parts;

	spool_read(spool, &nullable, sizeof(nullable));
	parts = spool_read_array(spool, &count, sizeof(KeyPart));
	return parts ? comparable_layout(parts, count, nullable) : NULL;
}

void
check_hashable(const List *parts, const char *argument)
{
	ListCell *cell;

	foreach (cell, parts)
	{
		const SqlExpr *part = lfirst(cell);

		if (!OidIsValid(hash_function(getBaseType(part->type))))
			ereport(ERROR, errcode(ERRCODE_UNDEFINED_OBJECT),
					errmsg("invalid argument \"%s\": type %s has no hash operator class", argument,
						   format_type_be(part->type)),
					errhint("Cast it to a type that has one, as in %s.",
							hint_cast(argument, part, TEXTOID)));
		if (type_is_collatable(part->type) && !OidIsValid(part->collation))
			ereport(ERROR, errcode(ERRCODE_INDETERMINATE_COLLATION),
					errmsg("invalid argument \"%s\": could not determine which collation to use",
						   argument),
					errhint("Add a COLLATE clause."));
	}
}

SqlExpr *
cast_expression(const SqlExpr *expr, Oid type)
{
	SqlExpr *cast = palloc(sizeof(SqlExpr));

	*cast = *expr;
	if (getBaseType(expr->type) == type)
		return cast;
	cast->sql = psprintf("(%s::%s)", expr->sql, quote_type(type, -1));
	cast->type = type;
	cast->typmod = -1;
	if (!OidIsValid(expr->collation) || !type_is_collatable(type))
		cast->collation = get_typcollation(type);
	return cast;
}

bool
is_ltree(Oid type)
{
	Type definition = typeidType(getBaseType(type));
	bool matches = strcmp(typeTypeName(definition), "ltree") == 0;

	ReleaseSysCache(definition);
	return matches;
}

void
prepare_key(List *parts)
{
	ListCell *cell;

	/* An ltree has a hash function only from PostgreSQL 17, and is equal just where its text is. */
	foreach (cell, parts)
		if (is_ltree(((SqlExpr *) lfirst(cell))->type))
			lfirst(cell) = cast_expression(lfirst(cell), TEXTOID);
}

/* The type in which "a = b" compares, or InvalidOid if it does not. */
static Oid
comparison_type(Oid a, Oid b)
{
	Operator equality = oper(NULL, list_make1(makeString("=")), a, b, true, -1);
	Form_pg_operator form;
	Oid type;

	if (equality == NULL)
		return InvalidOid;
	form = (Form_pg_operator) GETSTRUCT(equality);
	type = form->oprleft == form->oprright && !IsPolymorphicType(form->oprleft) ? form->oprleft
																				: InvalidOid;
	ReleaseSysCache(equality);

	if (!OidIsValid(type))
		type = select_common_type(
			NULL, list_make2(makeNullConst(a, -1, InvalidOid), makeNullConst(b, -1, InvalidOid)),
			NULL, NULL);
	return type;
}

/* Collations matter to equality only where one is nondeterministic. */
static bool
match_collations(SqlExpr *a, SqlExpr *b)
{
	bool a_explicit = IsA(expression_tree(a), CollateExpr);
	bool b_explicit = IsA(expression_tree(b), CollateExpr);

	if (a->collation == b->collation)
		return true;
	if (a_explicit != b_explicit ? b_explicit : a->collation == DEFAULT_COLLATION_OID)
		a->collation = b->collation;
	else if (a_explicit != b_explicit || b->collation == DEFAULT_COLLATION_OID ||
			 (is_deterministic(a->collation) && is_deterministic(b->collation)))
		b->collation = a->collation;
	return a->collation == b->collation;
}

void
match_keys(List *a, const char *a_argument, List *b, const char *b_argument)
{
	ListCell *a_cell;
	ListCell *b_cell;

	if (list_length(a) != list_length(b))
		ereport(ERROR, errcode(ERRCODE_DATATYPE_MISMATCH),
				errmsg("arguments \"%s\" and \"%s\" have different numbers of parts", a_argument,
					   b_argument),
				errdetail("One has %d and the other %d.", list_length(a), list_length(b)),
				errhint("A composite key goes in parentheses, as in '(company, code)'."));

	prepare_key(a);
	prepare_key(b);
	forboth (a_cell, a, b_cell, b)
	{
		Oid a_type = getBaseType(((SqlExpr *) lfirst(a_cell))->type);
		Oid b_type = getBaseType(((SqlExpr *) lfirst(b_cell))->type);
		Oid type;

		if (is_integer_type(a_type) && is_integer_type(b_type))
			continue;
		type = a_type == b_type ? a_type : comparison_type(a_type, b_type);
		if (!OidIsValid(type) || type == RECORDOID)
			ereport(
				ERROR, errcode(ERRCODE_DATATYPE_MISMATCH),
				errmsg("arguments \"%s\" and \"%s\" cannot be compared", a_argument, b_argument),
				errdetail("Their types are %s and %s.", format_type_be(a_type),
						  format_type_be(b_type)),
				errhint("%s",
						hint_comparable(a_argument, lfirst(a_cell), b_argument, lfirst(b_cell))));

		lfirst(a_cell) = cast_expression(lfirst(a_cell), type);
		lfirst(b_cell) = cast_expression(lfirst(b_cell), type);
		if (!match_collations(lfirst(a_cell), lfirst(b_cell)))
			ereport(ERROR, errcode(ERRCODE_INDETERMINATE_COLLATION),
					errmsg("arguments \"%s\" and \"%s\" have different collations", a_argument,
						   b_argument),
					errhint("Add a COLLATE clause to one of them."));
	}
	check_hashable(a, a_argument);
}

TupleDesc
key_row_type(const KeyLayout *layout)
{
	TupleDesc columns = CreateTemplateTupleDesc(layout->count);

	for (int i = 0; i < layout->count; i++)
		TupleDescInitEntry(columns, i + 1, "part", layout->parts[i].type, -1, 0);
	return BlessTupleDesc(columns);
}

text *
key_to_text(const KeyLayout *layout, Key key)
{
	Datum *values = palloc(layout->count * sizeof(Datum));
	bool *nulls = palloc(layout->count * sizeof(bool));

	key_decode(layout, key.words, values, nulls);
	if (layout->count == 1)
		return nulls[0] ? cstring_to_text("NULL")
						: cast_to_text(text_cast_create(layout->parts[0].type), values[0]);
	return cstring_to_text(OidOutputFunctionCall(
		F_RECORD_OUT, HeapTupleGetDatum(heap_form_tuple(key_row_type(layout), values, nulls))));
}

int
key_compare(const KeyLayout *layout, Key a, Key b)
{
	Datum *values = palloc(2 * layout->count * sizeof(Datum));
	bool *nulls = palloc(layout->count * sizeof(bool));
	int order = 0;

	key_decode(layout, a.words, values, nulls);
	key_decode(layout, b.words, values + layout->count, nulls);
	for (int i = 0; order == 0 && i < layout->count; i++)
	{
		TypeCacheEntry *type = lookup_type_cache(layout->parts[i].type, TYPECACHE_CMP_PROC_FINFO);

		if (OidIsValid(type->cmp_proc))
			order =
				DatumGetInt32(FunctionCall2Coll(&type->cmp_proc_finfo, layout->parts[i].collation,
												values[i], values[layout->count + i]));
	}
	pfree(values);
	pfree(nulls);
	return order != 0 ? order : memcmp(a.words, b.words, Min(a.length, b.length) * sizeof(uint64));
}
