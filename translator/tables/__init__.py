"""Reads CSV, TSV and workbooks as people save them, for studies, test sets, corpora and glossaries."""
