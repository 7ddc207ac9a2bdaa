-- Random values, which setseed makes the same in every run.

-- A whole number from 1 to n.
CREATE FUNCTION pick(n int) RETURNS int RETURN 1 + floor(random() * n)::int;

-- The value, or else NULL.
CREATE FUNCTION sometimes(value anyelement, chance float8 DEFAULT 0.8) RETURNS anyelement LANGUAGE sql
AS 'SELECT CASE WHEN random() < chance THEN value END';
