"""Fetching, converting, keeping and running models."""
