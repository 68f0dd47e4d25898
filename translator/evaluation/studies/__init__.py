"""Making, keeping and rating studies."""
