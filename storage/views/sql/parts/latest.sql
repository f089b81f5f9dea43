SELECT *
FROM {view}
WHERE run_id IN (SELECT arg_max(run_id, finished_at) FROM runs GROUP BY file, model)
