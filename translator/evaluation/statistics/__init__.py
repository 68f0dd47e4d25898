"""From votes to a report. Nothing here reads or writes."""
