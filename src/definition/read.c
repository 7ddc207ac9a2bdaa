#include "postgres.h"

#include "definition/dpe/dpe.h"
#include "definition/read.h"

Graph *
read_graph(const char *text)
{
	const Doc *document = document_parse(text);
	const Doc *metadata = dpe_find_metadata(document);
	Graph *graph;

	if (metadata == NULL)
		ereport(ERROR, errcode(ERRCODE_INVALID_OBJECT_DEFINITION),
				errmsg("document is not a definition"),
				errhint("Pass a Data Processing Engine definition, as JSON or XML."));
	graph = dpe_read(metadata);
	graph_finish(graph);
	return graph;
}
