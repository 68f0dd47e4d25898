"""Beam search and the back ends that it runs on. It knows pieces by their ids, and nothing of text."""
