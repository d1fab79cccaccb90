"""What an expression comes to, at a sample and a parameter point."""
