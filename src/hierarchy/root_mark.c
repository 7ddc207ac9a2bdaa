/* Reads a parent as text, and holds it against the values that people write for none. */
#include "postgres.h"

#include "utils/builtins.h"
#include "utils/memutils.h"

#include "hierarchy/root_mark.h"
#include "pg/cast.h"

struct RootMarks
{
	bool are_paths;
	const KeyLayout *layout;
	const KeyLayout *own_layout;
	TextCast **casts;
	TextCast **own_casts;
	Datum *values;
	Datum *own_values;
	bool *nulls;
	MemoryContext scratch;
};

RootMarks *
root_marks_create(const Shape *shape, const KeyLayout *parents, const KeyLayout *ids)
{
	RootMarks *marks = palloc(sizeof(RootMarks));

	*marks = (RootMarks){
		shape->path != NULL,
		parents,
		ids,
		new_array(TextCast *, parents->count),
		new_array(TextCast *, parents->count),
		new_array(Datum, parents->count),
		new_array(Datum, parents->count),
		new_array(bool, parents->count),
		AllocSetContextCreate(CurrentMemoryContext, "hierroll root marks", ALLOCSET_SMALL_SIZES)};
	for (int i = 0; i < parents->count; i++)
	{
		marks->casts[i] = text_cast_create(parents->parts[i].type);
		marks->own_casts[i] = text_cast_create(ids->parts[i].type);
	}
	return marks;
}

void
root_marks_free(RootMarks *marks)
{
	MemoryContextDelete(marks->scratch);
}

/* Whether it is all blanks, the nil uuid, all zeros or -1. A number may have decimals of zero. */
static bool
is_mark(const text *value)
{
	const char *mark = text_to_cstring(value);
	const char *rest = strncmp(mark, "-1", 2) == 0 ? mark + 2 : mark + strspn(mark, "0");

	if (rest > mark && *rest == '.')
		rest += 1 + strspn(rest + 1, "0");
	return *rest == '\0' || mark[strspn(mark, " \t")] == '\0' ||
		   strcmp(mark, "00000000-0000-0000-0000-000000000000") == 0;
}

/* Outline numbers begin with "00" or "-1" as with anything else, so paths have fewer marks. */
static bool
is_path_mark(const text *value)
{
	const char *mark = text_to_cstring(value);

	return mark[0] == '\0' || strcmp(mark, "0") == 0;
}

/* In a composite key, a mark that the child has too is a real value, such as company 0. */
bool
is_root_mark(RootMarks *marks, Key parent, Key child)
{
	MemoryContext caller = MemoryContextSwitchTo(marks->scratch);
	bool composite = marks->layout->count > 1;
	bool found = false;

	key_decode(marks->layout, parent.words, marks->values, marks->nulls);
	if (composite)
		key_decode(marks->own_layout, child.words, marks->own_values, marks->nulls);
	for (int i = 0; !found && i < marks->layout->count; i++)
	{
		const text *part = cast_to_text(marks->casts[i], marks->values[i]);

		found = (marks->are_paths ? is_path_mark(part) : is_mark(part)) &&
				!(composite && is_mark(cast_to_text(marks->own_casts[i], marks->own_values[i])));
	}
	MemoryContextSwitchTo(caller);
	MemoryContextReset(marks->scratch);
	return found;
}
