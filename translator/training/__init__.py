"""Aligning bilingual corpora, and training models on them."""
