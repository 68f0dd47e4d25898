"""Studies, votes, scores and jobs in SQLite or PostgreSQL. No other package has SQL."""
