"""Claims about distributions: the verdict, and the laws that are known exactly."""
