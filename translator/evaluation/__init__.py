"""Judging translations: blind studies, their statistics, and automatic scores."""
