/*
 * An export may hold every field as text. Where the document uses a field in a way that is right
 * for text and for numbers alike, but gives other results, only the user can say which it is.
 */
#ifndef HIERROLL_DEFINITION_BIND_OPEN_TEXT_H
#define HIERROLL_DEFINITION_BIND_OPEN_TEXT_H

#include "definition/bind/trace.h"

/* Whether a table's field is text that may stand for something else, for all that is known. */
extern bool is_open_text(const Trace *trace);

/* Refuses all such fields in one error. It reads each one's column, as far as its first word. */
extern void refuse_open_text(const Traces *traces);

#endif
