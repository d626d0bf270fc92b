"""One executor for generation and evaluation: a job goes in, a result comes out, only the driver writes."""
