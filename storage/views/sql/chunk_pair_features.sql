SELECT run_id, p.row_no, f.* EXCLUDE (run_id, row_offset, pair)
FROM {scored} p JOIN {chunk_pair_features} f USING (run_id, row_offset, pair)
