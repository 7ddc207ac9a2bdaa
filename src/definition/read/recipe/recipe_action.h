/* The readers of a recipe's actions, and what they share. */
#ifndef HIERROLL_DEFINITION_READ_RECIPE_RECIPE_ACTION_H
#define HIERROLL_DEFINITION_READ_RECIPE_RECIPE_ACTION_H

#include "definition/graph.h"

/* recipe_words.c. Files write LEFT_OUTER where the REST API writes LeftOuter. */
extern bool recipe_same_word(const char *a, const char *b);

/* Like step_choice, for either spelling. An absent value gives the first choice. */
extern int recipe_choice(Step *step, const Doc *object, const char *key,
						 const char *const *choices);

/* VALUE_UNKNOWN if the key is absent. */
extern ValueType recipe_type(Step *step, const Doc *object, const char *key);

/* An object's type, with its scale or its format. */
extern Declaration recipe_declaration(Step *step, const Doc *object);

/* The strings of a list, each once. */
extern List *recipe_names(const Step *step, const Doc *object, const char *key);

/* These make formulas by the rules of a recipe. */
extern Formula *recipe_field(const char *name, const char *place);
extern Formula *recipe_text(const char *text, const char *place);
#define recipe_call(name, place, ...)                                                              \
	recipe_call_array(name, place, (Formula *[]){__VA_ARGS__, NULL})
extern Formula *recipe_call_array(const char *name, const char *place, Formula **arguments);

/* recipe_tables.c */
extern void recipe_read_load(Step *step, const Doc *parameters);
extern void recipe_read_save(Step *step, const Doc *parameters);
extern void recipe_read_output(Step *step, const Doc *parameters);

/* recipe_rows.c */
extern void recipe_read_join(Step *step, const Doc *parameters);
extern void recipe_read_update(Step *step, const Doc *parameters);
extern void recipe_read_append(Step *step, const Doc *parameters);
extern void recipe_read_aggregate(Step *step, const Doc *parameters);
extern void recipe_read_flatten(Step *step, const Doc *parameters);

/* recipe_fields.c */
extern ComputedField *recipe_add_field(Step *step, const Doc *named, ValueType type);
extern void recipe_read_formula(Step *step, const Doc *parameters);
extern void recipe_read_compute_relative(Step *step, const Doc *parameters);
extern void recipe_read_type_cast(Step *step, const Doc *parameters);
extern void recipe_read_grains(Step *step, const Doc *parameters);
extern void recipe_read_split(Step *step, const Doc *parameters);
extern void recipe_read_format_date(Step *step, const Doc *parameters);

/* recipe_conditions.c. The first reads filterExpressions and their logic. */
extern Formula *recipe_condition(Step *step, const Doc *filter);
extern void recipe_read_filter(Step *step, const Doc *parameters);
extern void recipe_read_sql_filter(Step *step, const Doc *parameters);
extern void recipe_read_bucket(Step *step, const Doc *parameters);
extern void recipe_read_bucket_v2(Step *step, const Doc *parameters);

#endif
