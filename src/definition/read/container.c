/* Opens the containers: a .wdf file, an app template, and the replies of Salesforce's APIs. */
#include "postgres.h"

#include "definition/read/container.h"
#include "pg/compat.h"
#include "pg/strings.h"

static NORETURN void
refuse_empty(void)
{
	ereport(ERROR, errcode(ERRCODE_INVALID_OBJECT_DEFINITION),
			errmsg("document is empty: it holds no nodes"),
			errhint("Download the dataflow or recipe again from its editor."));
}

bool
doc_has_node(const Doc *value, const char *action)
{
	ListCell *cell;

	if (value->kind != DOC_OBJECT || doc_is_xml_root(value))
		return false;
	foreach (cell, value->members)
	{
		const Doc *found = doc_get(lfirst(cell), "action");

		if (found == NULL || found->kind != DOC_STRING)
			continue;
		if (action == NULL || strcmp(found->text, action) == 0)
			return true;
	}
	return false;
}

static bool
is_empty(const Doc *part)
{
	if (part->kind == DOC_OBJECT && list_length(part->members) == 1 && doc_get(part, "nodes"))
		return doc_get(part, "nodes")->members == NIL && doc_get(part, "nodes")->text == NULL;
	return part->members == NIL && part->text == NULL;
}

/* A container may hold its JSON inside a string. */
static const Doc *
parse_if_string(const Doc *part)
{
	static const Doc nothing = {DOC_NULL};
	const char *text;

	if (part->kind != DOC_STRING)
		return part;
	text = trim_space(part->text, strlen(part->text));
	if (*text == '\0')
		return &nothing;
	return *text == '{' ? document_parse(text) : part;
}

/* A .wdf file is [dataflow, recipe], and a REST reply has a list of one dataflow. */
static Content
open_array(const Doc *array)
{
	const Doc *first = linitial(array->members);
	int count = list_length(array->members);
	bool is_wdf = first->kind != DOC_OBJECT;

	if (!is_wdf && count > 1 && array->parent != NULL)
		ereport(ERROR, errcode(ERRCODE_INVALID_OBJECT_DEFINITION),
				errmsg("document holds %d dataflows", count),
				errhint("Import each of them under a name of its own."));
	if (count > (is_wdf ? 2 : 1))
		return (Content){NULL};
	first = parse_if_string(first);
	if (count == 2 && is_empty(first))
	{
		const Doc *second = parse_if_string(lsecond(array->members));

		if (!is_empty(second))
			return (Content){second, .is_recipe = true};
	}
	return (Content){first};
}

/* The Tooling API gives a record, or a list of them, with the definition as its "Metadata". */
static Content
open_records(const Doc *object)
{
	List *records = doc_list(object, "records");
	const Doc *metadata = doc_get(records != NIL ? linitial(records) : object, "Metadata");

	if (metadata == NULL || metadata->members == NIL)
		return (Content){NULL};
	if (list_length(records) > 1)
		ereport(ERROR, errcode(ERRCODE_INVALID_OBJECT_DEFINITION),
				errmsg("document holds %d definitions", list_length(records)),
				errhint("Import its records one at a time."));
	return (Content){metadata};
}

static Content
open_object(const Doc *object)
{
	static const char *const keys[] = {"nodes", "workflowDefinition", "definition", "result"};
	const Doc *recipe = doc_get(object, "recipeDefinition");

	if (recipe != NULL)
		return (Content){parse_if_string(recipe), .is_recipe = true};
	for (int i = 0; i < lengthof(keys); i++)
		if (doc_get(object, keys[i]) != NULL)
			return (Content){parse_if_string(doc_get(object, keys[i]))};
	return open_records(object);
}

bool
container_open(Content *content)
{
	const Doc *value = content->value;

	if (value->text != NULL || doc_is_xml_root(value))
		return false;
	if (value->members == NIL)
		refuse_empty();
	*content = value->kind == DOC_OBJECT ? open_object(value) : open_array(value);
	return content->value != NULL;
}
