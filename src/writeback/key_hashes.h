/* Tells cheaply that no key is repeated, which is the usual case, by sorting the keys' hashes. */
#ifndef HIERROLL_WRITEBACK_KEY_HASHES_H
#define HIERROLL_WRITEBACK_KEY_HASHES_H

#include "writeback/statements.h"

typedef struct KeyHashes KeyHashes;

/* Returns NULL if some part of the key cannot be hashed. */
extern KeyHashes *key_hashes_begin(const WriteTarget *target);
extern void key_hashes_add(KeyHashes *hashes, const TupleTableSlot *row);

/* Returns whether two hashes are the same, and so two keys may be. */
extern bool key_hashes_end(KeyHashes *hashes);

#endif
