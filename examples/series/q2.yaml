# The second quarter, and the half year. The half year less the second quarter is the
# first, so what the first release hid must stay out of reach.
facts: returns.csv

measures:
  turnover: sum(turnover)

confidentiality:
  contributor: firm
  min_contributors: 3
  p_percent: 10

tables:
  q1:
    by: [region, industry]
    where: {quarter: Q1}
    pivot: industry
    released: released/q1.csv # as q1.yaml wrote it

  q2:
    by: [region, industry]
    where: {quarter: Q2}
    pivot: industry
    decisions: decisions.csv
    output: out/q2.csv

  half_year:
    by: [region, industry]
    pivot: industry
    output: out/half-year.csv
