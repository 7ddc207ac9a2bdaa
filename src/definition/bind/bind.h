/* Binding checks each step's fields and types, and turns it into one or more Selects. */
#ifndef HIERROLL_DEFINITION_BIND_BIND_H
#define HIERROLL_DEFINITION_BIND_BIND_H

#include "definition/bind/select.h"
#include "definition/bind/trace.h"
#include "registry/object.h"

/* The arguments of import_definition that say what the document cannot. */
typedef struct DefinitionOptions
{
	const Doc *types; /* by "Object.Field"; or NULL */
	bool null_measures;
	int fiscal_year_starts; /* a month from 1, or 0 */
	bool adopt;
} DefinitionOptions;

/* A graph, and where its tables are. The object is NULL while a document is only being checked. */
typedef struct Definition
{
	const StoredObject *object;
	Graph *graph;
	TableSearch sources;
	TableSearch targets;
	DefinitionOptions options;
} Definition;

typedef enum BindMode
{
	BIND_TO_CHECK, /* without tables; a step whose types are not declared is skipped */
	BIND_TO_SHOW,  /* variables need no values */
	BIND_TO_RUN
} BindMode;

typedef struct Binding
{
	const Definition *definition;
	Graph *graph;
	BindMode mode;
	const TableSearch *sources;
	const TableSearch *targets;
	const Doc *values; /* of the variables */
	Traces *traces;	   /* NULL in a check without tables */

	QueryInputs inputs; /* the parameters */
	List *parameters;	/* the Variable behind each */
	List *selects;		/* each after its inputs */
	Select **outputs;	/* by the steps' numbers */
	const Step *step;	/* the one being bound */
	List *read_relids;	/* locked for a run */
} Binding;

/* Binds these steps and all that they read. `values` may be NULL. */
extern Binding *definition_bind(const Definition *definition, BindMode mode, const Doc *values,
								List *steps);

/* Does that for all the steps that write, whose targets must exist. */
extern Binding *definition_bind_writes(const Definition *definition, BindMode mode,
									   const Doc *values);

extern void refuse_unsupported(const Step *step);

/* The rest is for the files that bind one kind of step. */

/* Fields as a formula sees them. It notes the columns that the formula reads. */
typedef struct FieldReader
{
	FormulaScope scope;
	Binding *binding;
	const Select *input;
	const char *alias;
	List *uses;
} FieldReader;

/* Each must be made after its inputs. The second starts with "FROM input s". */
extern Select *new_select(Binding *binding);
extern Select *new_select_from(Binding *binding, Select *input);

extern void field_reader_init(FieldReader *reader, Binding *binding, const Select *input,
							  const char *alias);

/* Sets the operand from a column, and notes its use. False for NULL. */
extern bool field_reader_give(FieldReader *reader, Column *column, Operand *operand);

/* A field of the input, or an implied one. */
extern bool find_field(Binding *binding, const Select *input, const char *alias, const char *name,
					   SqlValue *value);
extern SqlValue require_field(Binding *binding, const Select *input, const char *alias,
							  const char *name);

/* The SQL for the condition over `input`, as "s", which the select then uses. */
extern const char *bind_condition(Binding *binding, Select *select, const Select *input,
								  const Formula *condition);

/* An aggregate function's call. */
extern SqlValue bind_statistic(Statistic statistic, SqlValue argument, const char *place);

extern bool resolve_variable(void *reader, const char *name, Operand *operand);
extern const Formula *filter_variable_condition(Binding *binding, const char *name);
extern void check_variable_values(const Binding *binding);

extern Select *bind_source(Binding *binding);
extern Select *bind_compute(Binding *binding, Select *input);
extern Select *bind_join(Binding *binding, Select *left, Select *right);
extern Select *bind_append(Binding *binding, List *inputs);
extern Select *bind_whole_join(Binding *binding, Select *left, Select *right);
extern Select *bind_mapped_append(Binding *binding, Select *top, Select *bottom);
extern Select *bind_schema(Binding *binding, const Schema *schema, Select *input);
extern Select *bind_hierarchy(Binding *binding, Select *input);

#endif
