SELECT
  CAST(sum(c1) AS string),
  CAST(count(c2) AS string),
  CAST(count(c3) AS string),
  CAST(count(*) AS string),
  CAST(c4 AS string)
FROM (
  SELECT
    CASE WHEN (t0.`paid` AND (NOT (t0.`qty` > 1))) THEN t0.`price` ELSE CAST(0 AS decimal(10, 0)) END AS c1,
    CASE WHEN ((t0.`price` < CAST(t0.`qty` AS decimal(19, 0))) OR (CAST(nullif(trim(concat(trim(left(coalesce(CAST(t0.`kind` AS string), ''), 2)), trim(split_part(coalesce(CAST(t0.`kind` AS string), ''), 'e', 2)))), '') AS string) < nullif('x', ''))) THEN 1 END AS c2,
    CASE WHEN (coalesce(nullif(coalesce(CAST(t0.`kind` AS string), ''), ''), 'web') = CASE t0.`paid` WHEN TRUE THEN 'web' WHEN FALSE THEN 'store' ELSE '' END) THEN 1 END AS c3,
    CASE WHEN (CAST(t0.`kind` AS string) RLIKE '[^ -~\\u00A1-\\u02FF\\u0391-\\u03CE\\u0400-\\u0482\\u05D0-\\u05EA\\u0621-\\u064A\\u1E00-\\u1EFF\\u2010-\\u2027\\u20AC\\u3041-\\u3096\\u30A1-\\u30FC\\u4E00-\\u9FFF\\uAC00-\\uD7A3]|^ | $') THEN concat_ws('|', 'odd', coalesce(CAST(t0.`paid` AS string), ''), coalesce(CAST(t0.`qty` AS string), ''), coalesce(CAST(t0.`price` AS string), ''), coalesce(CAST(t0.`price` AS string), ''), coalesce(CAST(t0.`qty` AS string), ''), coalesce(replace(replace(CAST(t0.`kind` AS string), '%', '%25'), '|', '%7C'), '')) END AS c4
  FROM `sales` AS t0
) AS facts
GROUP BY c4;
