"""The named simulations. Each runs once and feeds many claims."""
