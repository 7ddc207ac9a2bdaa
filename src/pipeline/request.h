/*
 * What the user asked for: the arguments of create_pipeline, add_object, add_reference and
 * set_mapping, as the catalog keeps them. Nothing here looks at the tables that they name.
 */
#ifndef HIERROLL_PIPELINE_REQUEST_H
#define HIERROLL_PIPELINE_REQUEST_H

#include "registry/object.h"
#include "writeback/writeback.h"

/* The arguments of one add_object. */
typedef struct ObjectRequest
{
	const char *name;
	const char *target_table;	/* qualified and quoted */
	const char *source_table;	/* likewise */
	const char *matching_field; /* NULL if the table has no natural key */
	const char *source_key;		/* may be NULL */
	const char *criteria;		/* may be NULL */
	WriteAction action;
	bool cascade_criteria;
	bool referenced_only;
	bool with_parents;
	bool with_children;
	List *partial_key;	/* of an implied one without a matching field: a key that some rows have */
	int asked_sequence; /* 0 for none */
} ObjectRequest;

/* The arguments of one add_reference. */
typedef struct ReferenceRequest
{
	const char *child_table;  /* qualified and quoted */
	const char *parent_table; /* likewise */
	List *fields;			  /* of char * */
	List *parent_key;		  /* likewise */
	const char *condition;	  /* may be NULL */
} ReferenceRequest;

/* The arguments of one set_mapping. */
typedef struct MappingRequest
{
	const char *target_field;
	const char *source_expression; /* NULL unmaps the field */
} MappingRequest;

/* The arguments of create_pipeline. */
typedef struct Pipeline
{
	const StoredObject *object;
	const char *source_schema;
	const char *target_schema;
} Pipeline;

extern Pipeline *pipeline_load(const StoredObject *object);

/* Returns a list of ObjectRequest, in the order of adding. */
extern List *load_object_requests(const Pipeline *pipeline);

/* Returns a list of ReferenceRequest, in the order of adding. */
extern List *load_reference_requests(const Pipeline *pipeline);

/* Returns a list of MappingRequest for the executable of that name. */
extern List *load_mapping_requests(const Pipeline *pipeline, const char *name);

extern const char *action_name(WriteAction action);
extern WriteAction parse_action(const char *name);

#endif
