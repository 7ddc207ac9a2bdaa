/* The actions that read or write a table. */
#include "postgres.h"

#include "definition/read/recipe/recipe_action.h"

static WriteField *
make_write_field(const char *source, const char *target)
{
	WriteField *field = palloc(sizeof(WriteField));

	*field = (WriteField){.source = source, .target = target};
	return field;
}

/* The sample's filters are for the editor's preview alone. */
void
recipe_read_load(Step *step, const Doc *parameters)
{
	const Doc *dataset = linitial(step_required_list(step, parameters, "dataset"));
	const char *object = doc_text_or(dataset, "sourceObjectName", NULL);
	const char *type = doc_text_or(dataset, "type", object != NULL ? "" : "analyticsDataset");
	const Doc *filter = doc_get(dataset, "filter");
	List *names = recipe_names(step, parameters, "fields");
	ListCell *cell;

	step->kind = STEP_SOURCE;
	step->source.is_dataset =
		recipe_same_word(type, "analyticsDataset") || recipe_same_word(type, "Analytics");
	step->source.object =
		object != NULL && !step->source.is_dataset ? object : doc_required_text(dataset, "name");
	if (doc_list(filter, "filterExpressions") != NIL)
		step->source.filter = recipe_condition(step, filter);
	foreach (cell, names)
		step->source.fields =
			lappend(step->source.fields, make_source_field(lfirst(cell), lfirst(cell)));
}

void
recipe_read_save(Step *step, const Doc *parameters)
{
	const Doc *dataset = doc_get(parameters, "dataset");
	const char *predicate = doc_text_or(dataset, "rowLevelSecurityFilter", NULL);
	List *names = recipe_names(step, parameters, "fields");
	ListCell *cell;

	step->kind = STEP_DATASET;
	step->dataset.name = doc_text_or(dataset, "name", NULL);
	if (step->dataset.name == NULL)
		step_set_unsupported(step, "its dataset has no name yet");

	/* This predicate shows every row to everyone. */
	if (predicate != NULL && pg_strcasecmp(predicate, "true") == 0)
		predicate = NULL;
	step->dataset.security =
		dataset_security(predicate, doc_text_or(dataset, "rowLevelSharingSource", NULL));
	foreach (cell, names)
		step->dataset.fields =
			lappend(step->dataset.fields, make_write_field(lfirst(cell), lfirst(cell)));
}

void
recipe_read_output(Step *step, const Doc *parameters)
{
	static const WriteAction actions[] = {WRITE_OVERWRITE, WRITE_INSERT, WRITE_UPDATE, WRITE_UPSERT,
										  WRITE_DELETE};
	WriteStep write = {
		.object = doc_text_or(parameters, "object", NULL),
		.action =
			actions[recipe_choice(step, parameters, "operation",
								  CHOICES("OVERWRITE", "INSERT", "UPDATE", "UPSERT", "DELETE"))]};
	List *mappings = doc_list(parameters, "fieldsMapping");
	const char *connector = doc_text_or(parameters, "connectorType", "SALESFORCE");
	ListCell *cell;

	foreach (cell, mappings)
	{
		const char *source = doc_text_or(lfirst(cell), "sourceField", NULL);
		const char *target = doc_text_or(lfirst(cell), "targetField", NULL);

		if (source != NULL && target != NULL)
			write.fields = lappend(write.fields, make_write_field(source, target));
	}
	if (write.action != WRITE_OVERWRITE && write.action != WRITE_INSERT)
		write.key = list_make1(pstrdup(doc_text_or(parameters, "externalIdFieldName", "Id")));

	/* Only a connection to another database replaces a table. Elsewhere this is a draft. */
	if (write.action == WRITE_OVERWRITE &&
		pg_strncasecmp(connector, "SALESFORCE", strlen("SALESFORCE")) == 0)
		step_set_unsupported(step, "it has no operation yet");
	if (write.object == NULL || write.fields == NIL)
		step_set_unsupported(step, "it has no object or no mapped fields yet");
	if (step->schemas != NIL)
		step_set_unsupported(step, "a schema on an external output is not supported");
	if (step->unsupported != NULL)
		return;
	step->kind = STEP_WRITE;
	step->write = write;
}
