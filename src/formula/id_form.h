/*
 * Salesforce's record ids. Each has a short form of 15 characters, and a long one with three more
 * that say which of those are capitals. Exports have the long form, and reports and URLs the short.
 */
#ifndef HIERROLL_FORMULA_ID_FORM_H
#define HIERROLL_FORMULA_ID_FORM_H

#define SHORT_ID_LENGTH 15
#define LONG_ID_LENGTH 18

/* Some exports write this, in either form, for a reference that has no value. */
#define EMPTY_ID "000000000000000"

extern bool is_long_empty_id(const text *value);

extern bool is_short_id(const char *text, size_t length);
extern bool is_long_id(const char *text, size_t length);

/* The forms that some texts have shown. */
typedef struct IdForms
{
	bool has_short;
	bool has_long;
} IdForms;

extern void id_forms_note(IdForms *forms, const text *value);

/* The long form of a short id and the short form of a long one; NULL for any other text. */
extern char *other_id_form(const char *text);

#endif
