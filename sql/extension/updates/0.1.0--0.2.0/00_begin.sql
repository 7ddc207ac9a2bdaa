\echo Use "ALTER EXTENSION hierroll UPDATE" to load this file. \quit

-- A session that still has 0.1.0's library must not find these; see src/versioned_symbols.c.
UPDATE pg_catalog.pg_proc SET prosrc = prosrc || '_0_2'
WHERE pronamespace = 'hierroll'::pg_catalog.regnamespace AND probin = 'MODULE_PATHNAME'
  AND proname !~ '^(formula|fold|role_id|relation_id|node)_'
  AND proname NOT IN ('log_change', 'guard_catalog', 'is_ancestor', 'recurrence');

-- Adds arguments, which must have defaults and built-in types, after those that a routine has.
-- Dropping the routine would fail for users who have views on it, and would lose its grants. So the
-- longer signature is declared under another name, and copied into the routine's own row.
CREATE PROCEDURE hierroll.append_arguments(routine pg_catalog.regproc, arguments text)
LANGUAGE plpgsql AS $$
DECLARE
    result text := pg_catalog.pg_get_function_result(routine);
BEGIN
    EXECUTE pg_catalog.format(
        'CREATE %s hierroll.longer_signature(%s, %s) %s LANGUAGE internal AS ''int4in''',
        CASE WHEN result IS NULL THEN 'PROCEDURE' ELSE 'FUNCTION' END,
        pg_catalog.pg_get_function_arguments(routine), arguments, 'RETURNS ' || result);
    UPDATE pg_catalog.pg_proc p
    SET (pronargs, pronargdefaults, proargtypes, proallargtypes, proargmodes, proargnames, proargdefaults) =
        (SELECT pronargs, pronargdefaults, proargtypes, proallargtypes, proargmodes, proargnames, proargdefaults
         FROM pg_catalog.pg_proc WHERE oid = 'hierroll.longer_signature'::text::pg_catalog.regproc)
    WHERE p.oid = routine;
    DROP ROUTINE hierroll.longer_signature;
END
$$;

