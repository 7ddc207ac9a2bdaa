/*
 * A dataflow declares few types. This finds the source fields that it uses as numbers or dates, so
 * that a user can make tables for it. A run goes by the tables, never by these guesses.
 */
#ifndef HIERROLL_DEFINITION_BIND_GUESS_H
#define HIERROLL_DEFINITION_BIND_GUESS_H

#include "definition/graph.h"

typedef struct Guesses Guesses;

extern Guesses *guess_types(const Graph *graph);

/* For a source's field, by its alias; VALUE_UNKNOWN if nothing tells. */
extern ValueType guessed_type(const Guesses *guesses, const Step *source, const char *field);

#endif
