/*
 * Runs libFuzzer inside a server process, on formulas of every dialect. An input is a letter for
 * the dialect, a letter for the declared type, and the formula. After the letter J comes the JSON
 * of a recipe's node, and the formulas that its reader makes are tried.
 *
 * Beside what the sanitizers find, it is a fault if an error has no SQLSTATE of its own, if the SQL
 * is out of proportion to the formula, is not valid or has another type than promised, or if
 * running it fails for any reason but its data.
 */
#include "postgres.h"

#include <signal.h>

#include "access/xact.h"
#include "mb/pg_wchar.h"
#include "miscadmin.h"
#include "nodes/nodeFuncs.h"
#include "utils/builtins.h"
#include "utils/memutils.h"
#include "utils/resowner.h"

#include "definition/read/read.h"
#include "formula/infer_type.h"
#include "formula/translate.h"
#include "pg/query.h"

PG_MODULE_MAGIC;

#define MAX_SQL_PER_BYTE 200

extern int LLVMFuzzerRunDriver(int *argc, char ***argv, int (*test)(const uint8 *, size_t));
extern char *__wrap_pnstrdup(const char *text, Size length);
extern char *__wrap_pstrdup(const char *text);

/* The sanitizer cannot see past the end of a palloc chunk, so our strings come from malloc. */
char *
__wrap_pnstrdup(const char *text, Size length)
{
	MemoryContextCallback *release = palloc(sizeof(MemoryContextCallback));

	*release = (MemoryContextCallback){free, strndup(text, length)};
	MemoryContextRegisterResetCallback(CurrentMemoryContext, release);
	return release->arg;
}

char *
__wrap_pstrdup(const char *text)
{
	return __wrap_pnstrdup(text, strlen(text));
}

/* In ValueType's order. They name the columns of the table "sample", and the declared types. */
static const char type_letters[] = "utnbdsm";

static bool
resolve(void *context, const char *name, Operand *operand)
{
	const char *letter = strchr(type_letters + 1, name[0]);

	if (strlen(name) != 1 || (letter == NULL && name[0] != 'i'))
		return false;
	*operand = (Operand){name, letter ? letter - type_letters : VALUE_NUMBER, letter == NULL};
	operand->calendar.fiscal_month_offset = name[0] == 'd' ? 3 : 0;
	return true;
}

static const char *
window(void *context, const char *call, WindowFrame frame)
{
	return psprintf("%s OVER ()", call);
}

static ValueType
use_field(void *context, const char *name, ValueType used_as, int uses)
{
	return used_as;
}

static void
ignore_row(TupleTableSlot *row, void *argument)
{
}

static NORETURN void
fault(const char *what, const char *detail)
{
	fprintf(stderr, "FAULT: %s: %s\n", what, detail);
	abort();
}

static Formula *
parse(char dialect, const char *text)
{
	const char *place = "x";
	Formula *value = formula_text(text, place);

	switch (dialect)
	{
		case 'D':
			return formula_parse(DIALECT_DPE, text, place);
		case 'R':
			return formula_parse(DIALECT_RECIPE, text, place);
		case 'Q':
			return formula_parse(DIALECT_SOQL, text, place);
		case 'C':
			return formula_parse(DIALECT_COMPACT, text, place);
		case 'N':
			return formula_parse_numbered(
				text,
				list_make2(formula_criterion("t", "In", value, place),
						   formula_criterion("n", "NotIn", formula_variable("t", place), place)),
				list_make2_int(1, 2), place);
		case 'F':
			return formula_soql_condition("s", ">=", list_make1(unconstify(char *, text)), place);
		default:
			return formula_parse(DIALECT_SAQL, text, place);
	}
}

typedef enum Phase
{
	TRANSLATING,
	ANALYZING,
	RUNNING
} Phase;

static Phase phase;

