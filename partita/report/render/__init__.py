"""A document as terminal text, HTML, JSON, LaTeX or CSV."""
