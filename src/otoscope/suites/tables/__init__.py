"""Files of rows: JSON Lines, JSON, CSV, TSV, xlsx and Parquet."""
