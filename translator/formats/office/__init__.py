"""Office Open XML (docx, pptx, xlsx) and OpenDocument (odt, odp, ods)."""