static void
try_formula(const Formula *formula, Declaration declared, size_t length)
{
	FormulaScope scope = {NULL, resolve, resolve, window, NULL, true, 1};
	FormulaUses uses = {0};
	Operand result;
	Oid type;
	char *sql;

	phase = TRANSLATING;
	formula_collect_uses(formula, &uses);
	formula_infer(formula, declared.type, 0, use_field, NULL);
	result = formula_value_sql(formula, &scope, &declared);
	if (strlen(result.sql) > MAX_SQL_PER_BYTE * length)
		fault("long SQL", result.sql);

	phase = ANALYZING;
	sql = psprintf("SELECT %s FROM sample", result.sql);
	type =
		exprType((Node *) linitial_node(TargetEntry, query_analyze(sql, NULL)->targetList)->expr);
	if (type != value_type_oid(result.type) && !result.is_integer)
		fault("wrong type", sql);

	/* These can rightly take as long as their arguments ask. */
	if (strstr(sql, "formula_sequence") || strstr(sql, "formula_power") || strstr(sql, "exp("))
		return;
	phase = RUNNING;
	query_read(sql, NULL, NULL, ignore_row, NULL);
}

static void
try_recipe(const char *node)
{
	const Graph *graph = read_graph(psprintf(
		"{\"nodes\": {\"L\": {\"action\": \"load\", \"parameters\": {\"dataset\": {\"name\": \"sample\"}}}, "
		"\"X\": {%s}}}",
		node));
	const Step *step = graph_find_step(graph, "X");
	ListCell *cell;

	if (step == NULL || step->unsupported != NULL)
		return;
	if (step->kind == STEP_FILTER)
		try_formula(step->filter.condition, (Declaration){VALUE_BOOLEAN}, strlen(node));
	if (step->kind == STEP_COMPUTE)
		foreach (cell, step->compute.fields)
			try_formula(((ComputedField *) lfirst(cell))->formula,
						((ComputedField *) lfirst(cell))->declared, strlen(node));
}

static void
try_input(const char *input)
{
	const char *letter = strchr(type_letters, input[1]);

	phase = TRANSLATING;
	if (input[0] == 'J')
		try_recipe(input + 1);
	else
		try_formula(parse(input[0], pstrdup(input + 2)),
					(Declaration){letter ? letter - type_letters : VALUE_UNKNOWN, 12, true, 2},
					strlen(input));
}

static void
check_error(const ErrorData *error)
{
	if (phase == ANALYZING || error->sqlerrcode == ERRCODE_INTERNAL_ERROR ||
		(phase == RUNNING && ERRCODE_TO_CATEGORY(error->sqlerrcode) != ERRCODE_DATA_EXCEPTION &&
		 error->sqlerrcode != ERRCODE_PROGRAM_LIMIT_EXCEEDED))
		fault("unexpected error", error->message);
}

static int
test_input(const uint8 *data, size_t size)
{
	static MemoryContext context;
	MemoryContext caller = CurrentMemoryContext;
	ResourceOwner owner = CurrentResourceOwner;

	if (size < 2 || !pg_verifymbstr((const char *) data, size, true))
		return 0;
	if (context == NULL)
		context = AllocSetContextCreate(TopMemoryContext, "fuzz", ALLOCSET_DEFAULT_SIZES);

	BeginInternalSubTransaction(NULL);
	MemoryContextSwitchTo(context);
	PG_TRY();
	{
		try_input(pnstrdup((const char *) data, size));
	}
	PG_CATCH();
	{
		MemoryContextSwitchTo(context);
		check_error(CopyErrorData());
		FlushErrorState();
	}
	PG_END_TRY();
	RollbackAndReleaseCurrentSubTransaction();
	CurrentResourceOwner = owner;
	MemoryContextSwitchTo(caller);
	MemoryContextReset(context);
	return 0;
}

/* Takes libFuzzer's command line, and ends the process. */
SQL_FUNCTION(fuzz);
Datum
fuzz(PG_FUNCTION_ARGS)
{
	List *words = value_split(text_to_cstring(PG_GETARG_TEXT_PP(0)), ' ');
	int argc = list_length(words);
	char **argv = palloc0((argc + 1) * sizeof(char *));

	for (int i = 0; i < argc; i++)
		argv[i] = list_nth(words, i);

	ExitOnAnyError = false;

	/* libFuzzer times an input only if nothing else handles the alarm. */
	signal(SIGALRM, SIG_DFL);
	PG_RETURN_INT32(LLVMFuzzerRunDriver(&argc, &argv, test_input));
}
