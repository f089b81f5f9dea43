SELECT run_id, row_no, claim_no, claim.text, claim.span, claim.verdict, claim.support,
       claim.evidence, detail.missing, detail.differences,
       claim.unsupported, claim.cited, claim.citation, claim.against, detail.wrong_citations,
       claim.derivation, claim.unsure, claim.turn
FROM (
    SELECT run_id, row_offset + "row" + 1 AS row_no, generate_subscripts(claims, 1) AS claim_no,
           -- The cast gives null for a key that an older run did not store.
           unnest(claims)::STRUCT(
               text VARCHAR, span INTEGER[], verdict VARCHAR, support DOUBLE,
               evidence STRUCT(text VARCHAR, span INTEGER[], "index" INTEGER)[],
               unsupported INTEGER[][], cited INTEGER[], citation VARCHAR, against VARCHAR,
               derivation VARCHAR, unsure BOOLEAN, turn INTEGER
           ) AS claim,
           unnest(claim_details)::STRUCT(
               missing VARCHAR[],
               differences STRUCT(flag VARCHAR, claim VARCHAR, evidence VARCHAR)[],
               wrong_citations STRUCT(
                   span INTEGER[], cited VARCHAR[], cause VARCHAR, should_cite VARCHAR[]
               )[]
           ) AS detail
    FROM {verdict}
)
