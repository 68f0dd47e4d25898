"""Text to sentences and back, and the differences between translations. Nothing here does I/O."""
