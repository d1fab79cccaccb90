"""Running students' code, in isolation and against the clock."""
