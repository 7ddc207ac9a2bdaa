
-- Stored hierarchies and their measures. Tables are stored by name, with their schema.

CREATE TABLE hierroll.stored_hierarchy (
    object_id integer PRIMARY KEY REFERENCES hierroll.stored_object ON DELETE CASCADE,
    nodes text NOT NULL,
    id text,
    parent text,
    label text,
    path_to_root text,
    separator text,
    node_filter text,
    edges text,
    edge_child text,
    edge_parent text,
    edge_filter text,
    several_parents boolean NOT NULL,
    levels integer NOT NULL,
    attributes text,
    apply_policies boolean NOT NULL,
    tracked boolean NOT NULL DEFAULT false,
    refreshed_at timestamptz,
    -- A row from a dump of 0.1.0 gets the defaults from here on.
    format integer NOT NULL DEFAULT 1, -- of its tables and views
    missing_parents text NOT NULL DEFAULT 'orphan',
    order_by text,
    pad_levels boolean NOT NULL DEFAULT false,
    label_separator text,
    valid_during text
);
COMMENT ON TABLE hierroll.stored_hierarchy IS 'the arguments of create_hierarchy';

CREATE TABLE hierroll.stored_measure (
    object_id integer REFERENCES hierroll.stored_hierarchy ON DELETE CASCADE,
    measure_type text COLLATE "C",
    facts text NOT NULL,
    value text,
    links text,
    link_to text,
    aggregate text NOT NULL,
    fact_filter text,
    fact_id text,
    unit text,
    group_by text,
    target_schema text,
    target_name text,
    weight text,
    refreshed_at timestamptz,
    unplaced text,
    format integer NOT NULL DEFAULT 1, -- 1 if version 0.1.0, which inferred other links, last defined it
    live boolean NOT NULL DEFAULT false,
    time_type text, -- the value's type, where that is a date or timestamp and the totals are its seconds
    fact_time text,
    every text,
    over_time text,
    latest_per text,
    fiscal_year_starts integer NOT NULL DEFAULT 1,
    through text,
    as_of text,
    counterparty text,
    PRIMARY KEY (object_id, measure_type)
);
COMMENT ON TABLE hierroll.stored_measure IS 'the arguments of add_measure';

CREATE TABLE hierroll.created_column (
    object_id integer,
    schema_name text COLLATE "C",
    relation_name text COLLATE "C",
    position integer,
    column_name text NOT NULL,
    stands_for text, -- the name that it has unless a user's column has it; NULL if its name is fixed
    PRIMARY KEY (object_id, schema_name, relation_name, position),
    FOREIGN KEY (object_id, schema_name, relation_name) REFERENCES hierroll.created_relation ON DELETE CASCADE
);
COMMENT ON TABLE hierroll.created_column IS 'the columns that a stored object gave its tables, as opposed to those that users added';

GRANT SELECT ON hierroll.stored_hierarchy, hierroll.stored_measure, hierroll.created_column TO PUBLIC;
SELECT pg_catalog.pg_extension_config_dump('hierroll.stored_hierarchy', '');
SELECT pg_catalog.pg_extension_config_dump('hierroll.stored_measure', '');
SELECT pg_catalog.pg_extension_config_dump('hierroll.created_column', '');

CREATE VIEW hierroll.hierarchies AS
SELECT o.name, o.schema_name, r.rolname AS owner, h.nodes, h.id, h.parent, h.label, h.path_to_root,
       h.separator, h.node_filter, h.edges, h.edge_child, h.edge_parent, h.edge_filter,
       h.several_parents, h.levels, h.attributes, h.apply_policies, o.settings, h.tracked,
       h.refreshed_at, h.missing_parents, h.order_by, h.pad_levels, h.label_separator, h.valid_during
FROM hierroll.stored_hierarchy h
JOIN hierroll.stored_object o ON o.id = h.object_id
LEFT JOIN pg_catalog.pg_roles r ON r.oid = o.owner::oid;
COMMENT ON VIEW hierroll.hierarchies IS 'each stored hierarchy, and when its node table was last refreshed';

