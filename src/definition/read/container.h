/* The containers that Salesforce puts around a definition, whatever its format. */
#ifndef HIERROLL_DEFINITION_READ_CONTAINER_H
#define HIERROLL_DEFINITION_READ_CONTAINER_H

#include "definition/document.h"

/* A whole document, or what a container in it holds. */
typedef struct Content
{
	const Doc *value;
	bool is_recipe; /* the container had it in the place that it keeps for a recipe */
} Content;

/*
 * Replaces a container by what it holds, or returns false if the value is no container. One that
 * is empty, or that holds several definitions, is an error.
 */
extern bool container_open(Content *content);

/*
 * Whether the value is an object of named nodes, one of which has this action; NULL stands for any.
 * A node may have any name, a container's key included, so only its action shows it to be a node.
 */
extern bool doc_has_node(const Doc *value, const char *action);

#endif
