"""Tables, figures and a paragraph of method, as files for a paper."""
