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


CALL hierroll.append_arguments('hierroll.refresh', 'upstream boolean DEFAULT true');
