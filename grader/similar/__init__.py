"""Finding submissions that are alike. Students' code is read here, and never run."""
