"""Grades a class's code against `reference`. Nothing is imported here, so that `wilks --help` is quick."""
