"""The simulator behind `wilks.simulate` and the experiments."""
