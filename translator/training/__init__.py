"""Aligning bilingual corpora, and training models on them."""

MOST_TRANSLATIONS = 50  # Here, so that the command line can show it without importing DuckDB.
