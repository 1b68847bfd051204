SELECT
  CAST(c1 AS text),
  CAST(c2 AS text),
  CAST(concat_ws(' ',
    sum(CAST(c3 AS bigint)),
    sum(CAST((c3 - CAST(CAST(c3 AS bigint) AS float8)) * CAST(4611686018427387904 AS float8) AS bigint)),
    sum(CAST(((c3 - CAST(CAST(c3 AS bigint) AS float8)) * CAST(4611686018427387904 AS float8) - CAST(CAST((c3 - CAST(CAST(c3 AS bigint) AS float8)) * CAST(4611686018427387904 AS float8) AS bigint) AS float8)) * CAST(4611686018427387904 AS float8) AS bigint))) AS text),
  CAST(sum(c4) AS text),
  CAST(count(*) AS text),
  CAST(c5 AS text)
FROM (
  SELECT
    CAST(t0."kind" AS text) COLLATE "C" AS c1,
    CASE WHEN (coalesce(trim(CAST(t0."kind" AS text) COLLATE "C"), '') = '') AND (coalesce(nullif(trim(CAST(t0."kind" AS text) COLLATE "C"), '')) ~ '^[^0-9]{1,40}$') THEN coalesce(nullif(trim(CAST(t0."kind" AS text) COLLATE "C"), '')) END AS c2,
    CASE WHEN (t0."qty" <> 0) THEN CASE WHEN (abs((CAST((t0."price" * 100) AS float8) / nullif(CAST((CAST(t0."qty" AS numeric) * 100) AS float8), 0))) BETWEEN 1e-20 AND 999999999999999 OR (CAST((t0."price" * 100) AS float8) / nullif(CAST((CAST(t0."qty" AS numeric) * 100) AS float8), 0)) = 0) THEN (CAST((t0."price" * 100) AS float8) / nullif(CAST((CAST(t0."qty" AS numeric) * 100) AS float8), 0)) END END AS c3,
    round(CAST(CAST(CASE WHEN (abs((CASE WHEN (abs(t0."ratio") BETWEEN 1e-20 AND 999999999999999 OR t0."ratio" = 0) THEN t0."ratio" END * CAST(2 AS float8))) BETWEEN 1e-20 AND 999999999999999 OR (CASE WHEN (abs(t0."ratio") BETWEEN 1e-20 AND 999999999999999 OR t0."ratio" = 0) THEN t0."ratio" END * CAST(2 AS float8)) = 0) THEN (CASE WHEN (abs(t0."ratio") BETWEEN 1e-20 AND 999999999999999 OR t0."ratio" = 0) THEN t0."ratio" END * CAST(2 AS float8)) END AS text) AS numeric), 1) AS c4,
    CASE WHEN NOT abs(t0."price") < 1e36
      OR ((t0."price" IS NULL) <> (t0."qty" IS NULL))
      OR (t0."qty" = 0 AND t0."price" <> 0)
      OR NOT abs((CAST(t0."qty" AS numeric) * 100)) < 1e15
      OR NOT (abs((CAST((t0."price" * 100) AS float8) / nullif(CAST((CAST(t0."qty" AS numeric) * 100) AS float8), 0))) BETWEEN 1e-20 AND 999999999999999 OR (CAST((t0."price" * 100) AS float8) / nullif(CAST((CAST(t0."qty" AS numeric) * 100) AS float8), 0)) = 0)
      OR NOT (abs(t0."ratio") BETWEEN 1e-20 AND 999999999999999 OR t0."ratio" = 0)
      OR NOT (abs((CASE WHEN (abs(t0."ratio") BETWEEN 1e-20 AND 999999999999999 OR t0."ratio" = 0) THEN t0."ratio" END * CAST(2 AS float8))) BETWEEN 1e-20 AND 999999999999999 OR (CASE WHEN (abs(t0."ratio") BETWEEN 1e-20 AND 999999999999999 OR t0."ratio" = 0) THEN t0."ratio" END * CAST(2 AS float8)) = 0) THEN concat_ws('|', 'odd', coalesce(CAST(t0."price" AS text), ''), coalesce(CAST(t0."qty" AS text), ''), coalesce(CAST(t0."ratio" AS text), '')) END AS c5
  FROM "sales" AS t0
) AS facts
GROUP BY c1, c2, c5;
-- [" web","","0 2635249153387078656 0","3.0","2",""]
-- ["","","10 -46116860184272896 0","-3.0","1",""]
-- ["store","","","","1","odd|3.25|0|"]
-- ["web","","1 395287373008061952 0","5.3","2",""]
