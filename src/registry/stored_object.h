/* What a stored object is. This is the bottom of the registry: object.h finds and opens them. */
#ifndef HIERROLL_REGISTRY_STORED_OBJECT_H
#define HIERROLL_REGISTRY_STORED_OBJECT_H

typedef enum ObjectKind
{
	KIND_HIERARCHY,
	KIND_DEFINITION,
	KIND_PIPELINE,
	KIND_ANY /* only to look one up */
} ObjectKind;

/* All that the registry knows of a kind. */
typedef struct KindInfo
{
	const char *name;
	const char *define_procedure;
	const char *run_procedure;
	bool takes_variables;

	/*
	 * Whether it runs as its owner for anybody with the owner's rights. The others write to users'
	 * tables, which a restricted operation could not, and so run only for the owner itself.
	 */
	bool switches_role;
} KindInfo;

typedef struct StoredObject
{
	int32 id;			 /* positive; kept by replace, and by dump and restore */
	const char *id_text; /* the same, for catalog_query */
	ObjectKind kind;
	const char *name; /* as its creator gave it, for messages */
	const char *schema_name;
	const char *object_name;
	Oid owner;			  /* invalid if the role has been dropped */
	const char *settings; /* a text[] of name=value */
} StoredObject;

extern const KindInfo *kind_info(ObjectKind kind);
extern const char *kind_name(ObjectKind kind);
extern ObjectKind kind_by_name(const char *name);

/* The name that finds it under any search_path. */
extern char *object_qualified_name(const StoredObject *object);

#endif
