SELECT
  CAST(c1 AS string),
  CAST(c2 AS string),
  CAST(concat_ws(' ',
    sum(CAST(CAST(c3 AS bigint) AS decimal(20, 0))),
    sum(CAST(CAST((c3 - CAST(CAST(c3 AS bigint) AS double)) * CAST(4611686018427387904 AS double) AS bigint) AS decimal(20, 0))),
    sum(CAST(CAST(((c3 - CAST(CAST(c3 AS bigint) AS double)) * CAST(4611686018427387904 AS double) - CAST(CAST((c3 - CAST(CAST(c3 AS bigint) AS double)) * CAST(4611686018427387904 AS double) AS bigint) AS double)) * CAST(4611686018427387904 AS double) AS bigint) AS decimal(20, 0)))) AS string),
  CAST(sum(c4) AS string),
  CAST(count(*) AS string),
  CAST(c5 AS string)
FROM (
  SELECT
    CAST(t0.`kind` AS string) AS c1,
    CASE WHEN (coalesce(trim(CAST(t0.`kind` AS string)), '') = '') AND (coalesce(nullif(trim(CAST(t0.`kind` AS string)), '')) RLIKE '^[^0-9]{1,40}$') THEN coalesce(nullif(trim(CAST(t0.`kind` AS string)), '')) END AS c2,
    CASE WHEN (t0.`qty` <> 0) THEN CASE WHEN (abs((CAST((t0.`price` * 100) AS double) / nullif(CAST((CAST(t0.`qty` AS decimal(19, 0)) * 100) AS double), 0))) BETWEEN 1e-20 AND 999999999999999 OR (CAST((t0.`price` * 100) AS double) / nullif(CAST((CAST(t0.`qty` AS decimal(19, 0)) * 100) AS double), 0)) = 0) THEN (CAST((t0.`price` * 100) AS double) / nullif(CAST((CAST(t0.`qty` AS decimal(19, 0)) * 100) AS double), 0)) END END AS c3,
    round(CAST(CAST(CASE WHEN (abs((CASE WHEN (abs(t0.`ratio`) BETWEEN 1e-20 AND 999999999999999 OR t0.`ratio` = 0) THEN t0.`ratio` END * CAST(2 AS double))) BETWEEN 1e-20 AND 999999999999999 OR (CASE WHEN (abs(t0.`ratio`) BETWEEN 1e-20 AND 999999999999999 OR t0.`ratio` = 0) THEN t0.`ratio` END * CAST(2 AS double)) = 0) THEN (CASE WHEN (abs(t0.`ratio`) BETWEEN 1e-20 AND 999999999999999 OR t0.`ratio` = 0) THEN t0.`ratio` END * CAST(2 AS double)) END AS string) AS decimal(37, 22)), 1) AS c4,
    CASE WHEN ((t0.`price` IS NULL) <> (t0.`qty` IS NULL))
      OR (t0.`qty` = 0 AND t0.`price` <> 0)
      OR NOT abs((CAST(t0.`qty` AS decimal(19, 0)) * 100)) < 1e15
      OR NOT (abs((CAST((t0.`price` * 100) AS double) / nullif(CAST((CAST(t0.`qty` AS decimal(19, 0)) * 100) AS double), 0))) BETWEEN 1e-20 AND 999999999999999 OR (CAST((t0.`price` * 100) AS double) / nullif(CAST((CAST(t0.`qty` AS decimal(19, 0)) * 100) AS double), 0)) = 0)
      OR NOT (abs(t0.`ratio`) BETWEEN 1e-20 AND 999999999999999 OR t0.`ratio` = 0)
      OR NOT (abs((CASE WHEN (abs(t0.`ratio`) BETWEEN 1e-20 AND 999999999999999 OR t0.`ratio` = 0) THEN t0.`ratio` END * CAST(2 AS double))) BETWEEN 1e-20 AND 999999999999999 OR (CASE WHEN (abs(t0.`ratio`) BETWEEN 1e-20 AND 999999999999999 OR t0.`ratio` = 0) THEN t0.`ratio` END * CAST(2 AS double)) = 0) THEN concat_ws('|', 'odd', coalesce(CAST(t0.`price` AS string), ''), coalesce(CAST(t0.`qty` AS string), ''), coalesce(CAST(t0.`ratio` AS string), '')) END AS c5
  FROM `sales` AS t0
) AS facts
GROUP BY c1, c2, c5;