CREATE VIEW hierroll.measures AS
SELECT o.name AS hierarchy, m.measure_type, m.facts, m.value, m.links, m.link_to, m.aggregate,
       m.fact_filter, m.fact_id, m.unit, m.group_by,
       pg_catalog.quote_ident(m.target_schema) || '.' || pg_catalog.quote_ident(m.target_name) AS target,
       m.weight, m.refreshed_at, o.schema_name, m.unplaced, m.live, m.fact_time, m.every, m.over_time,
       m.latest_per, m.fiscal_year_starts, m.through, m.as_of, m.counterparty
FROM hierroll.stored_measure m JOIN hierroll.stored_object o ON o.id = m.object_id;
COMMENT ON VIEW hierroll.measures IS 'each measure of a stored hierarchy, and when it was last refreshed';

GRANT SELECT ON hierroll.hierarchies, hierroll.measures TO PUBLIC;

CREATE PROCEDURE hierroll.create_hierarchy(
    name text, nodes regclass, id text DEFAULT NULL, parent text DEFAULT NULL, label text DEFAULT NULL,
    path_to_root text DEFAULT NULL, separator text DEFAULT NULL, node_filter text DEFAULT NULL,
    edges regclass DEFAULT NULL, edge_child text DEFAULT NULL, edge_parent text DEFAULT NULL,
    edge_filter text DEFAULT NULL, several_parents boolean DEFAULT false,
    levels integer DEFAULT 10, attributes text DEFAULT NULL, apply_policies boolean DEFAULT false,
    replace boolean DEFAULT false, new_settings boolean DEFAULT false,
    missing_parents text DEFAULT NULL, order_by text DEFAULT NULL,
    pad_levels boolean DEFAULT false, label_separator text DEFAULT NULL, valid_during text DEFAULT NULL)
    AS 'MODULE_PATHNAME', 'hierroll_create_hierarchy_0_2' LANGUAGE c;
COMMENT ON PROCEDURE hierroll.create_hierarchy IS 'define a hierarchy, and create the tables and views that a refresh fills';

CREATE PROCEDURE hierroll.add_measure(
    hierarchy text, measure_type text, facts regclass, value text DEFAULT NULL, links text DEFAULT NULL,
    link_to text DEFAULT NULL, aggregate text DEFAULT 'sum', fact_filter text DEFAULT NULL,
    fact_id text DEFAULT NULL, unit text DEFAULT NULL, group_by text DEFAULT NULL,
    target text DEFAULT NULL, weight text DEFAULT NULL, replace boolean DEFAULT false,
    unplaced text DEFAULT NULL, live boolean DEFAULT false,
    fact_time text DEFAULT NULL, every text DEFAULT NULL, over_time text DEFAULT NULL,
    latest_per text DEFAULT NULL, fiscal_year_starts integer DEFAULT 1, through text DEFAULT NULL,
    as_of text DEFAULT NULL, counterparty text DEFAULT NULL)
    AS 'MODULE_PATHNAME', 'hierroll_add_measure_0_2' LANGUAGE c;
COMMENT ON PROCEDURE hierroll.add_measure IS 'define facts to roll up a stored hierarchy';

CREATE PROCEDURE hierroll.drop_measure(hierarchy text, measure_type text, if_exists boolean DEFAULT false)
    AS 'MODULE_PATHNAME', 'hierroll_drop_measure_0_2' LANGUAGE c;
COMMENT ON PROCEDURE hierroll.drop_measure IS 'remove a measure and its stored values';

CREATE PROCEDURE hierroll.drop_hierarchy(name text, if_exists boolean DEFAULT false)
    AS 'MODULE_PATHNAME', 'hierroll_drop_hierarchy_0_2' LANGUAGE c;
COMMENT ON PROCEDURE hierroll.drop_hierarchy IS 'remove a hierarchy with its measures, tables, views and job';
