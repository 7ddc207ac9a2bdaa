-- Full refreshes of other shapes, each with a fifth of the nodes and facts, and of a tiny hierarchy. needs: workload
CALL bench.section('Stored hierarchies of other shapes');

-- The hierarchy is `unit`, with the facts `entry`. `root_total` is SQL for the sum of its roots' totals.
CREATE PROCEDURE time_shape(shape text, hierarchy text, measure text, root_total text,
                            totals text DEFAULT 'shaped_summary', key text DEFAULT 'node_id, measure_type') LANGUAGE plpgsql AS $$
BEGIN
    CALL bench.time(shape || ': first refresh', 'CALL hierroll.refresh(''shaped'')', before => format(
        'CALL hierroll.drop_hierarchy(''shaped'', if_exists => true);
         CALL hierroll.create_hierarchy(''shaped'', ''unit'', %s);
         CALL hierroll.add_measure(''shaped'', ''amount'', ''entry'', ''amount'', ''unit_id''%s)', hierarchy, measure));
    CALL bench.agree(shape, format('SELECT sum(total_value) FROM %s JOIN shaped_node USING (node_id) WHERE depth = 0', totals), root_total);
    CALL bench.time_copy(shape || ': copy', 'shaped_node (node_id)', format('%s (%s)', totals, key));
    CALL bench.time(shape || ': nothing changed', 'CALL hierroll.refresh(''shaped'')');
    CALL bench.agree(shape, 'SELECT rows_written FROM hierroll.runs WHERE name = ''shaped'' ORDER BY run DESC LIMIT 1', 'SELECT 0');
    CALL bench.report(shape || ': first refresh', against => shape || ': copy');
    CALL bench.report(shape || ': nothing changed', against => shape || ': copy');
    CALL hierroll.drop_hierarchy('shaped');
    DROP TABLE unit, entry;
END
$$;

-- Both arguments are SQL over a row number i: its id, and the number of its parent.
CREATE PROCEDURE make_shape(nodes bigint, id text, parent text) LANGUAGE plpgsql AS $$
BEGIN
    EXECUTE format('CREATE TABLE unit AS SELECT %s AS id, (SELECT %1$s FROM (SELECT %s) parent(i)) AS parent_id,
                           ''Unit '' || md5(i::text) AS name, i %% 50 AS region, DATE ''2020-01-01'' + i %% 999 AS opened
                    FROM generate_series(1, %s::int) i ORDER BY 1', id, parent, nodes);
    EXECUTE format('CREATE TABLE entry AS SELECT %s AS unit_id, amount, make_date(2025, pick(id, 9, 12)::int, 1) AS month
                    FROM (SELECT *, pick(id, 3, %s) AS i FROM opportunity WHERE id <= %2$s * 10) numbered', id, nodes);
    ALTER TABLE unit ADD PRIMARY KEY (id);
END
$$;
\set random_parent 'CASE WHEN i > 1 THEN pick(i, 1, i - 1) END'
\set all_facts 'SELECT sum(amount) FROM entry'

CALL make_shape(:nodes / 5, $$'001' || lpad(id_of(i)::text, 15, '0')$$, :'random_parent');
VACUUM (FREEZE, ANALYZE) unit, entry;
CALL time_shape('text ids, labels and attributes', $$'id', 'parent_id', label => 'name', attributes => 'region, opened'$$, '', :'all_facts');

CALL make_shape(:nodes / 5, 'md5(i::text)::uuid', :'random_parent');
VACUUM (FREEZE, ANALYZE) unit, entry;
CALL time_shape('uuids', $$'id', 'parent_id'$$, '', :'all_facts');

CALL make_shape(:nodes / 5, 'id_of(i)', format('CASE WHEN i > %1$s THEN ((i - 1) / %1$s - 1) * %1$s + pick(i, 2, %1$s) END', :nodes / 300 + 1));
VACUUM (FREEZE, ANALYZE) unit, entry;
CALL time_shape('60 levels', $$'id', 'parent_id'$$, '', :'all_facts');

CALL make_shape(:nodes / 5, 'id_of(i)', :'random_parent');
ALTER TABLE unit DROP CONSTRAINT unit_pkey;
INSERT INTO unit SELECT id_of(i), id_of(pick(i, 7, i - 1)) FROM generate_series(10, :nodes / 5, 10) i;
VACUUM (FREEZE, ANALYZE) unit, entry;
CALL time_shape('second parents', $$'id', 'parent_id', several_parents => true$$, '', :'all_facts');

CALL make_shape(:nodes / 5, 'id_of(i)', :'random_parent');
VACUUM (FREEZE, ANALYZE) unit, entry;
CALL time_shape('12 groups', $$'id', 'parent_id'$$, $$, group_by => 'month', target => 'shaped_months'$$, :'all_facts',
                'shaped_months', 'node_id, measure_type, month');

CALL make_shape(30, 'id_of(i)', :'random_parent');
VACUUM (FREEZE, ANALYZE) unit, entry;
CALL bench.time('30 nodes: `create_hierarchy`', $$CALL hierroll.create_hierarchy('shaped', 'unit', 'id', 'parent_id')$$,
                before => $$CALL hierroll.drop_hierarchy('shaped', if_exists => true)$$);
CALL bench.time('30 nodes: `add_measure`', $$CALL hierroll.add_measure('shaped', 'amount' || bench.runs('30 nodes: `add_measure`'), 'entry', 'amount', 'unit_id')$$);
CALL time_shape('30 nodes', $$'id', 'parent_id'$$, '', :'all_facts');
CALL bench.report('30 nodes: `create_hierarchy`', against => '30 nodes: copy');
CALL bench.report('30 nodes: `add_measure`', against => '30 nodes: copy');
