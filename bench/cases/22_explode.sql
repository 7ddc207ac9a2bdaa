-- The parts of one product, and of a whole tree. needs: workload
CALL bench.section('Explode');
CREATE TABLE bom_line AS SELECT id AS part, parent_id AS assembly, pick(id, 7, 3)::numeric(8, 2) AS pieces FROM account WHERE parent_id IS NOT NULL;

-- The last node is a leaf, and becomes a screw that every assembly uses.
INSERT INTO bom_line SELECT DISTINCT id_of(:nodes), assembly, 4 FROM bom_line;
CREATE INDEX ON bom_line (part);
CREATE INDEX ON bom_line (assembly);
VACUUM (FREEZE, ANALYZE) bom_line;

SELECT $$SELECT count(*) || ' ' || trim_scale(sum(quantity)) FROM hierroll.explode_as(NULL::bigint, 'account', %s, 'pieces',
         edges => 'bom_line', edge_child => 'part', edge_parent => 'assembly', several_parents => true)$$ AS ours,
       $$WITH RECURSIVE route (id, quantity) AS (
             SELECT %s::bigint, 1::numeric UNION ALL SELECT part, quantity * pieces FROM route JOIN bom_line ON assembly = id)
         SELECT count(*) || ' ' || trim_scale(sum(quantity)) FROM (SELECT sum(quantity) AS quantity FROM route GROUP BY id) parts$$ AS theirs,
       id_of(1) AS whole \gset
SELECT id AS product FROM (SELECT id_of(i) AS id FROM generate_series(:nodes / 1000, :nodes / 1000 + 30) i) candidate
ORDER BY abs((SELECT count(*) FROM hierroll.ancestry('account', parent => 'parent_id', ancestor => id::text)) - 1000), id LIMIT 1 \gset

CALL bench.time('`explode`, one product', format(:'ours', :product), sql => format(:'theirs', :product));
CALL bench.report('`explode`, one product', against => 'SQL');
CALL bench.time('`explode`, the whole tree', format(:'ours', :whole), sql => format(:'theirs', :whole));
CALL bench.report('`explode`, the whole tree', against => 'SQL', at_least => 1);
DROP TABLE bom_line;
