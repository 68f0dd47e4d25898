"""The catalogue of models, and the choice of a direct and a bridged route for a pair."""
