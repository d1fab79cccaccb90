"""What a model is, the data that it takes, and the mathematics that it is written in."""
