"""`python -m emem_bench` is `emem-bench`."""

from emem_bench.cli import main

main()
