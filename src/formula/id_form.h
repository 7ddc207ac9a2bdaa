/*
 * Salesforce's record ids. Each has a short form of 15 characters, and a long one with three more
 * that say which of those are capitals. Exports have the long form, and reports and URLs the short.
 */
#ifndef HIERROLL_FORMULA_ID_FORM_H
#define HIERROLL_FORMULA_ID_FORM_H

#define SHORT_ID_LENGTH 15
#define LONG_ID_LENGTH 18

extern bool is_short_id(const char *text, size_t length);
extern bool is_long_id(const char *text, size_t length);

/* The long form of a short id and the short form of a long one; NULL for any other text. */
extern char *other_id_form(const char *text);

#endif
