"""The HTTP API, which LibreTranslate's clients can use."""
