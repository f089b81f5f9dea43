-- Each input row of a run that only aligns. It has one pair.
SELECT p.*, p.row_offset + p."row" + 1 AS row_no
FROM {pairs} p
