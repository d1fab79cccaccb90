"""What a formula looks like, with no knowledge of statistics."""
