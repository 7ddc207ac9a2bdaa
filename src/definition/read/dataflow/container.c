/* The wrappings that a dataflow comes in: a download, a .wdf file, an app template, a REST reply.
 */
#include "postgres.h"

#include "definition/read/dataflow/dataflow.h"
#include "formula/value.h"

/* More than any real container has. */
#define MAX_WRAPPINGS 6

static NORETURN void
refuse_recipe(void)
{
	ereport(ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
			errmsg("document is a Data Prep recipe, not a dataflow"),
			errhint("Recipes have another format. Import a dataflow's JSON or .wdf file."));
}

static NORETURN void
refuse_empty(void)
{
	ereport(ERROR, errcode(ERRCODE_INVALID_OBJECT_DEFINITION),
			errmsg("document is empty: it holds no dataflow nodes"),
			errhint("Download the dataflow again from the dataflow editor."));
}

/* A node may have any name, a wrapping's key included, so nodes are known by their action. */
static bool
holds_nodes(const Doc *object)
{
	bool found = false;
	ListCell *cell;

	foreach (cell, object->members)
	{
		const Doc *member = lfirst(cell);
		const Doc *action = member->kind == DOC_OBJECT ? doc_get(member, "action") : NULL;

		if (action == NULL || action->kind != DOC_STRING)
			continue;
		if (strcmp(action->text, "load") == 0)
			refuse_recipe();
		found = true;
	}
	return found;
}

static bool
is_empty(const Doc *part)
{
	if (part->kind == DOC_OBJECT && list_length(part->members) == 1 && doc_get(part, "nodes"))
		return doc_get(part, "nodes")->members == NIL && doc_get(part, "nodes")->text == NULL;
	return part->members == NIL && part->text == NULL;
}

/* JSON inside a JSON string. */
static const Doc *
opened(const Doc *part)
{
	static const Doc nothing = {DOC_NULL};
	const char *text;

	if (part->kind != DOC_STRING)
		return part;
	text = value_trim(part->text, strlen(part->text));
	if (*text == '\0')
		return &nothing;
	return *text == '{' ? document_parse(text) : part;
}

/* A .wdf file is [dataflow, recipe], and a REST reply has a list of one dataflow. */
static const Doc *
unwrap_array(const Doc *array)
{
	const Doc *first = linitial(array->members);
	bool is_wdf = first->kind != DOC_OBJECT;

	if (!is_wdf && list_length(array->members) > 1 && array->parent != NULL)
		ereport(ERROR, errcode(ERRCODE_INVALID_OBJECT_DEFINITION),
				errmsg("document holds %d dataflows", list_length(array->members)),
				errhint("Import each of them under a name of its own."));
	if (list_length(array->members) > (is_wdf ? 2 : 1))
		return NULL;
	first = opened(first);
	if (list_length(array->members) == 2 && is_empty(first) &&
		!is_empty(opened(lsecond(array->members))))
		refuse_recipe();
	return first;
}

static const Doc *
unwrap_object(const Doc *object)
{
	static const char *const keys[] = {"nodes", "workflowDefinition", "definition", "result"};

	if (doc_get(object, "recipeDefinition") != NULL)
		refuse_recipe();
	for (int i = 0; i < lengthof(keys); i++)
		if (doc_get(object, keys[i]) != NULL)
			return opened(doc_get(object, keys[i]));
	return NULL;
}

const Doc *
dataflow_find_nodes(const Doc *document)
{
	/* The root of an XML document has a name. */
	const Doc *part = document->key == NULL ? document : NULL;

	for (int i = 0; i < MAX_WRAPPINGS && part != NULL && part->text == NULL; i++)
	{
		if (part->members == NIL)
			refuse_empty();
		if (part->kind == DOC_OBJECT && holds_nodes(part))
			return part;
		part = part->kind == DOC_OBJECT ? unwrap_object(part) : unwrap_array(part);
	}
	return NULL;
}
