SELECT
  CAST(c1 AS string),
  CAST(c2 AS string),
  CAST(count(c3) AS string),
  CAST(count(c4) AS string),
  CAST(count(c5) AS string),
  CAST(count(*) AS string),
  CAST(c6 AS string)
FROM (
  SELECT
    trunc(t0.`day`, 'month') AS c1,
    CASE WHEN (t0.`day` IS NULL) AND (coalesce(nullif(trim(CAST(t0.`kind` AS string)), '')) RLIKE '^[^0-9]{1,40}$') THEN coalesce(nullif(trim(CAST(t0.`kind` AS string)), '')) END AS c2,
    CASE WHEN (CASE WHEN (CAST(t0.`typed` AS string) RLIKE '^[12][0-9]{3}-((0[1-9]|1[0-2])-(0[1-9]|1[0-9]|2[0-8])|(0[13-9]|1[0-2])-(29|30)|(0[13578]|1[02])-31)([ T]([01][0-9]|2[0-3]):[0-5][0-9](:[0-5][0-9]([.][0-9]+)?)?(Z|[-+](0[0-9]|1[0-4]):[0-5][0-9])?)?$') THEN CAST(left(CAST(t0.`typed` AS string), 10) AS date) END >= DATE '2024-02-01') THEN 1 END AS c3,
    CASE WHEN ((t0.`day` BETWEEN DATE '2024-01-01' AND DATE '2024-03-31') IS TRUE) THEN 1 END AS c4,
    CASE WHEN (trunc(t0.`day`, 'month') = trunc(CASE WHEN (CAST(t0.`typed` AS string) RLIKE '^[12][0-9]{3}-((0[1-9]|1[0-2])-(0[1-9]|1[0-9]|2[0-8])|(0[13-9]|1[0-2])-(29|30)|(0[13578]|1[02])-31)([ T]([01][0-9]|2[0-3]):[0-5][0-9](:[0-5][0-9]([.][0-9]+)?)?(Z|[-+](0[0-9]|1[0-4]):[0-5][0-9])?)?$') THEN CAST(left(CAST(t0.`typed` AS string), 10) AS date) END, 'month')) THEN 1 END AS c5,
    CASE WHEN (CAST(t0.`typed` AS string) <> '' AND NOT (CAST(t0.`typed` AS string) RLIKE '^[12][0-9]{3}-((0[1-9]|1[0-2])-(0[1-9]|1[0-9]|2[0-8])|(0[13-9]|1[0-2])-(29|30)|(0[13578]|1[02])-31)([ T]([01][0-9]|2[0-3]):[0-5][0-9](:[0-5][0-9]([.][0-9]+)?)?(Z|[-+](0[0-9]|1[0-4]):[0-5][0-9])?)?$')) THEN concat_ws('|', 'odd', coalesce(replace(replace(coalesce(CAST(CASE WHEN (CAST(t0.`typed` AS string) RLIKE '^[12][0-9]{3}-((0[1-9]|1[0-2])-(0[1-9]|1[0-9]|2[0-8])|(0[13-9]|1[0-2])-(29|30)|(0[13578]|1[02])-31)([ T]([01][0-9]|2[0-3]):[0-5][0-9](:[0-5][0-9]([.][0-9]+)?)?(Z|[-+](0[0-9]|1[0-4]):[0-5][0-9])?)?$') THEN CAST(left(CAST(t0.`typed` AS string), 10) AS date) END AS string), CAST(t0.`typed` AS string)), '%', '%25'), '|', '%7C'), ''), coalesce(CAST(t0.`day` AS string), '')) END AS c6
  FROM `sales` AS t0
) AS facts
GROUP BY c1, c2, c6;
