"""A scorecard as text or as HTML."""
