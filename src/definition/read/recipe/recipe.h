/* Reads a Data Prep recipe, as CRM Analytics and Salesforce Data Pipelines save it. */
#ifndef HIERROLL_DEFINITION_READ_RECIPE_RECIPE_H
#define HIERROLL_DEFINITION_READ_RECIPE_RECIPE_H

#include "definition/graph.h"
#include "definition/read/container.h"

extern bool recipe_detect(Content content);
extern Graph *recipe_read(const Doc *recipe);

#endif
