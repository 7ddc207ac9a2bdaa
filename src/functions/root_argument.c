/* Reads the argument "root", and the branch that it names. */
#include "postgres.h"

#include "functions/root_argument.h"

const LoadedBranch *
read_root_branch(FunctionCallInfo fcinfo, const Shape *shape, List *measures, BranchReader read)
{
	const char *root = optional_id_text(fcinfo, "root");
	TypedId *id;
	const LoadedBranch *branch;

	if (root == NULL)
		return NULL;
	id = palloc(sizeof(TypedId));
	*id = read_typed_id(shape, "root", root);
	branch = read(shape, id, measures);
	if (branch->top == NO_NODE)
		ereport(ERROR, errcode(ERRCODE_NO_DATA_FOUND),
				errmsg("invalid argument \"root\": there is no node \"%s\"", root),
				errhint("Pass a node_id that hierroll.flatten gives without \"root\"."));
	return branch;
}
