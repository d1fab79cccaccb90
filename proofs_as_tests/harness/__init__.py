"""What turns a check into a claim: running it on its twins, comparing values, and keeping the record."""
