/* What SQL types mean for keys: their layout, which pairs compare, and how they read as text. */
#ifndef HIERROLL_ARGUMENT_KEYTYPE_H
#define HIERROLL_ARGUMENT_KEYTYPE_H

#include "argument/argument.h"
#include "forest/keys.h"
#include "pg/spool.h"

/* Keys of these parts, a list of SqlExpr, compare as "=" would; by bytes if a type has no hash. */
extern KeyLayout *layout_for_keys(const List *parts, bool nullable);

/* For values that are only kept, never compared. */
extern KeyLayout *layout_for_values(const List *parts);

/* Whether keys of one layout can be looked up among keys of the other. */
extern bool layouts_are_alike(const KeyLayout *a, const KeyLayout *b);

/* The layout may be NULL. */
extern void layout_send(const KeyLayout *layout, Spool *spool);
extern KeyLayout *layout_receive(Spool *spool);

extern bool is_ltree(Oid type);

/* Replaces parts that cannot be hashed as they are, but whose text can stand for them. */
extern void prepare_key(List *parts);
extern void check_hashable(const List *parts, const char *argument);

/* Replaces parts by casts of themselves, as "=" would, until both keys have alike layouts. */
extern void match_keys(List *a, const char *a_argument, List *b, const char *b_argument);

extern SqlExpr *cast_expression(const SqlExpr *expr, Oid type);

/* A composite key reads as a row does. */
extern text *key_to_text(const KeyLayout *layout, Key key);

/* The row type that a composite key reads as. */
extern TupleDesc key_row_type(const KeyLayout *layout);

/* By the types' own order where they have one. */
extern int key_compare(const KeyLayout *layout, Key a, Key b);

#endif
