"""Claims about distributions: the simulator, the verdict, exact laws and the named experiments."""
