"""From an attempt and an answer key to a scorecard."""
