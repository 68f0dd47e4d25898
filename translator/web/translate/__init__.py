"""The translation page. The browser holds a visitor's state, and the server answers each with a series of views."""
