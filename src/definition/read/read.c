/* Finds the definition inside a document's containers, and has its format's reader read it. */
#include "postgres.h"

#include "definition/read/container.h"
#include "definition/read/dataflow/dataflow.h"
#include "definition/read/dpe/dpe.h"
#include "definition/read/read.h"
#include "definition/read/recipe/recipe.h"

/* No real file has this many containers around its definition. */
#define MAX_CONTAINERS 6

typedef struct Format
{
	/* Says whether the value is itself a definition in this format, and not a container of one. */
	bool (*detect)(Content content);
	Graph *(*read)(const Doc *definition);

	/* Makes the changes that need the steps to be linked and in order. */
	void (*finish)(Graph *graph);
} Format;

/* The first format that detects a value reads it. */
static const Format formats[] = {
	{dpe_detect, dpe_read, dpe_follow_chains},
	{recipe_detect, recipe_read, NULL},
	{dataflow_detect, dataflow_read, dataflow_add_record_ids},
};

static const Format *
detect_format(Content content)
{
	for (int i = 0; i < lengthof(formats); i++)
		if (formats[i].detect(content))
			return &formats[i];
	return NULL;
}

Graph *
read_graph(const char *text)
{
	Content content = {.value = document_parse(text)};

	for (int depth = 0; depth < MAX_CONTAINERS; depth++)
	{
		const Format *format = detect_format(content);

		if (format != NULL)
		{
			Graph *graph = format->read(content.value);

			graph_finish(graph);
			if (format->finish != NULL)
				format->finish(graph);
			return graph;
		}
		if (!container_open(&content))
			break;
	}
	ereport(
		ERROR, errcode(ERRCODE_INVALID_OBJECT_DEFINITION), errmsg("document is not a definition"),
		errhint(
			"Pass a Data Processing Engine definition, as JSON or XML, a dataflow or a recipe."));
}
