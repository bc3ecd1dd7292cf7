"""Why an answer is wrong. Nothing here changes a mark."""
