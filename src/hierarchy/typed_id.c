/* Reads an id that a user typed, and finds its node. */
#include "postgres.h"

#include "access/htup_details.h"
#include "catalog/pg_type.h"
#include "executor/executor.h"
#include "parser/parse_coerce.h"
#include "utils/builtins.h"
#include "utils/fmgroids.h"
#include "utils/lsyscache.h"

#include "argument/keytype.h"
#include "forest/path.h"
#include "hierarchy/typed_id.h"
#include "pg/call_argument.h"
#include "pg/cast.h"

char *
optional_id_text(FunctionCallInfo fcinfo, const char *argument)
{
	NullableDatum id = optional_argument(fcinfo, argument);
	Oid type;

	if (id.isnull)
		return NULL;
	type = getBaseType(argument_type(fcinfo, argument));

	/* A literal that is passed as "any" stays untyped. */
	if (type == UNKNOWNOID)
		return DatumGetCString(id.value);
	if (!is_integer_type(type) && TypeCategory(type) != TYPCATEGORY_STRING)
		ereport(ERROR, errcode(ERRCODE_DATATYPE_MISMATCH),
				errmsg("invalid argument \"%s\": must be text or an integer, not of type %s",
					   argument, format_type_be(type)),
				errhint("Cast it to text."));
	return text_to_cstring(cast_to_text(text_cast_create(type), id.value));
}

static void
read_parts(const Shape *shape, const char *text, TypedId *id)
{
	const KeyLayout *layout = layout_for_values(shape->given_id);
	TupleDesc columns;
	Datum row;

	if (layout->count == 1)
	{
		id->parts[0] =
			cast_from_text(text_cast_create(layout->parts[0].type), cstring_to_text(text));
		return;
	}
	columns = key_row_type(layout);
	row = OidInputFunctionCall(F_RECORD_IN, pstrdup(text), RECORDOID, columns->tdtypmod);
	for (int i = 0; i < layout->count; i++)
		id->parts[i] = GetAttributeByNum(DatumGetHeapTupleHeader(row), i + 1, &id->nulls[i]);
}

TypedId
read_typed_id(const Shape *shape, const char *argument, const char *text)
{
	MemoryContext context = CurrentMemoryContext;
	TypedId id = {new_array(Datum, list_length(shape->id)),
				  new_zeroed_array(bool, list_length(shape->id))};

	PG_TRY();
	{
		read_parts(shape, text, &id);
	}
	PG_CATCH();
	{
		ErrorData *error;

		MemoryContextSwitchTo(context);
		error = argument_error(argument);
		error->hint = "Give a node's id as the functions show it, such as 42 or (1,4000).";
		ReThrowError(error);
	}
	PG_END_TRY();
	return id;
}

List *
typed_id_parameters(const Shape *shape, const TypedId *id, QueryInputs *inputs)
{
	List *key = NIL;

	for (int i = 0; i < list_length(shape->given_id); i++)
	{
		SqlExpr *part = palloc0(sizeof(SqlExpr));

		part->type = getBaseType(((SqlExpr *) list_nth(shape->given_id, i))->type);
		part->sql =
			psprintf("$%d", query_add_param(inputs, part->type, id->parts[i], id->nulls[i]));
		key = lappend(key, part);
	}
	return key;
}

static void
keep_key(TupleTableSlot *row, void *keys)
{
	key_list_add_values(keys, row->tts_values, row->tts_isnull);
}

static void
keep_path_key(const Hierarchy *hierarchy, const TypedId *id, KeyList *keys)
{
	Datum key = PointerGetDatum(path_key(hierarchy->shape->path_form->separator,
										 cast_to_text(hierarchy->ids->cast, id->parts[0]), NULL));

	key_list_add_values(keys, &key, id->nulls);
}

int32
find_typed_id(const Hierarchy *hierarchy, const TypedId *id)
{
	const KeyMap *nodes = hierarchy->ids->by_key;
	QueryInputs inputs = {0};
	List *key = typed_id_parameters(hierarchy->shape, id, &inputs);
	int32 node = NO_NODE;
	KeyList wanted;
	bool needs_cast = false;
	ListCell *cell;

	foreach (cell, key)
	{
		Oid type = nodes->keys.layout->parts[foreach_current_index(cell)].type;

		needs_cast |= ((SqlExpr *) lfirst(cell))->type != type;
		lfirst(cell) = cast_expression(lfirst(cell), type);
	}
	key_list_init(&wanted, nodes->keys.layout);
	if (hierarchy->shape->id_is_path)
		keep_path_key(hierarchy, id, &wanted);
	else if (!needs_cast)
		key_list_add_values(&wanted, id->parts, id->nulls);
	else
		query_read(psprintf("SELECT %s", expression_list_sql(key)), &inputs, NULL, keep_key,
				   &wanted);
	keymap_lookup(nodes, &wanted, &node);
	return node;
}
