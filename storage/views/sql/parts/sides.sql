-- The two texts of each scored row, and their numbers within the shard.
SELECT run_id, row_offset, row_no, unnest(['a', 'b']) AS side,
       unnest([a_text, b_text]) AS "text", unnest([a, b]) AS whole
FROM {scored}
WHERE status = 'ok'
