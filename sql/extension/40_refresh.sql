
-- Filling and checking the tables of a stored hierarchy.

-- What the last refresh found. These two are private, and so are not dumped.
CREATE TABLE hierroll.hierarchy_finding (
    object_id integer PRIMARY KEY REFERENCES hierroll.stored_hierarchy ON DELETE CASCADE,
    nodes bigint NOT NULL,
    broken_nodes bigint NOT NULL,
    foreign_tables text[] NOT NULL, -- the sources that are foreign tables, and had rows
    next_change bigint NOT NULL -- when a row of the history next starts or ends; see src/pg/moment.h
);
COMMENT ON TABLE hierroll.hierarchy_finding IS 'what the last refresh found out about a hierarchy''s nodes and sources';

CREATE TABLE hierroll.measure_finding (
    object_id integer,
    measure_type text COLLATE "C",
    placed_rows bigint NOT NULL,
    unplaced_facts bigint NOT NULL,
    unplaced_values bigint NOT NULL, -- those of their values that are not NULL
    unplaced_amount numeric, -- the sum, minimum or maximum of these
    example_link text,
    lost_by_time bigint NOT NULL, -- those that match a node, but have no time or no place at it
    unknown_counterparties bigint NOT NULL,
    periods bigint[] NOT NULL, -- see PeriodFinding
    sum_scale integer NOT NULL, -- the decimals that its sums show; 0 for other aggregates
    is_problem boolean NOT NULL, -- by the measure's rule
    PRIMARY KEY (object_id, measure_type),
    FOREIGN KEY (object_id, measure_type) REFERENCES hierroll.stored_measure ON DELETE CASCADE
);
COMMENT ON TABLE hierroll.measure_finding IS 'the facts that matched no node at a measure''s last refresh';

CREATE PROCEDURE hierroll.refresh(hierarchy text, measure_type text DEFAULT NULL,
                                  full_refresh boolean DEFAULT false, wait boolean DEFAULT true,
                                  upstream boolean DEFAULT true)
    AS 'MODULE_PATHNAME', 'hierroll_refresh_0_2' LANGUAGE c;
COMMENT ON PROCEDURE hierroll.refresh IS 'bring the tables of a stored hierarchy up to date';

CREATE FUNCTION hierroll.verify(hierarchy text)
    RETURNS TABLE (relation regclass, problem text, node_id text, measure_type text, stored jsonb, fresh jsonb)
    AS 'MODULE_PATHNAME', 'hierroll_verify_0_2' LANGUAGE c STABLE;
COMMENT ON FUNCTION hierroll.verify IS 'the stored rows that differ from a fresh calculation';
