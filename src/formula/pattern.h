/* Dates and numbers as text, by the Java patterns that Salesforce uses. */
#ifndef HIERROLL_FORMULA_PATTERN_H
#define HIERROLL_FORMULA_PATTERN_H

#include "datatype/timestamp.h"
#include "utils/numeric.h"

/* An empty pattern reads ISO 8601, with or without a time and a zone. The default zone is UTC. */
extern bool pattern_read_date(const char *text, const char *pattern, TimestampTz *moment);
extern char *pattern_write_date(TimestampTz moment, const char *pattern);

/* The first letter that means nothing in a date pattern, or 0. */
extern char pattern_unknown_letter(const char *pattern);

/* By a pattern such as $#,##0.00 or 0.#%. */
extern char *pattern_write_number(Numeric number, const char *pattern);

#endif
