/* Keeps the form of each record id in a hash table, under the characters that both forms have. */
#include "postgres.h"

#include "utils/builtins.h"
#include "utils/hsearch.h"

#include "definition/exec/id_spelling.h"
#include "formula/id_form.h"
#include "pg/compat.h"

typedef struct Spelling
{
	char id[LONG_ID_LENGTH]; /* the key is its short form */
	uint8 length;
} Spelling;

static bool
is_id(const text *id)
{
	return is_short_id(VARDATA_ANY(id), VARSIZE_ANY_EXHDR(id)) ||
		   is_long_id(VARDATA_ANY(id), VARSIZE_ANY_EXHDR(id));
}

IdSpellings *
id_spellings_create(void)
{
	HASHCTL options = {
		.keysize = SHORT_ID_LENGTH, .entrysize = sizeof(Spelling), .hcxt = CurrentMemoryContext};

	return hash_create("hierroll id spellings", 1024, &options,
					   HASH_ELEM | HASH_BLOBS | HASH_CONTEXT);
}

void
id_spellings_add(IdSpellings *spellings, const text *id)
{
	Spelling *spelling;
	bool found;

	if (!is_id(id))
		return;
	spelling = hash_search(spellings, VARDATA_ANY(id), HASH_ENTER, &found);
	if (found && spelling->length == LONG_ID_LENGTH)
		return;
	spelling->length = VARSIZE_ANY_EXHDR(id);
	memcpy(spelling->id, VARDATA_ANY(id), spelling->length);
}

const text *
id_spelling_of(IdSpellings *spellings, const text *id)
{
	const Spelling *spelling =
		is_id(id) ? hash_search(spellings, VARDATA_ANY(id), HASH_FIND, NULL) : NULL;

	return spelling != NULL ? cstring_to_text_with_len(spelling->id, spelling->length) : id;
}
