ALTER TABLE hierroll.created_column ADD COLUMN stands_for text;
ALTER TABLE hierroll.stored_hierarchy ADD COLUMN format integer NOT NULL DEFAULT 1,
    ADD COLUMN missing_parents text NOT NULL DEFAULT 'orphan', ADD COLUMN order_by text,
    ADD COLUMN pad_levels boolean NOT NULL DEFAULT false, ADD COLUMN label_separator text,
    ADD COLUMN valid_during text;
ALTER TABLE hierroll.stored_measure ADD COLUMN unplaced text, ADD COLUMN format integer NOT NULL DEFAULT 1,
    ADD COLUMN live boolean NOT NULL DEFAULT false;
ALTER TABLE hierroll.stored_measure ADD COLUMN time_type text;
ALTER TABLE hierroll.stored_measure
    ADD COLUMN fact_time text,
    ADD COLUMN every text,
    ADD COLUMN over_time text,
    ADD COLUMN latest_per text,
    ADD COLUMN fiscal_year_starts integer NOT NULL DEFAULT 1,
    ADD COLUMN through text,
    ADD COLUMN as_of text,
    ADD COLUMN counterparty text;
COMMENT ON TABLE hierroll.created_column IS 'the columns that a stored object gave its tables, as opposed to those that users added';

CREATE OR REPLACE VIEW hierroll.hierarchies AS
SELECT o.name, o.schema_name, r.rolname AS owner, h.nodes, h.id, h.parent, h.label, h.path_to_root,
       h.separator, h.node_filter, h.edges, h.edge_child, h.edge_parent, h.edge_filter,
       h.several_parents, h.levels, h.attributes, h.apply_policies, o.settings, h.tracked,
       h.refreshed_at, h.missing_parents, h.order_by, h.pad_levels, h.label_separator, h.valid_during
FROM hierroll.stored_hierarchy h
JOIN hierroll.stored_object o ON o.id = h.object_id
LEFT JOIN pg_catalog.pg_roles r ON r.oid = o.owner::oid;

CREATE OR REPLACE VIEW hierroll.measures AS
SELECT o.name AS hierarchy, m.measure_type, m.facts, m.value, m.links, m.link_to, m.aggregate,
       m.fact_filter, m.fact_id, m.unit, m.group_by,
       pg_catalog.quote_ident(m.target_schema) || '.' || pg_catalog.quote_ident(m.target_name) AS target,
       m.weight, m.refreshed_at, o.schema_name, m.unplaced, m.live, m.fact_time, m.every, m.over_time,
       m.latest_per, m.fiscal_year_starts, m.through, m.as_of, m.counterparty
FROM hierroll.stored_measure m JOIN hierroll.stored_object o ON o.id = m.object_id;

CALL hierroll.append_arguments('hierroll.create_hierarchy', 'new_settings boolean DEFAULT false,
    missing_parents text DEFAULT NULL, order_by text DEFAULT NULL,
    pad_levels boolean DEFAULT false, label_separator text DEFAULT NULL, valid_during text DEFAULT NULL');
CALL hierroll.append_arguments('hierroll.add_measure', 'unplaced text DEFAULT NULL, live boolean DEFAULT false,
    fact_time text DEFAULT NULL, every text DEFAULT NULL, over_time text DEFAULT NULL,
    latest_per text DEFAULT NULL, fiscal_year_starts integer DEFAULT 1, through text DEFAULT NULL,
    as_of text DEFAULT NULL, counterparty text DEFAULT NULL');

