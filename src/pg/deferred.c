/* Finds the deferrable constraints that a write sets off, and lets it through. */
#include "postgres.h"

#include "access/genam.h"
#include "access/htup_details.h"
#include "access/table.h"
#include "catalog/pg_constraint.h"
#include "catalog/pg_inherits.h"
#include "catalog/pg_trigger.h"
#include "commands/trigger.h"
#include "miscadmin.h"
#include "utils/builtins.h"
#include "utils/fmgroids.h"
#include "utils/lsyscache.h"
#include "utils/rel.h"

#include "pg/ddl.h"
#include "pg/deferred.h"
#include "pg/relation.h"
#include "pg/strings.h"

static bool
writes_referring_rows(const Trigger *trigger)
{
	switch (trigger->tgfoid)
	{
		case F_RI_FKEY_CASCADE_DEL:
		case F_RI_FKEY_CASCADE_UPD:
		case F_RI_FKEY_SETNULL_DEL:
		case F_RI_FKEY_SETNULL_UPD:
		case F_RI_FKEY_SETDEFAULT_DEL:
		case F_RI_FKEY_SETDEFAULT_UPD:
			return true;
		default:
			return false;
	}
}

/* Returns the OIDs of the constraints, also of those on the tables that the command cascades to. */
static List *
deferrable_constraints(Oid relid, CmdType command)
{
	int events = command == CMD_INSERT	 ? TRIGGER_TYPE_INSERT
				 : command == CMD_UPDATE ? TRIGGER_TYPE_UPDATE
										 : TRIGGER_TYPE_DELETE;
	List *tables = list_make1_oid(relid);
	List *constraints = NIL;
	ListCell *cell;

	foreach (cell, tables)
	{
		Relation table = table_open(lfirst_oid(cell), AccessShareLock);
		const TriggerDesc *triggers = CopyTriggerDesc(table->trigdesc);

		table_close(table, NoLock);
		for (int i = 0; triggers != NULL && i < triggers->numtriggers; i++)
		{
			const Trigger *trigger = &triggers->triggers[i];

			if ((trigger->tgtype & events) == 0)
				continue;
			if (trigger->tgdeferrable)
				constraints = list_append_unique_oid(constraints, trigger->tgconstraint);
			if (writes_referring_rows(trigger))
				tables = list_concat_unique_oid(
					tables, find_all_inheritors(trigger->tgconstrrelid, AccessShareLock, NULL));
		}
		events = TRIGGER_TYPE_UPDATE | TRIGGER_TYPE_DELETE;
	}
	return constraints;
}

/* SET CONSTRAINTS goes by name, and so takes in a constraint's namesakes on other tables. */
static bool
all_of_name_are_deferred(const FormData_pg_constraint *constraint)
{
	Relation catalog = table_open(ConstraintRelationId, AccessShareLock);
	ScanKeyData keys[2];
	SysScanDesc scan;
	HeapTuple row;
	bool deferred = true;

	ScanKeyInit(&keys[0], Anum_pg_constraint_conname, BTEqualStrategyNumber, F_NAMEEQ,
				NameGetDatum(&constraint->conname));
	ScanKeyInit(&keys[1], Anum_pg_constraint_connamespace, BTEqualStrategyNumber, F_OIDEQ,
				ObjectIdGetDatum(constraint->connamespace));
	scan = systable_beginscan(catalog, ConstraintNameNspIndexId, true, NULL, 2, keys);
	while ((row = systable_getnext(scan)) != NULL)
		deferred &= ((Form_pg_constraint) GETSTRUCT(row))->condeferred;
	systable_endscan(scan);
	table_close(catalog, AccessShareLock);
	return deferred;
}

static void
set_constraints(const List *names, const char *mode)
{
	if (names != NIL)
		run_ddl("SET CONSTRAINTS %s %s", join_strings(names, ", "), mode);
}

/* The names of the constraints to check at once, and of those of them to defer again afterwards. */
typedef struct ImmediateChecks
{
	List *names;
	List *deferred;
} ImmediateChecks;

static bool
is_current_role(void)
{
	return GetUserId() == GetOuterUserId();
}

/* A built-in check runs as its table's owner, whoever commits. A user's trigger does not. */
static bool
may_defer(const FormData_pg_constraint *constraint)
{
	return is_current_role() &&
		   (constraint->contype != CONSTRAINT_TRIGGER || GetUserId() == GetSessionUserId());
}

static ImmediateChecks
immediate_checks(Oid relid, CmdType command)
{
	ImmediateChecks checks = {0};
	ListCell *cell;

	foreach (cell, deferrable_constraints(relid, command))
	{
		FormData_pg_constraint constraint = read_constraint(lfirst_oid(cell));
		char *name;

		if (may_defer(&constraint))
			continue;
		name = quote_qualified_identifier(get_namespace_name(constraint.connamespace),
										  NameStr(constraint.conname));

		/* A constraint's present mode cannot be read, so it returns to the declared one. */
		checks.names = lappend(checks.names, name);
		if (all_of_name_are_deferred(&constraint))
			checks.deferred = lappend(checks.deferred, name);
	}
	return checks;
}

uint64
write_deferrable(Oid relid, CmdType command, const char *sql, const QueryInputs *inputs)
{
	ImmediateChecks checks = immediate_checks(relid, command);
	Oid user;
	int context;
	uint64 rows;

	set_constraints(checks.names, "IMMEDIATE");
	GetUserIdAndSecContext(&user, &context);
	if (is_current_role())
		SetUserIdAndSecContext(user, context & ~SECURITY_RESTRICTED_OPERATION);
	rows = query_write(sql, inputs, NULL, NULL);
	SetUserIdAndSecContext(user, context);
	set_constraints(checks.deferred, "DEFERRED");
	return rows;
}

bool
has_deferrable_checks(Oid relid, CmdType command)
{
	return deferrable_constraints(relid, command) != NIL;
}

bool
deferrable_checks_are_immediate(Oid relid, CmdType command)
{
	return immediate_checks(relid, command).names != NIL;
}
