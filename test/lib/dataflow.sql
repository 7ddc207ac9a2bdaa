-- Short ways to write dataflows in tests, beside those of dpe.sql. Each function gives one node.
CREATE FUNCTION action(name text, action text, parameters jsonb) RETURNS jsonb
RETURN jsonb_build_object(name, jsonb_build_object('action', action, 'parameters', parameters));

-- Fields are 'name' or 'name defaultValue', between commas.
CREATE FUNCTION digest(name text, object text, fields text, more jsonb DEFAULT '{}') RETURNS jsonb
RETURN action(name, 'sfdcDigest',
              jsonb_build_object('object', object, 'fields', items(fields, 'name', 'defaultValue')) || more);

-- Imports the nodes as the definition "d".
CREATE FUNCTION flow(VARIADIC nodes jsonb[]) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    document text := (SELECT jsonb_object_agg(key, value) FROM unnest(nodes) node, jsonb_each(node));
BEGIN
    CALL hierroll.import_definition('d', document, replace => true, new_settings => true, fiscal_year_starts => 1);
END
$$;
