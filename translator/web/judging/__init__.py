"""The pages of raters and of the owner: plain HTTP beside Gradio, so that all they send and check is in view."""
