SELECT run_id, p.row_no {feature_columns}
FROM {scored} p {feature_joins}
WHERE p.status = 'ok'
