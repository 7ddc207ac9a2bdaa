/* Each of the unify functions converts the terms of a list in place. */
#ifndef HIERROLL_FORMULA_UNIFY_H
#define HIERROLL_FORMULA_UNIFY_H

#include "formula/term.h"

/* These return the type: a given one, one for the sides of a comparison, or for alternatives. */
extern ValueType unify_as(List *terms, ValueType type);
extern ValueType unify_compared(List *terms);
extern ValueType unify_results(List *terms, ValueType wanted);

/* For texts of which the first is tested for equality with the rest: gives all ids one form. */
extern void unify_id_forms(List *terms);
extern bool term_may_be_id(const Term *term);

#endif
