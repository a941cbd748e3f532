"""The same batches on a Dask cluster. Only this folder imports Dask."""
