SELECT
  CAST(c1 AS string),
  CAST(c2 AS string),
  CAST(min(c4) AS string),
  CAST(c5 AS string),
  CAST(count(*) AS string)
FROM (
  SELECT
    CAST(t0.`kind` AS string) AS c1,
    t0.`shop` AS c2,
    ((t0.`price` >= CAST(1 AS decimal(10, 0))) AND (t0.`price` <= CAST(5 AS decimal(10, 0)))) AS c3,
    t0.`price` AS c4,
    CASE WHEN (coalesce(trim(CAST(t0.`kind` AS string)), '') = '' OR t0.`shop` IS NULL) AND (coalesce(nullif(trim(CAST(t0.`kind` AS string)), '')) RLIKE '^[^0-9]{1,40}$') THEN coalesce(nullif(trim(CAST(t0.`kind` AS string)), '')) END AS c5
  FROM `sales` AS t0
  WHERE (lower(CAST(t0.`kind` AS string)) IN ('web', 'store') OR (CAST(t0.`kind` AS string) RLIKE '[^ -~]|^ | $')) AND (t0.`shop` IN (1, 2)) AND (((t0.`price` >= CAST(1 AS decimal(10, 0))) AND (t0.`price` <= CAST(5 AS decimal(10, 0)))))
) AS facts
GROUP BY c1, c2, c3, c5;

SELECT
  CAST(c1 AS string),
  CAST(c2 AS string),
  CAST(count(*) AS string)
FROM (
  SELECT
    CAST(t0.`kind` AS string) AS c1,
    CASE WHEN (coalesce(trim(CAST(t0.`kind` AS string)), '') = '') AND (coalesce(nullif(trim(CAST(t0.`kind` AS string)), '')) RLIKE '^[^0-9]{1,40}$') THEN coalesce(nullif(trim(CAST(t0.`kind` AS string)), '')) END AS c2
  FROM `sales` AS t0
) AS facts
GROUP BY c1, c2;

SELECT
  CAST(c1 AS string),
  CAST(c2 AS string),
  CAST(count(*) AS string)
FROM (
  SELECT
    t0.`shop` AS c1,
    CASE WHEN (t0.`shop` IS NULL) AND (coalesce(nullif(trim(CAST(t0.`kind` AS string)), '')) RLIKE '^[^0-9]{1,40}$') THEN coalesce(nullif(trim(CAST(t0.`kind` AS string)), '')) END AS c2
  FROM `sales` AS t0
  WHERE (t0.`shop` IN (1, 2))
) AS facts
GROUP BY c1, c2;
