"""The models, each defined by its log-density."""
