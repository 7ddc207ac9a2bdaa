-- needs: workload
\set totals 'SELECT sum(cardinality(ancestors)) || '' '' || sum(octet_length(path)) FROM '

CALL bench.time('flatten', :'totals' || $$hierroll.flatten_as(NULL::bigint, 'account', parent => 'parent_id')$$, runs => 5);
CALL bench.time('flatten, text ids', :'totals' || $$hierroll.flatten('account', parent => 'parent_id')$$);
CALL bench.time('flatten, streamed', :'totals' || $$
    (SELECT (f).* FROM (SELECT hierroll.flatten_as(NULL::bigint, 'account', parent => 'parent_id') f OFFSET 0) s) r$$);
CALL bench.time('flatten: SQL', :'totals' || 'peer_flatten', runs => 2);
CALL bench.agree('flatten', :'totals' || $$hierroll.flatten_as(NULL::bigint, 'account', parent => 'parent_id')$$, :'totals' || 'peer_flatten');

-- The floor: a function that only hands over the finished rows.
CREATE TABLE flat AS SELECT * FROM hierroll.flatten_as(NULL::bigint, 'account', parent => 'parent_id');
VACUUM (FREEZE) flat;
CREATE FUNCTION flat_rows() RETURNS SETOF flat LANGUAGE plpgsql AS 'BEGIN RETURN QUERY TABLE flat; END';
CALL bench.time('returning flatten''s rows, ready made', :'totals' || 'flat_rows()');
DROP TABLE flat CASCADE;

CALL bench.report('flatten, times the speed of SQL', bench.ratio('flatten: SQL', 'flatten'), at_least => 5);
