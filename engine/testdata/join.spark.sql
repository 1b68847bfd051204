SELECT '' FROM `shops` AS t1 WHERE (CAST(t1.`id` AS string) RLIKE '[^ -~\\u00A1-\\u02FF\\u0391-\\u03CE\\u0400-\\u0482\\u05D0-\\u05EA\\u0621-\\u064A\\u1E00-\\u1EFF\\u2010-\\u2027\\u20AC\\u3041-\\u3096\\u30A1-\\u30FC\\u4E00-\\u9FFF\\uAC00-\\uD7A3]|^ | $') LIMIT 1;

SELECT '' FROM `shops` AS t1 WHERE nullif(CAST(t1.`id` AS string), '') IS NOT NULL GROUP BY nullif(CAST(t1.`id` AS string), '') HAVING count(*) > 1 LIMIT 1;

SELECT '' FROM `sales` AS t0 WHERE NOT EXISTS (SELECT 1 FROM `shops` AS t1 WHERE nullif(CAST(t1.`id` AS string), '') = CAST(t0.`shop` AS string)) LIMIT 1;

SELECT
  CAST(c1 AS string),
  CAST(c2 AS string),
  CAST(sum(c3) AS string),
  CAST(count(*) AS string)
FROM (
  SELECT
    CAST(t1.`town` AS string) AS c1,
    CASE WHEN (coalesce(trim(CAST(t1.`town` AS string)), '') = '') AND (coalesce(nullif(trim(CAST(t0.`kind` AS string)), '')) RLIKE '^[^0-9]{1,40}$') THEN coalesce(nullif(trim(CAST(t0.`kind` AS string)), '')) END AS c2,
    t0.`price` AS c3
  FROM `sales` AS t0
  JOIN `shops` AS t1 ON nullif(CAST(t1.`id` AS string), '') = CAST(t0.`shop` AS string)
) AS facts
GROUP BY c1, c2;
