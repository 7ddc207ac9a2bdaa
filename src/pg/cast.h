/* Values to and from text, as a SQL cast would do it. */
#ifndef HIERROLL_PG_CAST_H
#define HIERROLL_PG_CAST_H

#include "fmgr.h"

typedef struct TextCast TextCast;

extern bool is_integer_type(Oid type);

/* Whether an integer type can hold the number. An integer's Datum is the same at every width. */
extern bool integer_fits(int64 number, Oid type);

extern TextCast *text_cast_create(Oid type);

/* The result may be the value itself. */
extern text *cast_to_text(TextCast *cast, Datum value);
extern Datum cast_from_text(TextCast *cast, const text *value);

/* cast_from_text, but false in place of an error if an integer type cannot hold the value. */
extern bool cast_if_it_fits(TextCast *cast, char *value, Datum *result);

#endif
