-- A path has many spellings. These give the one by which our queries compare it.

CREATE FUNCTION hierroll.path_key(path text, separator text) RETURNS text
AS 'MODULE_PATHNAME', 'hierroll_path_key' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION hierroll.path_key IS 'a path with no separator at either end, and no needless quotes';

CREATE FUNCTION hierroll.path_keys(paths text[], separator text) RETURNS text[]
AS 'MODULE_PATHNAME', 'hierroll_path_keys' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION hierroll.path_keys IS 'internal: the path_key of each element';

CREATE FUNCTION hierroll.level_path(levels text[], separator text) RETURNS text
AS 'MODULE_PATHNAME', 'hierroll_level_path' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION hierroll.level_path IS 'the id of the node that has these levels';
