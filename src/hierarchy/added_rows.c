/* Works out what each selected expression is in the row of an added node. */
#include "postgres.h"

#include "miscadmin.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"
#include "utils/memutils.h"
#include "utils/numeric.h"

#include "argument/keytype.h"
#include "hierarchy/added_rows.h"
#include "pg/cast.h"

#define NO_PART (-1)
#define ALL_PARTS (-2)

/* Where one expression's value comes from. */
typedef struct ValueSource
{
	int part;
	Oid type;
	TextCast *from; /* both casts are NULL if the part has that type already */
	TextCast *to;
} ValueSource;

struct AddedRows
{
	KeyTable *nodes;
	const KeyLayout *id_layout;
	Datum *parts;
	bool *part_nulls;
	ValueSource *sources;
	Datum *values;
	bool *nulls;
	MemoryContext scratch;
};

static int
part_of_id(const Shape *shape, const SqlExpr *expr)
{
	if (expr == &shape->shown_id && list_length(shape->given_id) > 1)
		return ALL_PARTS;
	if (shape->id_is_path && shape->path_form->kind != PATH_STRING)
		return NO_PART;
	if (expr->query == NULL || list_member_ptr(shape->attributes, expr) ||
		list_member_ptr(shape->parent, expr) ||
		(shape->validity != NULL && list_member_ptr(shape->validity->parts, expr)))
		return NO_PART;
	for (int i = 0; i < list_length(shape->given_id); i++)
		if (equal(expression_tree(expr), expression_tree(list_nth(shape->given_id, i))))
			return i;
	return NO_PART;
}

AddedRows *
added_rows_begin(const Shape *shape, KeyTable *nodes, const List *weights,
				 const KeyLayout *id_layout)
{
	AddedRows *rows = palloc(sizeof(AddedRows));
	int count = list_length(nodes->select);

	*rows = (AddedRows){
		nodes,
		id_layout,
		new_array(Datum, id_layout->count),
		new_array(bool, id_layout->count),
		new_zeroed_array(ValueSource, count),
		new_zeroed_array(Datum, count),
		new_array(bool, count),
		AllocSetContextCreate(CurrentMemoryContext, "hierroll added row", ALLOCSET_DEFAULT_SIZES)};
	for (int i = 0; i < count; i++)
	{
		const SqlExpr *expr = list_nth(nodes->select, i);
		ValueSource *source = &rows->sources[i];
		bool is_weight = list_member_ptr(weights, expr);

		source->part = is_weight ? NO_PART : part_of_id(shape, expr);
		source->type = getBaseType(expr->type);
		rows->nulls[i] = source->part == NO_PART && !is_weight;
		if (is_weight)
			rows->values[i] = NumericGetDatum(int64_to_numeric(1));
		if (source->part < 0 || id_layout->parts[source->part].type == source->type)
			continue;
		source->from = text_cast_create(id_layout->parts[source->part].type);
		source->to = text_cast_create(source->type);
	}
	return rows;
}

static Datum
converted_part(const ValueSource *source, Datum part)
{
	char *text = text_to_cstring(cast_to_text(source->from, part));
	Datum value;

	if (!cast_if_it_fits(source->to, text, &value))
		ereport(ERROR, errcode(ERRCODE_NUMERIC_VALUE_OUT_OF_RANGE),
				errmsg("cannot add the parent \"%s\", since the id's type %s cannot hold it", text,
					   format_type_be(source->type)),
				errhint("Cast \"id\" to bigint."));
	return value;
}

void
added_rows_add(AddedRows *rows, Key id)
{
	MemoryContext caller = MemoryContextSwitchTo(rows->scratch);

	CHECK_FOR_INTERRUPTS();
	key_decode(rows->id_layout, id.words, rows->parts, rows->part_nulls);
	for (int i = 0; i < list_length(rows->nodes->select); i++)
	{
		const ValueSource *source = &rows->sources[i];

		if (source->part == ALL_PARTS)
			rows->values[i] = PointerGetDatum(key_to_text(rows->id_layout, id));
		else if (source->from != NULL)
			rows->values[i] = converted_part(source, rows->parts[source->part]);
		else if (source->part != NO_PART)
			rows->values[i] = rows->parts[source->part];
	}
	MemoryContextSwitchTo(caller);
	key_table_make_up_row(rows->nodes, rows->values, rows->nulls);
	MemoryContextReset(rows->scratch);
}
