"""Datasets in the form that the Hugging Face Hub takes: Parquet tables and a card."""
