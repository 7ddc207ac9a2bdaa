/* Finds nodes by facts' paths. It builds each distinct path once, and remembers its node. */
#ifndef HIERROLL_HIERARCHY_PATH_LOOKUP_H
#define HIERROLL_HIERARCHY_PATH_LOOKUP_H

#include "argument/path_form.h"
#include "forest/keymap.h"

typedef struct PathLookup PathLookup;

/* What a lookup is made from. */
typedef struct PathLink
{
	PathKind kind;
	const char *separator;
	const KeyLayout *values; /* of what the scan selects; for a string, that of the paths' keys */
} PathLink;

/* `paths` is the layout of the paths' keys. */
extern PathLink *path_link_create(const PathForm *form, const KeyLayout *paths);

/* The link may be NULL. */
extern void path_link_send(const PathLink *link, Spool *spool);
extern PathLink *path_link_receive(Spool *spool, const KeyLayout *paths);

extern PathLookup *path_lookup_create(const PathLink *link, const KeyMap *nodes);

/* Does what keymap_lookup would do for the paths' keys. */
extern void path_lookup(PathLookup *lookup, const KeyList *values, int32 *found);

/* The path that some values give, for messages; or NULL. */
extern const text *path_lookup_text(const PathLookup *lookup, Key values);

#endif
