# An invoice names a contract, which names a client, who lives somewhere.
# Make the data first: go run ./examples/hypercube -dir examples/hypercube
facts:
  path: invoices.bin
  format: records
  byte_order: big
  fields: {id: int32, contract: int32, time: int8, amount: float32, consumption: int16, _: pad1}
joins:
  contracts: {path: contracts.csv, on: facts.contract = contracts.id}
  clients: {path: clients.csv, on: contracts.client = clients.id}
measures:
  consumption: sum(consumption)
  amount: sum(round(amount, 2)) # exact cents, from binary floats
  clients: distinct(clients.id)
  contracts: distinct(contracts.id)
  invoices: count()
tables:
  hypercube:
    by: {geo: leaves, type: leaves, misc: leaves, nature: leaves, time: leaves}
    output: out/hypercube.csv
