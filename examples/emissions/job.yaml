# The greenhouse gases of an invented island, in thousands of tonnes, as an inventory
# publishes them: a column per year, and totals among the rows.
# From the top of the checkout: go run ./cmd/marrow run examples/emissions/job.yaml
#
# The reported totals are rounded, and all lie within the tolerance. Change one of
# them in inventory.csv: the job then exits with status 3, and out/differences.csv names it.

facts:
  path: inventory.csv
  unpivot: {from: 2019, name: year, value: kt_co2e}
  missing: [NE] # not estimated

dimensions:
  # A row for a sector that has children is a reported total: compare it, and do not add it.
  sector: {hierarchy: sectors.csv, inner: drop}

measures:
  kt_co2e: sum(kt_co2e)

tables:
  inventory:
    by: {sector: all, year: leaves, gas: all}
    check: {output: out/differences.csv, tolerance: 0.5}
    output: out/emissions.html
  by_year:
    by: {sector: all, year: leaves}
    pivot: year
    show: [label]
    output: out/by-year.csv
