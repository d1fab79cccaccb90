"""`wilks verify` and `wilks show`: choosing claims, running them under pytest, and telling the result."""
