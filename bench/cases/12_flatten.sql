-- Flatten with text ids and with bigint ids, in FROM and streamed. needs: workload
CALL bench.section('Flatten');
\set totals 'SELECT sum(cardinality(ancestors)) || '' '' || sum(octet_length(path)) FROM '
\set streamed '(SELECT (f).* FROM (SELECT %s f OFFSET 0) s) r'
SELECT $$hierroll.flatten('account', parent => 'parent_id')$$ AS flatten,
       $$hierroll.flatten_as(NULL::bigint, 'account', parent => 'parent_id')$$ AS flatten_as \gset

-- A function that only hands over the finished rows shows what any call in FROM must cost.
CREATE TABLE flat AS SELECT * FROM :flatten;
VACUUM (FREEZE, ANALYZE) flat;
CREATE FUNCTION flat_rows() RETURNS SETOF flat LANGUAGE plpgsql AS 'BEGIN RETURN QUERY TABLE flat; END';
CHECKPOINT;
CALL bench.time('ready-made rows', :'totals' || 'flat_rows()');
CALL bench.report('ready-made rows');
DROP TABLE flat CASCADE;

CALL bench.time('`flatten`', :'totals' || :'flatten', sql => :'totals' || 'peer_flatten');
CALL bench.report('`flatten`', against => 'ready-made rows', at_most => 1.3);
CALL bench.time('`flatten_as`', :'totals' || :'flatten_as');
CALL bench.expect('`flatten_as`', :'totals' || :'flatten');
CALL bench.report('`flatten_as`', against => 'ready-made rows');

CALL bench.time('`flatten_as`, streamed', :'totals' || format(:'streamed', :'flatten_as'));
CALL bench.expect('`flatten_as`, streamed', :'totals' || :'flatten');
CALL bench.report('`flatten_as`, streamed');

-- The case for DuckDB gives this row its target.
CALL bench.time('`flatten`, streamed', :'totals' || format(:'streamed', :'flatten'));
CALL bench.expect('`flatten`, streamed', :'totals' || :'flatten');
CALL bench.report('`flatten`, streamed');
