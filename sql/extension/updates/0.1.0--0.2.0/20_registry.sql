ALTER TABLE hierroll.run_log ADD COLUMN unplaced_facts bigint, ADD COLUMN broken_nodes bigint;

CREATE OR REPLACE VIEW hierroll.runs WITH (security_barrier) AS
SELECT o.name, r.started_at, r.duration, r.mode, r.reason, r.rows_written, r.nodes, r.facts,
       o.kind, o.schema_name, r.run, r.unplaced_facts, r.broken_nodes
FROM hierroll.run_log r JOIN hierroll.stored_object o ON o.id = r.object_id
WHERE pg_catalog.pg_has_role(o.owner::oid, 'USAGE')
ORDER BY r.started_at, r.run;

