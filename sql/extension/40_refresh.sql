
-- Filling and checking the tables of a stored hierarchy.

CREATE PROCEDURE hierroll.refresh(hierarchy text, measure_type text DEFAULT NULL,
                                  full_refresh boolean DEFAULT false, wait boolean DEFAULT true)
    AS 'MODULE_PATHNAME', 'hierroll_refresh_0_2' LANGUAGE c;
COMMENT ON PROCEDURE hierroll.refresh IS 'bring the tables of a stored hierarchy up to date';

CREATE FUNCTION hierroll.verify(hierarchy text)
    RETURNS TABLE (relation regclass, problem text, node_id text, measure_type text, stored jsonb, fresh jsonb)
    AS 'MODULE_PATHNAME', 'hierroll_verify_0_2' LANGUAGE c STABLE;
COMMENT ON FUNCTION hierroll.verify IS 'the stored rows that differ from a fresh calculation';
