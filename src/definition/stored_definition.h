/* A definition is stored as its document, and read again whenever it is used. */
#ifndef HIERROLL_DEFINITION_STORED_DEFINITION_H
#define HIERROLL_DEFINITION_STORED_DEFINITION_H

#include "definition/bind/bind.h"
#include "pg/role.h"

extern Definition *definition_load(const StoredObject *object);

/* The arguments of import_definition as they are stored. Only the document may not be NULL. */
typedef struct DefinitionRow
{
	const char *document;
	const char *source_schema; /* an exact name, as is the next */
	const char *target_schema;
	const char *mapping; /* JSON, as is the next */
	const char *types;
	bool null_measures;
	int fiscal_year_starts; /* or 0 */
	bool adopt;
} DefinitionRow;

/* Adds or replaces the row. */
extern void definition_store(const StoredObject *object, const DefinitionRow *row);

/*
 * Records the datasets that a restore brought without their record, and returns whether there were
 * any. The definition must be open, and be loaded again if so.
 */
extern bool definition_adopt_datasets(const Definition *definition);

/* This is owner_enter, with the settings under which a definition's statements run. */
extern SavedRole definition_enter(const StoredObject *object);

#endif
