SELECT run_id, row_no, claim_no, claim.text, claim.span, claim.verdict, claim.support,
       claim.evidence, detail.missing, detail.differences,
       -- The cast gives null for a run whose claims were stored without it.
       (claim::STRUCT(text VARCHAR, unsupported INTEGER[][])).unsupported AS unsupported
FROM (
    SELECT run_id, row_offset + "row" + 1 AS row_no, generate_subscripts(claims, 1) AS claim_no,
           unnest(claims) AS claim, unnest(claim_details) AS detail
    FROM {verdict}
)
