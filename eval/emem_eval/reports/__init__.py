"""Reading runs: scores with intervals, the causes of failures, paired comparisons, tables and plots."""
