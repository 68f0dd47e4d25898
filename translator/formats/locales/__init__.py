"""The files that hold a program's messages: gettext, XLIFF and JSON."""
