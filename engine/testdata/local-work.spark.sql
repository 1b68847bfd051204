SELECT
  CAST(c1 AS string),
  CAST(c2 AS string),
  CAST(sum(c3) AS string),
  CAST(c4 AS string),
  CAST(c5 AS string),
  CAST(count(*) AS string)
FROM (
  SELECT
    CAST(t0.`kind` AS string) AS c1,
    CASE WHEN (coalesce(trim(CAST(t0.`kind` AS string)), '') = '') AND (coalesce(nullif(trim(CAST(t0.`kind` AS string)), '')) RLIKE '^[^0-9]{1,40}$') THEN coalesce(nullif(trim(CAST(t0.`kind` AS string)), '')) END AS c2,
    t0.`price` AS c3,
    CAST(t0.`typed` AS string) AS c4,
    t0.`day` AS c5
  FROM `sales` AS t0
) AS facts
GROUP BY c1, c2, c4, c5;
