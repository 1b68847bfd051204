SELECT
  CAST(c1 AS string),
  CAST(c2 AS string),
  CAST(c3 AS string),
  CAST(sum(c4) AS string),
  CAST(min(c5) AS string),
  CAST(count(c6) AS string),
  CAST(count(c2) AS string),
  CAST(count(*) AS string),
  CAST(c7 AS string)
FROM (
  SELECT
    CAST(t0.`kind` AS string) AS c1,
    t0.`shop` AS c2,
    CASE WHEN (coalesce(trim(CAST(t0.`kind` AS string)), '') = '' OR t0.`shop` IS NULL) AND (coalesce(nullif(trim(CAST(t0.`kind` AS string)), '')) RLIKE '^[^0-9]{1,40}$') THEN coalesce(nullif(trim(CAST(t0.`kind` AS string)), '')) END AS c3,
    (t0.`price` * CAST(t0.`qty` AS decimal(19, 0))) AS c4,
    (-(t0.`price`)) AS c5,
    CASE WHEN NOT coalesce(CAST(t0.`kind` AS string), '') IN ('') THEN 1 END AS c6,
    CASE WHEN ((t0.`price` IS NULL) <> (t0.`qty` IS NULL))
      OR (CAST(t0.`kind` AS string) RLIKE '[^ -~\\u00A1-\\u02FF\\u0391-\\u03CE\\u0400-\\u0482\\u05D0-\\u05EA\\u0621-\\u064A\\u1E00-\\u1EFF\\u2010-\\u2027\\u20AC\\u3041-\\u3096\\u30A1-\\u30FC\\u4E00-\\u9FFF\\uAC00-\\uD7A3]|^ | $') THEN concat_ws('|', 'odd', coalesce(CAST(t0.`price` AS string), ''), coalesce(CAST(t0.`qty` AS string), ''), coalesce(replace(replace(CAST(t0.`kind` AS string), '%', '%25'), '|', '%7C'), ''), coalesce(CAST(t0.`shop` AS string), '')) END AS c7
  FROM `sales` AS t0
) AS facts
GROUP BY c1, c2, c3, c7;

SELECT left(CAST(t0.`kind` AS string), 100), left(CAST(t0.`written` AS string), 100), left(CAST(t0.`typed` AS string), 100) FROM `sales` AS t0 LIMIT 10000;
