/* Links to a node by its path, where the id is the path. */
#ifndef HIERROLL_ARGUMENT_PATH_LINK_H
#define HIERROLL_ARGUMENT_PATH_LINK_H

#include "argument/shape.h"

/* The path's expressions as the text of one key, over a table with that alias. */
extern char *path_as_key_text(const PathForm *form, const char *alias);

/* The links that the path gives over the facts, or NULL if a foreign key must give them. */
extern char *infer_path_links(const Scope *facts, const Shape *shape);

/* Makes one link of a list of keys that reads as level columns. Others are returned as they are. */
extern List *join_level_links(List *links, const Shape *shape);

/* Returns NULL for a link that is no path, and must be compared with the id as it is. */
extern PathForm *path_link_check(const Scope *facts, List *link, const Shape *shape);

#endif
