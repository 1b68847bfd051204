# Half a year of a small tea wholesaler. The data are invented.
facts: sales.csv

dimensions:
  region: {column: town, hierarchy: regions.csv}
  period: {column: sold_on, calendar: [quarter, month]}

measures:
  revenue: sum(price * quantity)
  orders: count()
  buyers: distinct(customer)
  per_buyer: round(revenue / buyers, 2)

tables:
  regions:
    by: [region]
  quarters:
    by:
      region: {levels: [0, 1]}
      period: {levels: [0, 1]}
    measures: [revenue]
    pivot: period
