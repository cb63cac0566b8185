"""TestRail: cases in, results out."""
