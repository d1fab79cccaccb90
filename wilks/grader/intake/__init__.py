"""From an archive and a roster to each student's code."""
