/*
 * One spelling for each node of a hierarchy step whose rows hold record ids in both forms. A node
 * keeps the form that its own rows give it, and takes the long one if they differ.
 */
#ifndef HIERROLL_DEFINITION_EXEC_ID_SPELLING_H
#define HIERROLL_DEFINITION_EXEC_ID_SPELLING_H

typedef struct HTAB IdSpellings;

extern IdSpellings *id_spellings_create(void);
extern void id_spellings_add(IdSpellings *spellings, const text *id);

/* The id as it has been added. Any other text comes back as it is. */
extern const text *id_spelling_of(IdSpellings *spellings, const text *id);

#endif
