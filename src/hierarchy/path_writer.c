/* Turns a string, level columns or an array into a path, by the types' own casts to text. */
#include "postgres.h"

#include "utils/array.h"
#include "utils/lsyscache.h"

#include "forest/path.h"
#include "hierarchy/path_writer.h"
#include "pg/cast.h"

struct PathWriter
{
	PathKind kind;
	const char *separator;
	const KeyLayout *layout;
	TextCast **casts;
	Datum *values;
	bool *nulls;
	ArrayMetaState element;
};

PathWriter *
path_writer_create(PathKind kind, const char *separator, const KeyLayout *layout)
{
	PathWriter *writer = palloc(sizeof(PathWriter));
	ArrayMetaState *element = &writer->element;

	*writer = (PathWriter){kind,
						   separator,
						   layout,
						   new_array(TextCast *, layout->count),
						   new_array(Datum, layout->count),
						   new_array(bool, layout->count)};
	if (kind != PATH_ARRAY)
	{
		for (int i = 0; i < layout->count; i++)
			writer->casts[i] = text_cast_create(layout->parts[i].type);
		return writer;
	}
	element->element_type = get_element_type(layout->parts[0].type);
	get_typlenbyvalalign(element->element_type, &element->typlen, &element->typbyval,
						 &element->typalign);
	writer->casts[0] = text_cast_create(element->element_type);
	return writer;
}

const text *
path_write(PathWriter *writer, Key values)
{
	const ArrayMetaState *element = &writer->element;
	Datum *levels = writer->values;
	bool *nulls = writer->nulls;
	int count = writer->layout->count;

	key_decode(writer->layout, values.words, levels, nulls);
	if (writer->kind != PATH_LEVELS && nulls[0])
		return NULL;
	if (writer->kind == PATH_STRING)
		return cast_to_text(writer->casts[0], levels[0]);
	if (writer->kind == PATH_ARRAY)
		deconstruct_array(DatumGetArrayTypeP(levels[0]), element->element_type, element->typlen,
						  element->typbyval, element->typalign, &levels, &nulls, &count);

	for (int i = 0; i < count; i++)
		if (!nulls[i])
			levels[i] = PointerGetDatum(
				cast_to_text(writer->casts[writer->kind == PATH_ARRAY ? 0 : i], levels[i]));
	return path_of_levels(writer->separator, levels, nulls, count);
}
