-- The aggregate through which parallel workers fold facts; see src/rollup/parallel.c.

CREATE FUNCTION hierroll.fold_take(internal, VARIADIC "any") RETURNS internal
AS 'MODULE_PATHNAME', 'hierroll_fold_take' LANGUAGE c PARALLEL SAFE;
COMMENT ON FUNCTION hierroll.fold_take IS 'internal: transition function of fold_facts';

CREATE FUNCTION hierroll.fold_hand_over(internal) RETURNS bytea
AS 'MODULE_PATHNAME', 'hierroll_fold_hand_over' LANGUAGE c STRICT PARALLEL SAFE;
COMMENT ON FUNCTION hierroll.fold_hand_over IS 'internal: serial and final function of fold_facts';

CREATE FUNCTION hierroll.fold_combine(internal, internal) RETURNS internal
AS 'MODULE_PATHNAME', 'hierroll_fold_nothing' LANGUAGE c PARALLEL SAFE;
COMMENT ON FUNCTION hierroll.fold_combine IS 'internal: combine function of fold_facts';

CREATE FUNCTION hierroll.fold_deserial(bytea, internal) RETURNS internal
AS 'MODULE_PATHNAME', 'hierroll_fold_nothing' LANGUAGE c STRICT PARALLEL SAFE;
COMMENT ON FUNCTION hierroll.fold_deserial IS 'internal: deserial function of fold_facts';

CREATE AGGREGATE hierroll.fold_facts(VARIADIC "any") (
    SFUNC = hierroll.fold_take, STYPE = internal,
    FINALFUNC = hierroll.fold_hand_over, FINALFUNC_MODIFY = READ_WRITE,
    COMBINEFUNC = hierroll.fold_combine, SERIALFUNC = hierroll.fold_hand_over,
    DESERIALFUNC = hierroll.fold_deserial, PARALLEL = SAFE);
COMMENT ON AGGREGATE hierroll.fold_facts(VARIADIC "any") IS 'internal: lets parallel workers fold the facts of a rollup';

