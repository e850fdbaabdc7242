"""Programs that build shipped files or fit shipped constants. benchmarks/README.md lists them."""
