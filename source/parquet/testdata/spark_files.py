import glob
import shutil
import tempfile

from pyspark.sql import DataFrame, SparkSession

spark: SparkSession = SparkSession.builder.config("spark.sql.session.timeZone", "UTC").getOrCreate()
rows: DataFrame = spark.read.parquet("polars.parquet")
rows = rows.withColumn("moment", rows.moment.cast("timestamp")).coalesce(1)
for name, legacy, version in ("spark", "false", "v1"), ("spark-legacy-v2", "true", "v2"):
    spark.conf.set("spark.sql.parquet.writeLegacyFormat", legacy)
    with tempfile.TemporaryDirectory() as folder:
        rows.write.option("parquet.writer.version", version).mode("overwrite").parquet(folder)
        shutil.copy(glob.glob(folder + "/*.parquet")[0], name + ".parquet")
