"""Whether a translation keeps what its source marks, such as politeness or gender."""
