#include "postgres.h"

#include "definition/read/dataflow/dataflow.h"
#include "definition/read/dpe/dpe.h"
#include "definition/read/read.h"

Graph *
read_graph(const char *text)
{
	const Doc *document = document_parse(text);
	const Doc *metadata = dpe_find_metadata(document);
	const Doc *nodes = metadata == NULL ? dataflow_find_nodes(document) : NULL;
	Graph *graph;

	if (metadata == NULL && nodes == NULL)
		ereport(
			ERROR, errcode(ERRCODE_INVALID_OBJECT_DEFINITION),
			errmsg("document is not a definition"),
			errhint("Pass a Data Processing Engine definition, as JSON or XML, or a dataflow."));
	graph = metadata != NULL ? dpe_read(metadata) : dataflow_read(nodes);
	graph_finish(graph);
	if (nodes != NULL)
		dataflow_add_record_ids(graph);
	else
		dpe_follow_chains(graph);
	return graph;
}
