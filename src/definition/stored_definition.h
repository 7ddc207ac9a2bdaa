/* A definition is stored as its document, and read again whenever it is used. */
#ifndef HIERROLL_DEFINITION_STORED_DEFINITION_H
#define HIERROLL_DEFINITION_STORED_DEFINITION_H

#include "definition/bind/bind.h"
#include "pg/role.h"

extern Definition *definition_load(const StoredObject *object);

/* Adds or replaces the row. The schemas are exact names, and they and the mapping may be NULL. */
extern void definition_store(const StoredObject *object, const char *document,
							 const char *source_schema, const char *target_schema,
							 const char *mapping);

/*
 * Records the datasets that a restore brought without their record, and returns whether there were
 * any. The definition must be open, and be loaded again if so.
 */
extern bool definition_adopt_datasets(const Definition *definition);

/* This is owner_enter, with the settings under which a definition's statements run. */
extern SavedRole definition_enter(const StoredObject *object);

#endif
