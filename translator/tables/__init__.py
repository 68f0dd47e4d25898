"""What all readers and writers of tables know about spreadsheets."""
