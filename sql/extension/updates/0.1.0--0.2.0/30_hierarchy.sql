ALTER TABLE hierroll.created_column ADD COLUMN stands_for text;
ALTER TABLE hierroll.stored_hierarchy ADD COLUMN format integer NOT NULL DEFAULT 1;
ALTER TABLE hierroll.stored_measure ADD COLUMN unplaced text, ADD COLUMN format integer NOT NULL DEFAULT 1;
COMMENT ON TABLE hierroll.created_column IS 'the columns that a stored object gave its tables, as opposed to those that users added';

CREATE OR REPLACE VIEW hierroll.measures AS
SELECT o.name AS hierarchy, m.measure_type, m.facts, m.value, m.links, m.link_to, m.aggregate,
       m.fact_filter, m.fact_id, m.unit, m.group_by,
       pg_catalog.quote_ident(m.target_schema) || '.' || pg_catalog.quote_ident(m.target_name) AS target,
       m.weight, m.refreshed_at, o.schema_name, m.unplaced
FROM hierroll.stored_measure m JOIN hierroll.stored_object o ON o.id = m.object_id;

CALL hierroll.append_arguments('hierroll.create_hierarchy', 'new_settings boolean DEFAULT false');
CALL hierroll.append_arguments('hierroll.add_measure', 'unplaced text DEFAULT NULL');

