-- Short ways to write Data Prep recipes in tests, beside those of dpe.sql. Each function gives one node.
CREATE FUNCTION step(name text, action text, sources text, parameters jsonb, schema jsonb DEFAULT NULL) RETURNS jsonb
RETURN jsonb_build_object(name, jsonb_build_object(
    'action', action, 'sources', string_to_array(sources, ' '), 'parameters', parameters, 'schema', schema));

CREATE FUNCTION load(name text, object text, fields text) RETURNS jsonb
RETURN step(name, 'load', '', jsonb_build_object(
    'fields', string_to_array(fields, ' '),
    'dataset', jsonb_build_object('type', 'connectedDataset', 'connectionName', 'SFDC_LOCAL', 'sourceObjectName', object)));

CREATE FUNCTION load_dataset(name text, dataset text) RETURNS jsonb
RETURN step(name, 'load', '', jsonb_build_object(
    'fields', '[]'::jsonb, 'dataset', jsonb_build_object('type', 'analyticsDataset', 'name', dataset)));

CREATE FUNCTION save(name text, input text, dataset text, more jsonb DEFAULT '{}') RETURNS jsonb
RETURN step(name, 'save', input, jsonb_build_object('dataset', jsonb_build_object('name', dataset) || more));

CREATE FUNCTION computed(name text, input text, field text, type text, expression text, more jsonb DEFAULT '{}') RETURNS jsonb
RETURN step(name, 'formula', input, jsonb_build_object('expressionType', 'SQL', 'fields', jsonb_build_array(
    jsonb_build_object('name', field, 'type', type, 'formulaExpression', expression, 'defaultValue', '') || more)));

CREATE FUNCTION join_on(name text, type text, inputs text, left_key text, right_key text, qualifier text,
                        schema jsonb DEFAULT NULL) RETURNS jsonb
RETURN step(name, 'join', inputs, jsonb_build_object(
    'joinType', type, 'leftKeys', string_to_array(left_key, ' '), 'rightKeys', string_to_array(right_key, ' '),
    'rightQualifier', qualifier), schema);

CREATE FUNCTION recipe_text(VARIADIC nodes jsonb[]) RETURNS text
RETURN (SELECT jsonb_build_object('version', '60.0', 'nodes', jsonb_object_agg(key, value))::text
        FROM unnest(nodes) node, jsonb_each(node));

-- Imports the nodes as the definition "d", with a fiscal year that starts in July.
CREATE FUNCTION recipe(VARIADIC nodes jsonb[]) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    document text := recipe_text(VARIADIC nodes);
BEGIN
    CALL hierroll.import_definition('d', document, replace => true, new_settings => true, fiscal_year_starts => 7);
END
$$;

-- Imports the nodes, and gives these fields of the node "X", or the error.
CREATE FUNCTION gives(fields text, VARIADIC nodes jsonb[]) RETURNS text LANGUAGE plpgsql AS $$
BEGIN
    PERFORM recipe(VARIADIC nodes);
    RETURN rows_of('X', fields);
EXCEPTION WHEN OTHERS THEN
    RETURN SQLSTATE || ' ' || SQLERRM;
END
$$;
