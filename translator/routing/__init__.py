"""The catalogue of models, and the ranking of models and bridges for a pair."""
