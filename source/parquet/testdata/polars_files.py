import polars as pl

rows: pl.DataFrame = pl.read_parquet("duckdb-v2.parquet", columns=list(range(13)))
rows.write_parquet("polars.parquet", compression="lz4")
rows.with_columns(pl.col("name").cast(pl.Enum(["unused", " Zoë ", "01"])), pl.col("moment").cast(pl.Datetime("ns", "UTC")),
                  half=pl.col("single").cast(pl.Float16)).write_parquet("polars-enum.parquet", compression="gzip")
