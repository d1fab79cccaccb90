"""What the grader writes: gradebooks, feedback and the Gradescope autograder."""
